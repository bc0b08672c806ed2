"""Ink as a PNG or an SVG: black on white, as large as it was written."""

import io

import numpy as np
from PIL import Image, ImageDraw

from kiosk.ink.kinds import Ink
from kiosk.ink.signature import Floats, Signature

DPI = 300
_PEN_MM = 0.4
_MARGIN_MM = 3
# Ink outside these sizes is in some other unit than millimetres, and is scaled to the nearest.
_SMALLEST_MM, _LARGEST_MM = 10, 150
_OVERSAMPLING = 3


def png(ink: Ink) -> bytes:
    image = _draw(ink) if isinstance(ink, Signature) else Image.fromarray(~ink.ink)
    file = io.BytesIO()
    image.save(file, "PNG", dpi=(DPI, DPI))
    return file.getvalue()


def svg(signature: Signature) -> bytes:
    strokes, (width, height) = _lay_out(signature)
    path = "\n".join(
        # The first point twice, so that a stroke of one point shows as a dot.
        "M" + " ".join(f"{x:.2f},{y:.2f}" for x, y in [stroke[0], *stroke.tolist()])
        for stroke in strokes
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.2f}mm" height="{height:.2f}mm" '
        f'viewBox="0 0 {width:.2f} {height:.2f}">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<path fill="none" stroke="#000" stroke-width="{_PEN_MM}" stroke-linecap="round" '
        f'stroke-linejoin="round" d="{path}"/>\n</svg>\n'
    ).encode()


def _lay_out(signature: Signature) -> tuple[list[Floats], Floats]:
    """The strokes on a page with a margin, and that page's size, in millimetres."""
    points = np.column_stack([signature.x, signature.y])
    points -= points[signature.down].min(axis=0)
    extent = max(points[signature.down].max(), 1e-9)
    points = points * np.clip(extent, _SMALLEST_MM, _LARGEST_MM) / extent + _MARGIN_MM
    strokes = [points[stroke] for stroke in signature.strokes]
    return strokes, points[signature.down].max(axis=0) + _MARGIN_MM


def _draw(signature: Signature) -> Image.Image:
    strokes, size = _lay_out(signature)
    scale = DPI / 25.4 * _OVERSAMPLING
    page = Image.new("L", tuple(np.ceil(size * scale).astype(int).tolist()), 255)
    pen, width = ImageDraw.Draw(page), round(_PEN_MM * scale)
    for stroke in strokes:
        points = [(x, y) for x, y in (stroke * scale).tolist()]
        pen.line(points, fill=0, width=width)
        for point in points:
            pen.circle(point, width / 2 - 0.5, fill=0)
    return page.reduce(_OVERSAMPLING)
