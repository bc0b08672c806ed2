"""An input node: a named pipe of real `input_event` structures, with its ioctls answered here."""

import errno
import fcntl
import os
import struct
import time

from evdev import _input, ecodes

KEYS = [ecodes.BTN_TOOL_PEN, ecodes.BTN_TOOL_RUBBER, ecodes.BTN_TOUCH, ecodes.BTN_STYLUS]
RANGES = {ecodes.ABS_X: (20000, 100), ecodes.ABS_Y: (10000, 100), ecodes.ABS_PRESSURE: (1000, 0)}


def list_in_sysfs(folder, number, keys, axes, bus="0003"):
    device = folder / f"sys/event{number}/device"
    (device / "capabilities").mkdir(parents=True)
    (device / "id").mkdir()
    (device / "id/bustype").write_text(f"{bus}\n")
    (device / "name").write_text("Test Pen\n")
    (device / "capabilities/key").write_text(f"{keys}\n")
    (device / "capabilities/abs").write_text(f"{axes}\n")


class InputNode:
    def __init__(self, folder, monkeypatch):
        self.values = dict.fromkeys(RANGES, 0)
        self.held = []
        self.grabbed = self.busy = False
        self.clock = None
        list_in_sysfs(folder, 5, keys="c03 0 0 0 0 0", axes="1000003")
        os.mkfifo(folder / "event5")
        self._pipe = os.open(folder / "event5", os.O_RDWR)
        answers = {
            "ioctl_devinfo": lambda fd: (3, 0x1234, 1, 0x100, "Test Pen", "usb-1/input0", ""),
            "ioctl_EVIOCGVERSION": lambda fd: 0x10001,
            "ioctl_EVIOCGEFFECTS": lambda fd: 0,
            "ioctl_EVIOCGPROP": lambda fd: [ecodes.INPUT_PROP_DIRECT],
            "ioctl_capabilities": lambda fd: {
                ecodes.EV_KEY: KEYS,
                ecodes.EV_ABS: [(code, self._absinfo(fd, code)) for code in RANGES],
            },
            "ioctl_EVIOCGABS": self._absinfo,
            "ioctl_EVIOCG_bits": lambda fd, kind: self.held,
            "ioctl_EVIOCGRAB": self._grab,
        }
        for name, answer in answers.items():
            monkeypatch.setattr(_input, name, answer)
        monkeypatch.setattr(fcntl, "ioctl", self._set_clock)

    def send(self, *frames):
        """Each frame maps names such as ABS_X to values, and ends in a SYN_REPORT."""
        data = b""
        for frame in frames:
            seconds, fraction = divmod(time.monotonic_ns() // 1000, 10**6)
            for name, value in (*frame.items(), ("SYN_REPORT", 0)):
                kind = {"SYN": ecodes.EV_SYN, "BTN": ecodes.EV_KEY, "ABS": ecodes.EV_ABS}[name[:3]]
                data += struct.pack("llHHi", seconds, fraction, kind, ecodes.ecodes[name], value)
        os.write(self._pipe, data)

    def close(self):
        os.close(self._pipe)

    def _absinfo(self, fd, code):
        high, resolution = RANGES[code]
        return self.values[code], 0, high, 0, 0, resolution

    def _grab(self, fd, flag):
        if self.busy:
            raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
        self.grabbed = bool(flag)

    def _set_clock(self, fd, request, argument):
        assert request == 1 << 30 | 4 << 16 | ord("E") << 8 | 0xA0  # _IOW('E', 0xa0, int)
        [self.clock] = struct.unpack("i", argument)
