"""Records that follow the layout of ISO/IEC 19794-7:2007, full format.

`SDI\\0`, the version, a mask of channels, a description of each, then the points. All big-endian.
Lengths are in metres and y grows downwards, as in the records that other systems write.
"""

import math
import re
import struct
from typing import NamedTuple

import numpy as np

from kiosk.formats.strokes import pressure_channel, touching, with_lifts
from kiosk.formats.tables import check_points
from kiosk.ink.errors import InkError
from kiosk.ink.signature import Floats, Signature

SUFFIXES = (".iso", ".sdi", ".sign")

_MAGIC = b"SDI\0"
_VERSION = b" 10\0"
_VERSION_2014 = b"020\0"
_MAX_WRAPPER = 256
# Each pattern matches the start of a file. These are recognised only so that a refusal names them.
_OTHER_FORMS = {
    "the compact form": rb"[\x5f\x7f]\x2e.*\0",
    "XML": rb"\W*<.*iso-iec/19794/-7",
    # The magic and the version, in each of the three places that a wrapper can shift them to.
    # JSON is left alone, because it may hold strokes as well.
    "base64": rb"[^{\[]*(U0RJACAxMA|NESQAgMTA|TREkAIDEw)",
}
# The standard's channels, in the order of their bits in the mask, from the top bit down.
_CHANNELS = (
    *("X", "Y", "Z", "VX", "VY", "AX", "AY", "T"),
    *("DT", "F", "S", "TX", "TY", "Az", "El", "R"),
)
_SIGNED = {"X", "Y", "VX", "VY", "AX", "AY", "TX", "TY"}
_SIGN_OFFSET = 32768
_SCALE, _MIN, _MAX, _MEAN, _DEVIATION, _CONSTANT = 0x80, 0x40, 0x20, 0x10, 0x08, 0x04
# Stored counts per unit, finest first. The two-byte scale field holds each of these exactly.
_SCALES = (50_000, 10_000, 1000, 100, 10, 1)
_PRESSURE_SCALE = _SCALES[0]


class _Description(NamedTuple):
    scale: float | None
    maximum: int | None
    constant: bool


class _Cursor:
    def __init__(self, content: bytes, position: int) -> None:
        self._content = content
        self._position = position

    def take(self, size: int) -> bytes:
        start, self._position = self._position, self._position + size
        if self._position > len(self._content):
            raise InkError("the ISO 19794-7 record is cut short")
        return self._content[start : self._position]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "big")


def is_record(content: bytes) -> bool:
    """The record need not start the file: other systems put a short header of their own first."""
    return _MAGIC in content[:_MAX_WRAPPER] or _other_form(content) is not None


def _other_form(content: bytes) -> str | None:
    head = content[: 2 * _MAX_WRAPPER]
    return next((name for name, it in _OTHER_FORMS.items() if re.match(it, head, re.DOTALL)), None)


def parse(content: bytes) -> Signature:
    if _MAGIC not in content[:_MAX_WRAPPER]:
        raise InkError(
            f"this is ISO 19794-7 in {_other_form(content)}, "
            "and only the binary full format of 2007 is read"
        )
    if content.count(_MAGIC + _VERSION) > 1:
        raise InkError("the file holds more than one ISO 19794-7 record: give each its own file")
    cursor = _Cursor(content, content.index(_MAGIC) + len(_MAGIC))
    if (version := cursor.take(4)) != _VERSION:
        edition = "the 2014 edition" if version == _VERSION_2014 else f"version {str(version)[1:]}"
        raise InkError(f"this is {edition} of ISO 19794-7, and only the 2007 edition is read")
    mask = cursor.number(2)
    described = {
        name: _description(cursor) for bit, name in enumerate(_CHANNELS) if mask & 0x8000 >> bit
    }
    stored = [name for name, description in described.items() if not description.constant]
    if "X" not in stored or "Y" not in stored:
        raise InkError("the ISO 19794-7 record has no X and Y channels")
    cursor.take(1)
    extended = cursor.number(1)
    check_points(count := cursor.number(3))
    layout = _layout(stored)
    points = np.frombuffer(cursor.take(count * layout.itemsize), layout)
    if extended:
        cursor.take(cursor.number(2))
    values = {n: points[n].astype(np.float64) - _SIGN_OFFSET * (n in _SIGNED) for n in stored}
    return _signature(values, described)


def _description(cursor: _Cursor) -> _Description:
    flags = cursor.number(1)
    fields = {
        bit: cursor.number(2) for bit in (_SCALE, _MIN, _MAX, _MEAN, _DEVIATION) if flags & bit
    }
    scale = None
    if _SCALE in fields:
        exponent, fraction = divmod(fields[_SCALE], 2048)
        scale = math.ldexp(1 + fraction / 2048, exponent - 16)
    return _Description(scale, fields.get(_MAX), bool(flags & _CONSTANT))


def _layout(names: list[str]) -> np.dtype[np.void]:
    return np.dtype([(name, "u1" if name == "S" else ">u2") for name in names])


def _signature(values: dict[str, Floats], described: dict[str, _Description]) -> Signature:
    channels = {"t": _clock(values, described), "x": values["X"], "y": values["Y"]}
    if (across := described["X"].scale) and (along := described["Y"].scale):
        channels |= {"x": values["X"] * 1000 / across, "y": values["Y"] * 1000 / along}
    if "F" in values:
        channels |= pressure_channel(values["F"], described["F"].maximum or None)
    for name, channel in (("TX", "tilt_x"), ("TY", "tilt_y")):
        if name in values and (scale := described[name].scale):
            channels[channel] = values[name] / scale
    if "S" in values:
        return Signature(down=values["S"] != 0, **channels)
    released = values.get("F", np.ones_like(values["X"])) == 0
    return with_lifts(channels, touching(released), released)


def _clock(values: dict[str, Floats], described: dict[str, _Description]) -> Floats:
    if "T" in values and (scale := described["T"].scale):
        # A 16-bit clock in milliseconds wraps around to zero after 65.5 seconds.
        return np.unwrap(values["T"], period=2**16, discont=2**16 - 4096) / scale
    if "DT" in described and (scale := described["DT"].scale):
        steps = values.get("DT", np.ones_like(values["X"]))
        return (np.cumsum(steps) - steps[:1]) / scale
    raise InkError("the ISO 19794-7 record has no time channel with a scale")


def encode(signature: Signature) -> bytes:
    physical = {"X": signature.x / 1000, "Y": signature.y / 1000}
    physical["T"] = signature.t - signature.t.min()
    if signature.tilt_x is not None and signature.tilt_y is not None:
        physical |= {"TX": signature.tilt_x, "TY": signature.tilt_y}
    columns = {name: _scaled(name, values) for name, values in physical.items()}
    columns["S"] = b"\0", signature.down.astype(np.float64)
    if signature.pressure is not None:
        # A pen is not calibrated in newtons, so full pressure is written as a nominal 1.
        columns["F"] = _described("F", _PRESSURE_SCALE, 0, 1), signature.pressure * _PRESSURE_SCALE
    names = [name for name in _CHANNELS if name in columns]
    points = np.empty(len(signature), _layout(names))
    for name in names:
        points[name] = np.rint(columns[name][1]) + _SIGN_OFFSET * (name in _SIGNED)
    mask = sum(0x8000 >> _CHANNELS.index(name) for name in names)
    header = _MAGIC + _VERSION + mask.to_bytes(2) + b"".join(columns[name][0] for name in names)
    return header + bytes(2) + len(points).to_bytes(3) + points.tobytes()


def _scaled(name: str, values: Floats) -> tuple[bytes, Floats]:
    """A channel's description and its values, at the finest scale that fits."""
    for scale in _SCALES:
        if np.abs(values).max() * scale <= _SIGN_OFFSET - 1:
            return _described(name, scale, values.min(), values.max()), values * scale
    raise InkError(f"{name} is too large for an ISO 19794-7 record")


def _described(name: str, scale: int, least: float, most: float) -> bytes:
    """A description with a scale and a range. The range is stored just as the values are."""
    mantissa, exponent = math.frexp(scale)
    code = (exponent + 15) * 2048 + round((2 * mantissa - 1) * 2048)
    limits = (round(value * scale) + _SIGN_OFFSET * (name in _SIGNED) for value in (least, most))
    return struct.pack(">BHHH", _SCALE | _MIN | _MAX, code, *limits)
