"""A line of text as pixels: in Inter, or in a font of the system's for what Inter lacks."""

import math
import unicodedata
from array import array
from bisect import bisect_left
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pygame
from fontTools.ttLib import TTFont
from fontTools.unicodedata import script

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
        """SDL puts each glyph on a whole pixel, which spaces small text unevenly."""
        return 4 if self.pixels < 22 else 2 if self.pixels < 44 else 1


class _Setting(NamedTuple):
    """How a run of characters is shaped."""

    path: str = _REGULAR
    script: str = "Latn"
    backwards: bool = False


def width(text: str, face: Face) -> int:
    wide = sum(_font(setting, face).size(run)[0] for setting, run in _runs(text))
    return math.ceil(wide / face.oversampling)


def render(text: str, face: Face, colour: str) -> tuple[pygame.Surface, int]:
    """The line, and how far its top is above its baseline."""
    above, times = round(face.pixels * 1.3), face.oversampling
    size = (width(text, face), above + round(face.pixels * 0.6))
    large = pygame.Surface((size[0] * times, size[1] * times), pygame.SRCALPHA)
    large.fill((*pygame.Color(colour)[:3], 0))
    x = 0
    for setting, run in _runs(text):
        font = _font(setting, face)
        if font.size(run)[0]:
            piece = font.render(run, True, colour)
            large.blit(piece, (x, above * times - font.get_ascent()), None, pygame.BLEND_RGBA_MAX)
            x += piece.width
    return pygame.transform.smoothscale(large, size) if times > 1 and x else large, above


@lru_cache(maxsize=128)
def _font(setting: _Setting, face: Face) -> pygame.Font:
    pygame.font.init()
    path = _BOLD if face.bold and setting.path == _REGULAR else setting.path
    font = pygame.Font(path, face.pixels * face.oversampling)
    font.set_script(setting.script)
    font.set_direction(pygame.DIRECTION_RTL if setting.backwards else pygame.DIRECTION_LTR)
    return font


def _runs(text: str) -> list[tuple[_Setting, str]]:
    """Stretches of one font, script and direction, in the order that they are seen."""
    text = "".join(c if c.isprintable() or c in _JOINERS else " " for c in text)
    if text.isascii():
        return [(_Setting(), text)]
    settings = [_Setting()]
    for character in text:
        settings.append(_setting(character, after=settings[-1]))
    runs = [
        (setting, "".join(character for _, character in run))
        for setting, run in groupby(zip(settings[1:], text, strict=True), lambda pair: pair[0])
    ]
    return _in_visual_order(runs)


def _setting(character: str, after: _Setting) -> _Setting:
    own_script = script(character)
    # Spaces and marks stay with their word. Numbers read from the left in every script.
    if own_script in _SHARED_SCRIPTS and not character.isdigit() and _has(after.path, character):
        return after
    backwards = unicodedata.bidirectional(character) in ("R", "AL")
    path = after.path if own_script == after.script != "Latn" else _REGULAR
    path = path if _has(path, character) else _font_with(character)
    return _Setting(path, "Latn" if own_script in _SHARED_SCRIPTS else own_script, backwards)


def _in_visual_order(runs: list[tuple[_Setting, str]]) -> list[tuple[_Setting, str]]:
    """A line whose first word reads from the right is laid out from the right."""
    first = next((setting for setting, run in runs if any(map(str.isalpha, run))), _Setting())
    ordered = []
    for setting, run in runs:
        # A space that ends a run against the line's direction belongs to the line.
        words = run if setting.backwards == first.backwards else run.rstrip()
        ordered += [(setting, words), (_Setting(), run[len(words) :])]
    return ordered[::-1] if first.backwards else ordered


@lru_cache(maxsize=4096)
def _font_with(character: str) -> str:
    """If no font has it, Inter draws a box."""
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
    except Exception:  # a system's fonts come in every format and state of repair
        return array("I")
