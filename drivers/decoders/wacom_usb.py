"""The layouts of older Wacom USB tablets, whose descriptors declare only vendor bytes."""

import struct
from abc import abstractmethod
from collections.abc import Set
from typing import ClassVar

from drivers.decoders.sensor import Decoder, Sensor
from drivers.events import PenEvent, Sample

_CONTACT_COUNTS = 10  # Linux's threshold for these pens, which have no tip switch
_ART_PEN, _AIRBRUSH = 0x0A, 0x14
_LITTLE_XYP = struct.Struct("<2xHHH")
_BIG_XY = struct.Struct(">HH")


class WacomLayout(Decoder):
    report_ids: ClassVar[Set[int]] = {0x02}
    length: ClassVar[int] = 8  # the least that holds the pen's values
    has_tilt: ClassVar[bool] = False

    def __init__(self, sensor: Sensor) -> None:
        self.sensor = sensor

    def decode(self, t: float, data: bytes) -> list[Sample]:
        is_pen = len(data) >= self.length and data[0] in self.report_ids
        event = self._report(t, data) if is_pen else None
        return [event] if event else []

    @abstractmethod
    def _report(self, t: float, b: bytes) -> PenEvent | None: ...


class Bamboo(WacomLayout):
    """`02 F1 74 04 FC 0E 9B 03 1B` is the tip down at (1140, 3836) with pressure 923."""

    def _report(self, t: float, b: bytes) -> PenEvent:
        x, y, pressure = _LITTLE_XYP.unpack_from(b)
        placed, ready = b[1] & 0xC0 == 0xC0, bool(b[1] & 0x20)
        tip, eraser = ready and bool(b[1] & 0x01), bool(b[1] & 0x08)
        return self.sensor.event(t, x, y, pressure * ready, tip=tip, eraser=eraser, in_range=placed)


class Graphire(WacomLayout):
    def _report(self, t: float, b: bytes) -> PenEvent:
        if not b[1] & 0x80 or b[1] & 0x40:  # nothing in range, or the mouse
            return self.sensor.gone(t)
        x, y, _ = _LITTLE_XYP.unpack_from(b)
        tip, eraser = bool(b[1] & 0x01), bool(b[1] & 0x20)
        return self.sensor.event(t, x, y, self._pressure(b), tip=tip, eraser=eraser)

    def _pressure(self, b: bytes) -> int:
        return (b[7] & 3) << 8 | b[6]


class GraphireBluetooth(Graphire):
    report_ids = frozenset({0x03})

    def _pressure(self, b: bytes) -> int:
        return (b[1] & 0x08) << 5 | b[6]


class Dtu(WacomLayout):
    def _report(self, t: float, b: bytes) -> PenEvent:
        x, y, pressure = _LITTLE_XYP.unpack_from(b)
        tip, eraser, near = bool(b[1] & 0x01), bool(b[1] & 0x0C), bool(b[1] & 0x20)
        return self.sensor.event(t, x, y, pressure & 0x1FF, tip=tip, eraser=eraser, in_range=near)


class SigningDisplay(WacomLayout):
    """`11 91 07 1B B3 18 78` is the pen at (7091, 6264) with pressure 263."""

    report_ids = frozenset({0x11})
    length = 7

    def _report(self, t: float, b: bytes) -> PenEvent:
        x, y = _BIG_XY.unpack_from(b, 3)
        pressure = (b[1] & 3) << 8 | b[2]
        tip, eraser, near = pressure > _CONTACT_COUNTS, b[1] >> 3 & 3 == 1, bool(b[1] & 0x80)
        return self.sensor.event(t, x, y, pressure, tip=tip, eraser=eraser, in_range=near)


class Intuos(WacomLayout):
    """From the Intuos3 on, and the Cintiqs of those years."""

    report_ids = frozenset({0x02, 0x10})
    length = 10
    has_tilt = True
    _unused_position_bits = 0
    # Every second report of these pens holds the twist or the wheel in place of the pressure.
    _position_only: ClassVar[Set[int]] = {_ART_PEN, _AIRBRUSH}

    def __init__(self, sensor: Sensor) -> None:
        super().__init__(sensor)
        self._eraser = False
        self._force: tuple[int, tuple[int, int]] | None = None  # pressure and tilt, if a pen's

    def _report(self, t: float, b: bytes) -> PenEvent | None:
        if b[1] & 0xFC == 0xC0:
            tool_id = b[2] << 4 | b[3] >> 4
            self._eraser, self._force = bool(tool_id & 0x008), None
            return None
        if b[1] & 0xFE in (0x80, 0x20):  # left, or too far off for a position
            self._force = None
            return self.sensor.gone(t)
        if not b[1] & 0x18:
            self._force = self._pressure(b), self._tilt(b)
        elif b[1] & 0x1E not in self._position_only:  # the mouse
            return None
        if not self._force:
            return None
        x, y = _BIG_XY.unpack_from(b, 2)
        pressure, tilt = self._force
        return self.sensor.event(
            t,
            (x << 1 | b[9] >> 1 & 1) >> self._unused_position_bits,
            (y << 1 | b[9] & 1) >> self._unused_position_bits,
            pressure,
            tilt,
            tip=pressure > _CONTACT_COUNTS,
            eraser=self._eraser,
        )

    def _pressure(self, b: bytes) -> int:
        eleven_bits = b[6] << 3 | b[7] >> 6 << 1 | b[1] & 1
        has_ten = self.sensor.pressure is not None and self.sensor.pressure.high < 2047
        return eleven_bits >> has_ten

    @staticmethod
    def _tilt(b: bytes) -> tuple[int, int]:
        return ((b[7] & 0x3F) << 1 | b[8] >> 7) - 64, (b[8] & 0x7F) - 64


class EarlyIntuos(Intuos):
    """The Intuos and Intuos2."""

    _unused_position_bits = 1
    _position_only = frozenset({_AIRBRUSH})  # the art pen's code means the 4D mouse here


class IntuosWithoutTilt(Intuos):
    """The small Intuos models of 2015."""

    has_tilt = False
