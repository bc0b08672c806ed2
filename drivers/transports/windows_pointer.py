"""Pens that Windows holds for itself, through the pointer messages of the kiosk's window."""

import time
from collections.abc import Iterator
from functools import partial
from queue import SimpleQueue

from drivers.decoders.pointer import PointerIdentity, source_device
from drivers.decoders.sensor import Packet
from drivers.digitizer import DeviceError
from drivers.transports.link import Candidate, Link, drain
from drivers.transports.win32 import PenDevice, Win32

# WM_POINTERUPDATE, DOWN, UP, ENTER and LEAVE.
_POINTER_MESSAGES = (0x245, 0x246, 0x247, 0x249, 0x24A)


class PointerWindow:
    """Takes a window's pen messages, before Windows can turn them into a mouse's."""

    def __init__(self, win32: Win32) -> None:
        self.win32 = win32
        self.handle: int | None = None
        self.queues: dict[int, SimpleQueue[bytes]] = {}  # by device, while a link is open
        self._last_used: int | None = None

    def attach(self, handle: int) -> None:
        if handle != self.handle:
            self.win32.intercept(handle, self._handled)
            self.handle = handle

    def candidates(self, *, unused_too: bool) -> Iterator[Candidate]:
        """Many laptops list a pen that nobody owns, so a built-in one counts only once used."""
        devices = self.win32.pen_devices()
        if self._last_used not in [device.handle for device in devices]:
            self._last_used = None  # a device gets a new handle each time it is plugged in
        for device in devices:
            if unused_too or not device.is_integrated or device.handle == self._last_used:
                yield Candidate(
                    "windows", "pointer", device.name, partial(PointerLink, self, device)
                )

    def is_outranked(self, device: int) -> bool:
        """Whether the pen in use is another's: tablet drivers list several devices."""
        return self._last_used not in (None, device)

    def _handled(self, message: int, wparam: int) -> bool:
        history = self.win32.pen_history(wparam & 0xFFFF) if message in _POINTER_MESSAGES else b""
        if history:
            self._last_used = source_device(history)
            if queue := self.queues.get(self._last_used):
                queue.put(history)
        return bool(history)


class PointerLink(Link):
    identity: PointerIdentity

    def __init__(self, window: PointerWindow, device: PenDevice) -> None:
        self._window, self._device = window, device
        self.identity = self._identify()
        self._queue = window.queues[device.handle] = SimpleQueue()

    def receive(self, timeout: float) -> list[Packet]:
        histories = drain(self._queue, timeout)
        if self._identify() != self.identity:
            raise DeviceError("the window or the display changed")
        return [(time.perf_counter(), history) for history in histories]

    def close(self) -> None:
        del self._window.queues[self._device.handle]

    def _identify(self) -> PointerIdentity:
        window, win32 = self._window, self._window.win32
        if window.is_outranked(self._device.handle):
            raise DeviceError("another pen is in use")
        surface, display = win32.device_rects(self._device.handle)
        client = win32.client_rect(window.handle) if window.handle else display
        return PointerIdentity(self._device.name, surface, display, client, win32.ticks_per_second)
