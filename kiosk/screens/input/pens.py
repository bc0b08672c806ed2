"""Chooses the device that signs: the tablet, or the mouse at a kiosk that expects no tablet."""

import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from drivers.digitizer import Digitizer
from drivers.events import Connected, DeviceInfo, Disconnected, Event
from drivers.simulator import MouseDigitizer
from kiosk.faults import FaultLog
from kiosk.screens.geometry import STAGE, Point

# The mouse's scale is set in stage units, so that resizing the window does not resize a signature.
_MOUSE_MM_A_UNIT = 0.25
_SHAPE_TOLERANCE = 0.1

_log = logging.getLogger(__name__)


class Pens:
    """`tablet` is None when the settings say `driver = "simulator"`.

    Many tablets without a screen claim to be pen displays. Given `monitor_size`, that claim is
    believed only of a tablet that has the monitor's shape.
    """

    def __init__(
        self,
        tablet: Digitizer | None,
        *,
        tablet_expected: bool = False,
        monitor_size: tuple[int, int] | None = None,
    ) -> None:
        self._monitor_size = monitor_size
        self._tablet = tablet
        self._connected: DeviceInfo | None = None
        self._mouse = MouseDigitizer(
            STAGE.width * _MOUSE_MM_A_UNIT, STAGE.height * _MOUSE_MM_A_UNIT
        )
        self._faults = FaultLog(
            _log, logging.WARNING, begun="%s: %s", cleared="the %s's fault is over"
        )
        self.tablet_expected = tablet_expected

    @property
    def device(self) -> DeviceInfo | None:
        """The device that signs now, or None while the expected tablet is missing."""
        return self._mouse.device if self.mouse_signs else self._connected

    @property
    def mouse_signs(self) -> bool:
        return not self.tablet_expected

    @property
    def problem(self) -> str:
        """Why a tablet that was seen cannot be used, for staff."""
        return (self._tablet and self._tablet.problem) or ""

    def log_faults(self) -> None:
        if fault := self.problem or ("" if self.device else "not connected"):
            self._faults.failed("tablet", fault)
        else:
            self._faults.worked("tablet")

    def start(self, wake: Callable[[], object]) -> None:
        if self._tablet is not None:
            self._tablet.start(wake)

    def expect_tablet(self) -> None:
        """From now on the mouse never signs."""
        self.tablet_expected = self._tablet is not None

    def poll(self) -> list[Event]:
        return [] if self._tablet is None else self._tablet.poll()

    def note(self, change: Connected | Disconnected) -> None:
        self.expect_tablet()
        self._connected = self._believed(change.device) if isinstance(change, Connected) else None

    def _believed(self, device: DeviceInfo) -> DeviceInfo:
        width, height = self._monitor_size or (device.width, device.height)
        fits = math.isclose(device.width * height, device.height * width, rel_tol=_SHAPE_TOLERANCE)
        return device if fits else replace(device, is_display=False)

    def mouse_as_pen(self, t: float, moves: Iterable[tuple[Point, bool]]) -> list[Event]:
        """Takes one frame's moves together, so that they can be spread over the frame's time."""
        for (x, y), pressed in moves:
            self._mouse.feed(t, x * _MOUSE_MM_A_UNIT, y * _MOUSE_MM_A_UNIT, pressed)
        return self._mouse.poll()

    def set_inking(self, on: bool) -> None:
        if self._tablet is not None:
            self._tablet.set_inking(on)

    def close(self) -> None:
        if self._tablet is not None:
            self._tablet.close()
