"""Colours and type. Sizes are in stage units."""

from typing import NamedTuple

from kiosk.screens.pages import Mood

BACKGROUND = "#f3f5f8"
PAPER = "#ffffff"
EDGE = "#d8dde6"
RULE = "#a9b2c1"
WELL = "#e6eaf0"
TEXT = "#141c2b"
MUTED = "#566176"
FAINT = "#8d97a8"
ACCENT = "#1d4fd0"
ACCENT_DARK = "#163c9f"
ACCENT_TINT = "#e1e9fc"
INK = "#14286e"


class Tone(NamedTuple):
    strong: str
    tint: str


TONES = {
    Mood.NEUTRAL: Tone(ACCENT, ACCENT_TINT),
    Mood.GOOD: Tone("#0e7348", "#d7f0e2"),
    Mood.CAUTION: Tone("#855200", "#fdecc4"),
    Mood.BAD: Tone("#b3261e", "#fbe2df"),
}

RADIUS = 14


class Style(NamedTuple):
    size: float
    bold: bool = False
    colour: str = TEXT


HEADLINE = Style(40, bold=True)
TITLE = Style(28, bold=True)
VALUE = Style(30, bold=True)
KEY = Style(30)
STRONG = Style(20, bold=True)
LEAD = Style(21, colour=MUTED)
BODY = Style(18, colour=MUTED)
SMALL = Style(15, colour=MUTED)
SMALL_STRONG = Style(16, bold=True, colour=MUTED)
