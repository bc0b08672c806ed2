"""Wraps text and turns it into pixels, in Inter or, for what Inter lacks, a system font."""

import math
import re
import unicodedata
from array import array
from bisect import bisect_left
from functools import cache, lru_cache
from itertools import accumulate, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import pygame
from bidi import get_display  # type: ignore[import-untyped]
from fontTools.ttLib import TTFont
from fontTools.unicodedata import script

LEADING = 1.3
_DIRECTION_MARKS = {"L": "\u200e", "R": "\u200f", "AL": "\u061c"}
_SHRINKING = (1.0, 0.93, 0.86, 0.79, 0.72, 0.65, 0.58, 0.5)
_FOLDER = Path(__file__).with_name("font")
_REGULAR = str(_FOLDER / "Inter-Regular.otf")
_BOLD = str(_FOLDER / "Inter-SemiBold.otf")
_JOINERS = "\u200c\u200d"
_SHARED_SCRIPTS = ("Zyyy", "Zinh", "Zzzz")


class Face(NamedTuple):
    pixels: int
    bold: bool

    @property
    def oversampling(self) -> int:
        """Small text is drawn larger and scaled down, as SDL rounds glyphs to whole pixels."""
        return 4 if self.pixels < 22 else 2 if self.pixels < 44 else 1


class _Shaping(NamedTuple):
    """How a run of characters is shaped."""

    path: str = _REGULAR
    script: str = "Latn"
    right_to_left: bool = False


def width(text: str, face: Face) -> int:
    wide = sum(_font(shaping, face).size(run)[0] for shaping, run in _runs(text))
    return math.ceil(wide / face.oversampling)


def render(text: str, face: Face, colour: str) -> tuple[pygame.Surface, int]:
    """The line as an image, and the pixels from the image's top to the baseline."""
    above, times = round(face.pixels * 1.3), face.oversampling
    size = (width(text, face), above + round(face.pixels * 0.6))
    large = pygame.Surface((size[0] * times, size[1] * times), pygame.SRCALPHA)
    large.fill((*pygame.Color(colour)[:3], 0))
    x = 0
    for shaping, run in _runs(text):
        font = _font(shaping, face)
        if font.size(run)[0]:
            piece = font.render(run, True, colour)
            large.blit(piece, (x, above * times - font.get_ascent()), None, pygame.BLEND_RGBA_MAX)
            x += piece.width
    return pygame.transform.smoothscale(large, size) if times > 1 and x else large, above


@lru_cache(maxsize=128)
def _font(shaping: _Shaping, face: Face) -> pygame.Font:
    pygame.font.init()
    path = _BOLD if face.bold and shaping.path == _REGULAR else shaping.path
    font = pygame.Font(path, face.pixels * face.oversampling)
    font.set_script(shaping.script)
    font.set_direction(pygame.DIRECTION_RTL if shaping.right_to_left else pygame.DIRECTION_LTR)
    return font


def _runs(text: str) -> list[tuple[_Shaping, str]]:
    """The line from left to right, in stretches of one font, script and direction."""
    if text.isascii() and text.isprintable():
        return [(_Shaping(), text)]
    # As in a browser, a format character may affect the order but takes no room.
    seen = [
        c if c.isprintable() or c in _JOINERS else " "
        for c in get_display(text)
        if unicodedata.category(c) != "Cf" or c in _JOINERS
    ]
    runs = []
    shapings = accumulate(seen, _shaping, initial=_Shaping())
    for shaping, pairs in groupby(zip(islice(shapings, 1, None), seen, strict=True), itemgetter(0)):
        run = "".join(character for _, character in pairs)
        # The font joins letters only in reading order, which reordering a second time restores.
        runs.append((shaping, get_display(run) if shaping.right_to_left else run))
    return runs


@lru_cache(maxsize=4096)
def _shaping(previous: _Shaping, character: str) -> _Shaping:
    own_script, direction = script(character), unicodedata.bidirectional(character)
    if direction in ("NSM", "BN") and _has(previous.path, character):
        return previous  # Accents and joiners stay with their letter.
    path = previous.path if own_script == previous.script != "Latn" else _REGULAR
    path = path if _has(path, character) else _font_with(character)
    own_script = "Latn" if own_script in _SHARED_SCRIPTS else own_script
    return _Shaping(path, own_script, right_to_left=direction in ("R", "AL"))


@lru_cache(maxsize=4096)
def _font_with(character: str) -> str:
    """The first font that has this character, or else Inter, which draws a box."""
    return next((path for path in _all_fonts() if _has(path, character)), _REGULAR)


@cache
def _all_fonts() -> list[str]:
    names = sorted(pygame.font.get_fonts(), key=lambda name: ("sans" not in name, "mono" in name))
    paths = [pygame.font.match_font(name) for name in names if "lastresort" not in name]
    return [_REGULAR, *filter(None, paths)]


def _has(path: str, character: str) -> bool:
    points = _code_points(path)
    at = bisect_left(points, ord(character))
    return at < len(points) and points[at] == ord(character)


@cache
def _code_points(path: str) -> "array[int]":
    try:
        with TTFont(path, fontNumber=0, lazy=True) as font:
            scalable = "glyf" in font or "CFF " in font
            return array("I", sorted(font.getBestCmap()) if scalable else [])
    except Exception:  # A system font may be damaged, or in a format that cannot be read.
        return array("I")


class Paragraph(NamedTuple):
    lines: tuple[str, ...]
    face: Face
    cut: bool = False


@lru_cache(maxsize=256)
def fit(text: str, largest: Face, room: int, height: int) -> Paragraph:
    """Wrap and shrink the text to fit. If half the size is still too large, it is cut short."""
    longest = max(text.split(), key=len, default="")
    widest = width(longest, largest)
    for share in _SHRINKING:
        face = largest._replace(pixels=max(1, round(largest.pixels * share)))
        if share > _SHRINKING[-1] and _SHRINKING[-1] * widest <= room < width(longest, face):
            continue  # Smaller type is easier to read than a word that is broken.
        lines = wrap(text, face, room)
        most = max(1, int(height / (face.pixels * LEADING)))
        if len(lines) <= most:
            return Paragraph(lines, face)
    return Paragraph((*lines[: most - 1], lines[most - 1][:-2] + "…"), face, cut=True)


@lru_cache(maxsize=16)
def wrap(text: str, face: Face, room: int) -> tuple[str, ...]:
    return tuple(line for part in text.split("\n") for line in _wrap(part, face, room))


def _wrap(text: str, face: Face, room: int) -> list[str]:
    lines = [""]
    for word in re.findall(r"[^ ]+ *", text):
        # A word longer than a line, as in a script without spaces, breaks anywhere.
        for piece in word if width(word.rstrip(), face) > room else [word]:
            if lines[-1] and width((lines[-1] + piece).rstrip(), face) > room:
                lines.append("")
            lines[-1] += piece
    return [_context("".join(lines[:n]), text) + line.rstrip() for n, line in enumerate(lines)]


def _context(before: str, paragraph: str) -> str:
    """Invisible marks that make a line, drawn alone, keep the order that it has in its paragraph.

    The paragraph's first letter sets the direction, and the latest letter affects numbers.
    """
    if paragraph.isascii():
        return ""
    first = next(filter(None, map(_mark, paragraph)), "")
    return first + next(filter(None, map(_mark, reversed(before))), "")


def _mark(character: str) -> str:
    return _DIRECTION_MARKS.get(unicodedata.bidirectional(character), "")
