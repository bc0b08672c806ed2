import sys
import threading
import time
from contextlib import contextmanager

import pytest
import serial

from drivers import finder
from drivers.events import PenEvent
from drivers.search import DeviceSearch
from drivers.transports import serial_port, stu_control, windows_hid
from tests.drivers import hid_devices
from tests.pace import HANG_SECONDS

LINUX = sys.platform == "linux"


@pytest.fixture(autouse=True)
def no_real_devices(tmp_path, monkeypatch):
    """No test opens the developer's own tablet."""
    if LINUX:
        from drivers.transports import linux_evdev, linux_hidraw

        for module in (linux_evdev, linux_hidraw):
            monkeypatch.setattr(module, "CLASS_FOLDER", tmp_path / "sys")
            monkeypatch.setattr(module, "NODE_FOLDER", tmp_path)
        monkeypatch.setattr(linux_hidraw, "USB_FOLDER", tmp_path / "usb")
    else:
        monkeypatch.setattr(DeviceSearch, "_present", lambda *_: [])
    monkeypatch.setattr(stu_control, "_POLL_SECONDS", 0.001)
    monkeypatch.setattr(serial_port, "port_names", list)
    monkeypatch.setattr(finder, "SEARCH_SECONDS", 0.02)


@pytest.fixture
def plug(tmp_path, monkeypatch):
    """Plug in an emulated serial tablet: `plug(Wacom4)`. It resets faster than a real one."""
    monkeypatch.setattr(serial_port, "_RESET_SECONDS", 0.01)
    monkeypatch.setattr(serial_port, "_MODE_SECONDS", 0.01)
    monkeypatch.setattr(serial_port, "_REPLY_SECONDS", 0.2)
    tablets, write = [], serial.Serial.write

    def write_and_await_the_answer(port, data):
        [tablet] = [tablet for tablet in tablets if tablet.port == port.port]
        with tablet.answering(len(data)):
            return write(port, data)

    monkeypatch.setattr(serial.Serial, "write", write_and_await_the_answer)

    def plug_in(kind, **traits):
        tablets.append(kind(tmp_path / f"tty{len(tablets)}", **traits))
        return tablets[-1]

    yield plug_in
    for tablet in tablets:
        tablet.unplug()


class Arrivals:
    """Bytes sent through this arrive at the time it is told, however slow the machine is."""

    def __init__(self):
        self.now, self._taken = 0.0, None
        self.writing = False

    @contextmanager
    def without_silence(self):
        """The driver notices no pause between deliveries, which would end the stroke."""
        self.writing = True
        try:
            yield
        finally:
            self.writing = False

    def deliver(self, tablet, data, at):
        self.now, self._taken = at, threading.Semaphore(0)
        tablet.send(data)
        assert all(self._taken.acquire(timeout=HANG_SECONDS) for _ in data)
        self._taken = None

    def stamp(self, t, data):
        now, taken = self.now, self._taken
        if taken is None:
            return t, data
        taken.release(len(data))
        return now, data


@pytest.fixture
def arrivals(monkeypatch):
    clock, receive = Arrivals(), serial_port.SerialLink.receive

    def restamped(link, timeout):
        while not (packets := receive(link, timeout)) and clock.writing:
            link._silent_for = 0.0
        return [clock.stamp(*packet) for packet in packets]

    monkeypatch.setattr(serial_port.SerialLink, "receive", restamped)
    return clock


class Watched(finder.TabletFinder):
    """A running finder, and the events that it has given."""

    def __init__(self, **settings):
        super().__init__(**settings)
        self.events = []
        self.searches = self.reads = 0
        self.touched = threading.Event()
        self.start()

    def _emit(self, event):
        super()._emit(event)
        if isinstance(event, PenEvent):
            self.touched.set()

    def _use_first_tablet(self):
        self.searches += 1
        return super()._use_first_tablet()

    def _report(self, problem):
        self.reads += 1
        super()._report(problem)

    def idles(self):
        """Every event so far, after long enough to have looked for a better device."""
        enough = self.reads + 5
        self.until(lambda: self.reads >= enough)
        return self.events + self.poll()

    def finds_none(self):
        """Whether a whole search has ended without a connection."""
        self.until(lambda: self.searches > 1 or self.events)
        return not self.events

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, (self.problem, self.events[-3:])
            time.sleep(0.005)
            self.events += self.poll()

    def next(self, kind):
        """The first event of this kind. It and those before it are forgotten."""
        self.until(lambda: any(isinstance(event, kind) for event in self.events))
        while not isinstance(event := self.events.pop(0), kind):
            pass
        return event

    def samples(self, count):
        self.until(lambda: sum(isinstance(event, PenEvent) for event in self.events) >= count)
        return [self.next(PenEvent) for _ in range(count)]


@pytest.fixture
def find():
    """Start a finder with these settings."""
    finders = []

    def start(**settings):
        finders.append(Watched(**settings))
        return finders[-1]

    yield start
    for running in finders:
        running.close()


@pytest.fixture
def on_linux():
    if not LINUX:
        pytest.skip("evdev, hidraw and sysfs are Linux's")


@pytest.fixture(params=["hidraw", "pywinusb"] if LINUX else ["pywinusb"])
def attach(request, monkeypatch):
    """Plug in a HID device behind a stand-in for each system's library: `attach(identity)`."""

    def on_windows(identity):
        hardware = hid_devices.hardware_for(identity)
        monkeypatch.setitem(sys.modules, "hid", hid_devices.hidapi(hardware))
        monkeypatch.setitem(sys.modules, "pywinusb", hid_devices.pywinusb(hardware))
        monkeypatch.setattr(
            DeviceSearch, "_present", lambda search, _: list(windows_hid.candidates(search._model))
        )
        monkeypatch.setattr(windows_hid, "_PLUG_CHECK_SECONDS", 0)
        return hardware

    return request.getfixturevalue("attach_hidraw") if request.param == "hidraw" else on_windows


@pytest.fixture
def attach_hidraw(on_linux, tmp_path, monkeypatch):
    """Plug in a HID device behind a stand-in for hidapi: `attach_hidraw(identity)`."""

    def attach(identity):
        hardware = hid_devices.hardware_for(identity)
        monkeypatch.setitem(sys.modules, "hidraw", hid_devices.hidapi(hardware))
        hardware.node = hid_devices.list_in_sysfs(tmp_path, identity)
        return hardware

    return attach


@pytest.fixture
def evdev_pen(on_linux, tmp_path, monkeypatch):
    """A pen behind the real evdev library, with a pipe in the kernel's place."""
    pytest.importorskip("evdev")
    from tests.drivers.input_node import InputNode

    node = InputNode(tmp_path, monkeypatch)
    yield node
    node.close()
