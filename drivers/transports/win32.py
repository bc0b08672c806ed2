"""The few Win32 calls behind the pointer API, as plain Python."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import byref, c_int32, c_int64, c_size_t, c_ssize_t, c_uint16, c_uint32, c_void_p
from typing import Any, NamedTuple

from drivers.decoders.pointer import PEN_INFO, Rect

_INTEGRATED_PEN, _EXTERNAL_PEN = 1, 2
_Rect = c_int32 * 4


class PenDevice(NamedTuple):
    handle: int
    name: str
    is_integrated: bool


class _PointerDeviceInfo(ctypes.Structure):
    _fields_ = (
        ("displayOrientation", c_uint32),
        ("device", c_void_p),
        ("pointerDeviceType", c_int32),
        ("monitor", c_void_p),
        ("startingCursorId", c_uint32),
        ("maxActiveContacts", c_uint16),
        ("productString", ctypes.c_wchar * 520),
    )


def _library(name: str) -> Any:
    if sys.platform != "win32":
        raise OSError(f"{name} is part of Windows")
    return ctypes.WinDLL(name)


def _callback_type(*types: Any) -> Any:
    if sys.platform == "win32":
        return ctypes.WINFUNCTYPE(*types)
    return ctypes.CFUNCTYPE(*types)


class Win32:
    def __init__(self) -> None:
        self._user32, self._comctl32 = _library("user32"), _library("comctl32")
        self._comctl32.DefSubclassProc.restype = c_ssize_t
        self._procedures: list[object] = []  # Windows keeps only their addresses
        frequency = c_int64()
        _library("kernel32").QueryPerformanceFrequency(byref(frequency))
        self.ticks_per_second = frequency.value

    def pen_devices(self) -> list[PenDevice]:
        count = c_uint32()
        self._user32.GetPointerDevices(byref(count), None)
        devices = (_PointerDeviceInfo * count.value)()
        if not self._user32.GetPointerDevices(byref(count), devices):
            return []
        return [
            PenDevice(d.device, d.productString, d.pointerDeviceType == _INTEGRATED_PEN)
            for d in devices
            if d.pointerDeviceType in (_INTEGRATED_PEN, _EXTERNAL_PEN)
        ]

    def device_rects(self, device: int) -> tuple[Rect, Rect]:
        """The sensor, and the pixels that it is mapped to."""
        surface, display = _Rect(), _Rect()
        if not self._user32.GetPointerDeviceRects(c_void_p(device), surface, display):
            raise OSError("Windows no longer knows the pen")
        return Rect(*surface), Rect(*display)

    def client_rect(self, window: int) -> Rect:
        """In the screen's pixels."""
        rect = _Rect()
        self._user32.GetClientRect(c_void_p(window), rect)
        self._user32.MapWindowPoints(c_void_p(window), None, rect, 2)
        return Rect(*rect)

    def pen_history(self, pointer_id: int) -> bytes:
        """The samples merged into the present message. Empty unless the pointer is a pen."""
        count = c_uint32()
        self._user32.GetPointerPenInfoHistory(pointer_id, byref(count), None)
        history = ctypes.create_string_buffer(count.value * PEN_INFO.size)
        found = self._user32.GetPointerPenInfoHistory(pointer_id, byref(count), history)
        return history.raw if found else b""

    def intercept(self, window: int, handled: Callable[[int, int], bool]) -> None:
        """Offer each message and its wParam to `handled` first. Call on the window's thread."""

        def procedure(hwnd: int, message: int, wparam: int, lparam: int, *_: int) -> int:
            if handled(message, wparam):
                return 0
            arguments = c_void_p(hwnd), c_uint32(message), c_size_t(wparam), c_ssize_t(lparam)
            return int(self._comctl32.DefSubclassProc(*arguments))

        signature = c_ssize_t, c_void_p, c_uint32, c_size_t, c_ssize_t, c_size_t, c_size_t
        self._procedures.append(_callback_type(*signature)(procedure))
        self._comctl32.SetWindowSubclass(c_void_p(window), self._procedures[-1], None, None)
