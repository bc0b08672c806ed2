"""Comparing files as a whole process, pictures, and evaluating a corpus."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import kiosk
from benchmarks.timing import Timing, command, median, milliseconds
from kiosk.pictures.comparison import comparison_png
from kiosk.synthetic import Signer


def run() -> Iterable[Timing]:
    with TemporaryDirectory() as folder:
        home = Path(folder)
        for kind, suffix, people in (("pen", "csv", 40), ("paper", "png", 3)):
            command(home, "synth", home / kind, "--seed", 1, "--format", suffix, "--people", people)
            *references, query = sorted((home / kind / "1001" / "genuine").iterdir())[:6]
            options = [part for file in references for part in ("-r", file)]
            compare = partial(command, home, "compare", *options, query)
            taken = median(milliseconds(compare, 5))
            yield Timing("CLI", f"`kiosk compare`, {kind}", taken, at_most=1500)
            taken = median(milliseconds(partial(compare, "--report", home / "report.png"), 5))
            yield Timing("CLI", f"`kiosk compare --report`, {kind}", taken)
            template = kiosk.Template(map(kiosk.read, references))
            taken = median(milliseconds(partial(comparison_png, template, kiosk.read(query))))
            yield Timing("library", f"comparison picture, {kind}", taken)
        [taken] = milliseconds(partial(command, home, "evaluate", home / "pen"), 1)
        yield Timing("CLI", "`kiosk evaluate`, 40 writers of 15 signatures", taken / 1000, "s")
    taken = median(milliseconds(lambda: Signer(1).genuine(0)))
    yield Timing("library", "a synthetic signature", taken)
