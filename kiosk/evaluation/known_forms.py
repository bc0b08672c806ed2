"""What reading a known form costs: real signatures, put on blank forms and scanned askew."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

from kiosk.evaluation.corpora import Corpus, Writer, read_inked
from kiosk.evaluation.parallel import in_parallel
from kiosk.evaluation.studies import Finding
from kiosk.formats.reading import read_page
from kiosk.formats.spreadsheets import csv_readings
from kiosk.ink.errors import InkError, TooLittleInk
from kiosk.ink.paper import Form, lift_ink
from kiosk.ink.scan import Scan
from kiosk.matching.template import Template

REFERENCES = 5
# A cheque scanned at about 200, 300 and 400 dpi is this many pixels wide.
PAGE_WIDTHS = (1300, 1950, 2600)
_MAX_SKEW_DEGREES, _MAX_SHIFT_PIXELS, _NOISE = 3, 60, 3
_PEN_GREY = 40

Field = tuple[int, int, int, int]
Blank = tuple[Image.Image, Field]


def read_blanks(folder: Path) -> list[Blank]:
    """The folder's `fields.csv` has the columns file, left, top, width and height."""
    file = folder / "fields.csv"
    for reading in csv_readings(file.read_bytes()).values():
        with suppress(KeyError, ValueError):
            header, *rows = (row for row in reading if any(row))
            named = [dict(zip(map(str.lower, header), row, strict=False)) for row in rows]
            fields = [
                (it["file"], (int(it["left"]), int(it["top"]), int(it["width"]), int(it["height"])))
                for it in named
            ]
            if fields:
                break
    else:
        raise InkError(f"{file}: each row needs a file, and its left, top, width and height")
    return [(read_page(folder / name), field) for name, field in fields]


def on_forms(corpus: Corpus, folder: Path, cores: int | None = None) -> Iterator[Finding]:
    """Each writer signs each form once, and hands in one form unsigned."""
    work = partial(_run, read_blanks(folder))
    counts = sum(in_parallel(work, corpus.writers, "Reading forms", cores), Counter[str]())
    yield Finding([f"{what}: {count:,}" for what, count in counts.items()], [dict(counts)])


def signed(blank: Blank, scan: Scan | None, width: int) -> Image.Image:
    """The form at this width, with the signature as large as fits in its field."""
    page, zoom = blank[0], width / blank[0].width
    page = page.resize((width, round(page.height * zoom)), Image.Resampling.BICUBIC)
    if scan is None:
        return page
    corner, room = np.reshape(blank[1], (2, 2)) * zoom
    shape = np.array(scan.ink.shape[::-1])
    size = (shape * 0.95 * min(room / shape)).astype(int).clip(1)
    ink = Image.fromarray(np.where(scan.ink, _PEN_GREY, 255).astype(np.uint8))
    sheet, place = Image.new("L", page.size, 255), (corner + (room - size) / 2).astype(int)
    sheet.paste(ink.resize(size.tolist(), Image.Resampling.LANCZOS), tuple(place.tolist()))
    return ImageChops.multiply(page, sheet)


def scanned(page: Image.Image, random: np.random.Generator, askew: bool = True) -> Image.Image:
    """With noise and JPEG loss; if `askew`, also turned and shifted on a white or a black bed."""
    if askew:
        degrees = random.uniform(-_MAX_SKEW_DEGREES, _MAX_SKEW_DEGREES)
        bed, (left, top) = int(random.choice([255, 10])), random.integers(_MAX_SHIFT_PIXELS, size=2)
        turned = page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=bed)
        page = Image.new("L", (turned.width + left, turned.height + top), bed)
        page.paste(turned, (left, top))
    levels = np.asarray(page) + _NOISE * random.standard_normal(page.size[::-1], np.float32)
    jpeg = io.BytesIO()
    Image.fromarray(levels.clip(0, 255).astype(np.uint8)).save(jpeg, "JPEG", quality=75)
    return Image.open(jpeg)


def _run(blanks: Sequence[Blank], writer: Writer) -> Counter[str]:
    inks = read_inked(writer.genuine_files[: REFERENCES + len(blanks)], "paper")
    scans = [ink for ink in inks if isinstance(ink, Scan)]
    template, forms = Template(scans[:REFERENCES]), [Form.from_blank(*it) for it in blanks]
    random = np.random.default_rng(list(writer.id.encode(errors="replace")))

    def outcome(page: Image.Image, known: Sequence[Form]) -> str:
        try:
            return template.verify(lift_ink(page, known)).outcome
        except InkError as error:
            return "blank" if isinstance(error, TooLittleInk) else "unreadable"

    unsigned = signed(blanks[int(random.integers(len(blanks)))], None, random.choice(PAGE_WIDTHS))
    counts = Counter([f"unsigned, {outcome(scanned(unsigned, random), forms)}"])
    for (page, field), scan in zip(blanks, scans[REFERENCES:], strict=False):
        width, white = int(random.choice(PAGE_WIDTHS)), Image.new("L", page.size, 255)
        on_white = outcome(scanned(signed((white, field), scan, width), random, askew=False), ())
        on_form = outcome(scanned(signed((page, field), scan, width), random), forms)
        counts[f"{on_white} on white, {on_form} on the form"] += 1
    return counts
