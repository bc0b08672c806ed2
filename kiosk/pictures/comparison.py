"""The nearest reference beside the query, whose ink is coloured where it departs."""

import textwrap

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.errors import InkError
from kiosk.ink.kinds import Ink
from kiosk.ink.scan import Scan
from kiosk.ink.signature import Floats, Signature
from kiosk.matching.template import Template
from kiosk.pictures.canvas import Box, Canvas
from kiosk.pictures.files import METADATA
from kiosk.pictures.ink import INK, draw_strokes, scan_image, touching_runs

# Blue through amber to red stays apart for colour-blind eyes.
SCALE = np.array([(30, 90, 170), (30, 90, 170), (240, 165, 20), (205, 25, 35)])
GREY = (135, 141, 152)
RULE = (224, 227, 232)

WIDTH = 1200
LEFT, RIGHT = Box(30, 65, 540, 290), Box(630, 65, 540, 290)
INK_HEIGHT, CHART_HEIGHT, CAPTION_HEIGHT = 385, 170, 30
CAPTION_LETTERS = 110
# Both are drawn to one scale, unless their sizes differ by more: then their units may too.
LARGEST_SIZE_RATIO = 2.5


def comparison_png(template: Template, query: Ink, width: int = WIDTH, caption: str = "") -> bytes:
    """Pen data also gets its speed and its pressure over time."""
    if query.kind != template.kind:
        raise InkError(f"the references are {template.kind} ink, but this is {query.kind} ink")
    unit, lines = width / WIDTH, textwrap.wrap(caption, CAPTION_LETTERS)
    footer = CAPTION_HEIGHT * len(lines) + 20 * bool(lines)
    if isinstance(query, Signature):
        canvas = _pen(template, query, unit, footer)
    else:
        canvas = _paper(template, query, unit, footer)
    for row, line in enumerate(lines, 1):
        canvas.text(complex(30, canvas.height - footer + CAPTION_HEIGHT * row), line, INK, 20, "ls")
    canvas.text(30 + 38j, "Nearest reference", INK, 22, "ls")
    canvas.text(630 + 38j, "This signature", INK, 22, "ls")
    canvas.line([600 + 20j, 600 + 365j], RULE)
    canvas.text(945 + 31j, "as usual", INK, 17, "rm")
    canvas.stroke(np.linspace(960, 1090, dtype=np.complex128) + 31j, _colours(np.linspace(0, 1)), 8)
    canvas.text(1105 + 31j, "departs", INK, 17, "lm")
    return canvas.png(METADATA)


def _colours(departure: Floats) -> NDArray[np.float64]:
    stops = np.linspace(0, 1, len(SCALE))
    return np.column_stack([np.interp(departure, stops, channel) for channel in SCALE.T])


def _pen(template: Template, signature: Signature, unit: float, footer: float) -> Canvas:
    from kiosk.matching.pen.explain import departures

    found = departures(template, signature)
    reference, query, colours = found.reference, found.query, _colours(found.departure)
    charts = {"Speed": (reference.speed, query.speed)}
    if reference.pressure is not None and query.pressure is not None:
        charts["Pressure"] = (reference.pressure, query.pressure)
    canvas = Canvas(WIDTH, INK_HEIGHT + CHART_HEIGHT * len(charts) + 30 + footer, unit)

    shared = min(LEFT.zoom((curve.x + 1j * curve.y)[curve.down]) for curve in (reference, query))
    for curve, box, colour in ((reference, LEFT, INK), (query, RIGHT, colours)):
        points = curve.x + 1j * curve.y
        zoom = max(shared, box.zoom(points[curve.down]) / LARGEST_SIZE_RATIO)
        placed = box.fit(points, points[curve.down], zoom)
        draw_strokes(canvas, placed, curve.down, curve.pressure, colour, nib=3.2)

    seconds = max(reference.t[-1], query.t[-1])
    for row, (title, (usual, given)) in enumerate(charts.items()):
        box = Box(30, INK_HEIGHT + CHART_HEIGHT * row + 35, WIDTH - 60, CHART_HEIGHT - 45)
        corner = complex(box.left, box.top + box.height)
        canvas.text(complex(box.left, box.top - 12), title, INK, 20, "ls")
        for second in range(0, int(seconds) + 1, int(seconds / 12) + 1):
            foot = corner + box.width * second / seconds
            canvas.line([foot, foot - 1j * box.height], RULE)
            if row == len(charts) - 1:
                canvas.text(foot + 24j, f"{second} s", INK, 16, "ms")
        canvas.line([corner, corner + box.width], RULE)
        highest = max(usual[reference.down].max(), given[query.down].max())
        across, up = box.width / seconds, -1j * box.height / (highest or 1)
        # Lifts are left blank: the matcher bridges them, but the pen reported no such speed.
        for run in touching_runs(reference.down):
            canvas.line((corner + across * reference.t + up * usual)[run], GREY, 1.5)
        draw_strokes(canvas, corner + across * query.t + up * given, query.down, None, colours, 2.2)
    legend = complex(WIDTH - 30, INK_HEIGHT + 23)
    canvas.text(legend, "grey: the reference; gaps: pen lifts, shortened", INK, 17, "rs")
    return canvas


def _paper(template: Template, scan: Scan, unit: float, footer: float) -> Canvas:
    from scipy.spatial import KDTree

    from kiosk.matching.scans.explain import departures

    found = departures(template, scan)
    distances, nearest = KDTree(found.points).query(np.argwhere(scan.ink)[:, ::-1], k=3)
    departure = np.average(found.departure[nearest], axis=1, weights=1 / (1 + distances))
    canvas = Canvas(WIDTH, INK_HEIGHT + footer, unit)
    canvas.bitmap(scan_image(found.reference, INK), LEFT)
    canvas.bitmap(scan_image(scan, _colours(departure)), RIGHT)
    return canvas
