"""Identification in a crowd, whose search keys are random but for a few synthetic signers."""

import os
import tracemalloc
from collections.abc import Iterator
from functools import partial
from itertools import cycle

from benchmarks.timing import Timing, median, milliseconds
from kiosk import Gallery, Template
from kiosk.ink.kinds import Ink
from kiosk.matching.gallery import SHORTLIST, search_key
from kiosk.matching.published.kalera_drawing import drawn, strokes_of
from kiosk.synthetic import Signer


def run() -> Iterator[Timing]:
    for kind, signers in SHORTLIST.items():
        templates = [Template(_ink(kind, seed, n) for n in range(5)) for seed in range(signers)]
        for people, at_most in ((10, None), (10_000, 50), (100_000, 250)):
            tracemalloc.start()
            gallery = _crowded(templates, people)
            gallery.identify(_ink(kind, 0, 5))
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            queries = [_ink(kind, n % signers, n) for n in range(10, 30)]
            taken = median([milliseconds(partial(gallery.identify, ink), 1)[0] for ink in queries])
            yield Timing("library", f"identify, {kind}, {people:,} people", taken, at_most=at_most)
        yield Timing("library", "… the search's peak memory", peak / 1e6, "MB", at_most=1000)


def _crowded(templates: list[Template], people: int) -> Gallery:
    """Whoever is shortlisted has a real template, so the full matcher does all its work."""
    in_turn = cycle(templates)
    gallery = Gallery.lazy(lambda _: next(in_turn))
    keys = [search_key(template.references) for template in templates]
    keys += [keys[0][:1] + os.urandom(len(keys[0]) - 1) for _ in range(people - len(keys))]
    for number, key in enumerate(keys):
        gallery.add(str(number), key)
    return gallery


def _ink(kind: str, seed: int, n: int) -> Ink:
    signature = Signer(seed).genuine(n)
    return signature if kind == "pen" else drawn(strokes_of(signature))
