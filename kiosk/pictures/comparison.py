"""The nearest reference beside the query, whose ink is coloured where it departs."""

import textwrap

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.kinds import Ink
from kiosk.ink.signature import Floats, Signature, runs_of
from kiosk.matching.template import Template
from kiosk.pictures.canvas import Panel, Picture
from kiosk.pictures.files import METADATA
from kiosk.pictures.ink import INK, draw_strokes, scan_image

# Blue through amber to red stays apart for colour-blind eyes.
SCALE = np.array([(30, 90, 170), (30, 90, 170), (240, 165, 20), (205, 25, 35)])
GREY = (135, 141, 152)
RULE = (224, 227, 232)

WIDTH = 1200
LEFT, RIGHT = Panel(30, 65, 540, 290), Panel(630, 65, 540, 290)
INK_HEIGHT, CHART_HEIGHT, CAPTION_HEIGHT = 385, 170, 30
CAPTION_LETTERS = 110
# Both signatures are drawn to one scale up to this ratio of sizes. Beyond it, the smaller is
# enlarged, since it is probably in other units.
LARGEST_SIZE_RATIO = 2.5


def comparison_png(
    template: Template,
    query: Ink,
    width: int = WIDTH,
    caption: str = "",
    margin: float | None = None,
) -> bytes:
    """Pen data also gets its speed and its pressure over time.

    `margin` is the recorded score less its threshold. With it, a past try keeps its colours.
    """
    template.check(query)
    unit, lines = width / WIDTH, textwrap.wrap(caption, CAPTION_LETTERS)
    footer = CAPTION_HEIGHT * len(lines) + 20 * bool(lines)
    if isinstance(query, Signature) and template.kind == "pen":
        picture = _pen(template, query, margin, unit, footer)
    else:
        picture = _paper(template, query, unit, footer)
    for row, line in enumerate(lines, 1):
        picture.text(
            complex(30, picture.height - footer + CAPTION_HEIGHT * row), line, INK, 20, "ls"
        )
    picture.text(30 + 38j, "Nearest reference", INK, 22, "ls")
    picture.text(630 + 38j, "This signature", INK, 22, "ls")
    picture.line([600 + 20j, 600 + 365j], RULE)
    picture.text(945 + 31j, "as usual", INK, 17, "rm")
    picture.stroke(
        np.linspace(960, 1090, dtype=np.complex128) + 31j, _colours(np.linspace(0, 1)), 8
    )
    picture.text(1105 + 31j, "departs", INK, 17, "lm")
    return picture.png(METADATA)


def _colours(departure: Floats) -> NDArray[np.float64]:
    stops = np.linspace(0, 1, len(SCALE))
    return np.column_stack([np.interp(departure, stops, channel) for channel in SCALE.T])


def _pen(
    template: Template, signature: Signature, margin: float | None, unit: float, footer: float
) -> Picture:
    from kiosk.matching.pen.explain import departures

    found = departures(template, signature, margin)
    reference, query, colours = found.reference, found.query, _colours(found.departure)
    charts = {"Speed": (reference.speed, query.speed)}
    if reference.pressure is not None and query.pressure is not None:
        charts["Pressure"] = (reference.pressure, query.pressure)
    picture = Picture(WIDTH, INK_HEIGHT + CHART_HEIGHT * len(charts) + 30 + footer, unit)

    shared = min(LEFT.zoom((curve.x + 1j * curve.y)[curve.down]) for curve in (reference, query))
    for curve, panel, colour in ((reference, LEFT, INK), (query, RIGHT, colours)):
        points = curve.x + 1j * curve.y
        zoom = max(shared, panel.zoom(points[curve.down]) / LARGEST_SIZE_RATIO)
        placed = panel.fit(points, points[curve.down], zoom)
        draw_strokes(picture, placed, curve.down, curve.pressure, colour, nib=3.2)

    seconds = max(reference.t[-1], query.t[-1])
    for row, (title, (usual, given)) in enumerate(charts.items()):
        panel = Panel(30, INK_HEIGHT + CHART_HEIGHT * row + 35, WIDTH - 60, CHART_HEIGHT - 45)
        corner = complex(panel.left, panel.top + panel.height)
        picture.text(complex(panel.left, panel.top - 12), title, INK, 20, "ls")
        for second in range(0, int(seconds) + 1, int(seconds / 12) + 1):
            foot = corner + panel.width * second / seconds
            picture.line([foot, foot - 1j * panel.height], RULE)
            if row == len(charts) - 1:
                picture.text(foot + 24j, f"{second} s", INK, 16, "ms")
        picture.line([corner, corner + panel.width], RULE)
        highest = max(usual[reference.down].max(), given[query.down].max())
        across, up = panel.width / seconds, -1j * panel.height / (highest or 1)
        # Lifts are left blank: the matcher bridges them, but the pen reported no such speed.
        usual_line = corner + across * reference.t + up * usual
        for run in runs_of(reference.down):
            picture.line(usual_line[run], GREY, 1.5)
        draw_strokes(
            picture, corner + across * query.t + up * given, query.down, None, colours, 2.2
        )
    legend = complex(WIDTH - 30, INK_HEIGHT + 23)
    picture.text(legend, "grey: the reference; gaps: pen lifts, shortened", INK, 17, "rs")
    return picture


def _paper(template: Template, query: Ink, unit: float, footer: float) -> Picture:
    import cv2

    from kiosk.matching.scans.explain import departures
    from kiosk.matching.scans.model import as_scan

    found = departures(template, as_scan(query))
    scan = found.query
    inked = np.argwhere(scan.ink)[:, ::-1].astype(np.float32)
    distances, nearest = cv2.batchDistance(inked, found.points, -1, normType=cv2.NORM_L2, K=3)
    nearby = found.departure[nearest.astype(np.intp)].astype(float)
    departure = np.average(nearby, axis=1, weights=1 / (1 + distances))
    picture = Picture(WIDTH, INK_HEIGHT + footer, unit)
    picture.bitmap(scan_image(found.reference, INK), LEFT)
    picture.bitmap(scan_image(scan, _colours(departure)), RIGHT)
    return picture
