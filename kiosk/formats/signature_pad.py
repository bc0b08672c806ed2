"""The JSON of signature_pad's `toData()`, from version 2 on: a list of strokes.

Applications store that list inside objects of their own, and often as a string within the JSON.
"""

import json
import re
from array import array
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from kiosk.formats import foreign
from kiosk.formats.data_urls import is_data_url
from kiosk.formats.strokes import pressure_channel, with_lifts
from kiosk.formats.tables import check_points, is_number
from kiosk.ink.errors import InkError, TooLittleInk
from kiosk.ink.signature import MAX_POINTS, Floats, Signature

MAX_NESTING = 16
_TOO_DEEP = f"JSON is nested past the limit of {MAX_NESTING} levels"
_MAX_VALUES = 8 * MAX_POINTS
_LARGEST_VALUE = 1e15
_SHORTEST_STEP_MS = 0.2
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_BRACKET_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # 1 and -1, as signed bytes
_DECODER = json.JSONDecoder(parse_int=float)


def is_json(text: str) -> bool:
    """Whether the text starts as a JSON list or object does, or as a string that holds one."""
    start = r'\[\s*([\[\]{"]|$)|\{\s*["}]|"(\s|\\+[nrt"])*([\[{]\s*[\[\]{\\]|data:)'
    return re.match(rf"\s*({start})", text) is not None


def find_signature(text: str) -> list[object] | str:
    """The one list of strokes anywhere in the JSON or, if it has none, its one data URL."""
    document = _load(text)
    found = list(_signatures(document, "", 0))
    found = [(key, value) for key, value in found if isinstance(value, list)] or found
    if len(found) > 1:
        keys = " and ".join(repr(key[-40:]) for key, _ in found[:2])
        raise InkError(f"the JSON holds several signatures, at {keys}: save one by itself")
    if found:
        return found[0][1]
    if isinstance(document, list):
        return document
    raise InkError("not signature_pad data: the JSON holds no list of strokes, or an empty one")


def _signatures(value: object, key: str, depth: int) -> Iterator[tuple[str, list[object] | str]]:
    """Each list of strokes and each data URL under `value`, with the keys that lead to it."""
    if depth > MAX_NESTING:
        raise InkError(_TOO_DEEP)
    if isinstance(value, str):
        if "image/jsignature" in value[:30]:
            raise foreign.refusal(foreign.JSIGNATURE)
        if is_data_url(value):
            yield key, value
        elif is_json(value) and ("time" in value or "data:" in value):
            yield from _signatures(_load(value), key, depth + 1)
    elif isinstance(value, list) and any(map(_is_stroke, value)):
        yield key, value
    elif isinstance(value, list | dict):
        if isinstance(value, dict) and all(isinstance(value.get(axis), list) for axis in "xy"):
            raise foreign.refusal(foreign.JSIGNATURE)
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _signatures(inner, f"{key[-40:]}/{name}", depth + 1)


def _is_stroke(value: object) -> bool:
    points = value.get("points") if isinstance(value, dict) else value
    first = points[0] if isinstance(points, list) and points else None
    return isinstance(first, dict) and "x" in first and not isinstance(first["x"], list)


def parse(strokes: list[object]) -> Signature:
    points: list[dict[str, object]] = []
    opens = []
    for number, stroke in enumerate(strokes, 1):
        drawn = _points(stroke, number)
        points += drawn
        opens += [index == 0 for index in range(len(drawn))]
    if not points:
        raise TooLittleInk("there is no ink: the pad was empty")
    check_points(len(points))
    channels = {"t": _seconds(points), "x": _channel(points, "x"), "y": _channel(points, "y")}
    if all("pressure" in point for point in points):
        pressure = _channel(points, "pressure")
        if pressure.min() < 0 or pressure.max() > 1:
            raise InkError("pressure must lie between 0 and 1")
        channels |= pressure_channel(pressure, full_scale=1)
    return with_lifts(channels, np.ones(len(points), np.bool_), np.array(opens))


def _load(text: str) -> object:
    """Check size and nesting before parsing, since parsed JSON takes far more memory than text."""
    if text.count("[") + text.count("{") + text.count(",") > _MAX_VALUES:
        raise InkError(f"too many values for the limit of {MAX_POINTS:,} points")
    brackets = text.encode(errors="replace").translate(None, _NOT_BRACKETS)
    steps = array("b", brackets.translate(_BRACKET_STEPS))
    if max(accumulate(steps), default=0) > MAX_NESTING:
        raise InkError(_TOO_DEEP)
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InkError(f"not valid JSON, or cut short: {error}") from None
    except RecursionError:  # closing brackets inside strings hid the depth
        raise InkError(_TOO_DEEP) from None


def _points(stroke: object, number: int) -> list[dict[str, object]]:
    if isinstance(stroke, dict):
        if stroke.get("compositeOperation", "source-over") != "source-over":
            raise InkError(f"stroke {number} may be an eraser's: its compositeOperation is not ink")
        stroke = stroke.get("points")
    if not isinstance(stroke, list) or not all(isinstance(point, dict) for point in stroke):
        raise InkError(f"not signature_pad data: stroke {number} has no list of points")
    return stroke


def _seconds(points: list[dict[str, object]]) -> Floats:
    time = _channel(points, "time")
    steps = np.diff(time)
    if (steps > 0).any() and (step := np.median(steps[steps > 0])) < _SHORTEST_STEP_MS:
        raise InkError(f"time must be in milliseconds, but points are {step:.2g} apart: seconds?")
    return (time - float(time[0])) / 1000


def _channel(points: list[dict[str, object]], name: str) -> Floats:
    # Numbers that were posted through a web form arrive as strings.
    values = [point.get(name) for point in points]
    values = [float(v) if isinstance(v, str) and is_number(v) else v for v in values]
    for number, value in enumerate(values, 1):
        if not (isinstance(value, float) and abs(value) < _LARGEST_VALUE):
            raise InkError(f"point {number} has no usable number for {name}")
    return np.array(values)
