"""The real pyserial, handshake and finder, against tablets emulated on a pty."""

import time

import pytest
import serial

from drivers.errors import DeviceUnavailable
from drivers.events import Connected, Disconnected, PenEvent
from drivers.transports import serial_port
from tests.drivers.serial_tablets import TABLETS, Isdv4, Wacom4, Wacom5
from tests.pace import HANG_SECONDS

TOUCH = PenEvent(0, 30.0, 20.0, True, True, 0.6, 20, -10)


@pytest.mark.parametrize(
    ("kind", "traits", "name", "has_tilt"),
    [
        (Wacom4, {"baud": 19200}, "Wacom UD-1212-R00 V1.5-4", True),
        (Wacom4, {"model": b"QQ-0000 prototype\r"}, "Wacom QQ-0000 prototype", False),
        (Wacom5, {"baud": 38400}, "Wacom GD-0608-R00,V1.2-7", True),
        (Isdv4, {"baud": 19200}, "Wacom ISDv4", False),
    ],
    ids=["wacom4", "unknown model", "wacom5", "isdv4"],
)
def test_protocol_and_speed_are_found(plug, find, kind, traits, name, has_tilt):
    tablet = plug(kind, **traits)
    finder = find(port=tablet.port)
    device = finder.next(Connected).device
    assert (device.name, device.has_pressure, device.has_tilt) == (name, True, has_tilt)
    finder.until(tablet.streaming.is_set)
    tablet.write([TOUCH])
    expected = TOUCH if has_tilt else TOUCH._replace(tilt_x=None, tilt_y=None)
    assert finder.next(PenEvent)[1:] == pytest.approx(expected[1:], abs=0.01)


def test_a_sample_has_the_time_of_its_arrival_however_late_it_is_polled(plug, find):
    tablet = plug(Isdv4)
    finder = find(port=tablet.port)
    finder.next(Connected)
    finder.until(tablet.streaming.is_set)
    sent = time.perf_counter()
    tablet.write([TOUCH])
    assert finder.touched.wait(HANG_SECONDS)
    queued = time.perf_counter()
    assert sent < finder.next(PenEvent).t < queued


def test_a_penpartner_ends_no_reply_and_a_graphire_states_no_size(plug, find):
    penpartner = plug(Wacom4, model=b"CT-0405-R00 V1.3-5")
    graphire = plug(Wacom4, model=b"ET-0405-R00,V1.1\r", silent_on=[b"~C"])
    first, second = (find(port=tablet.port, protocol="wacom4") for tablet in (penpartner, graphire))
    assert first.next(Connected).device.name == "Wacom CT-0405-R00 V1.3-5"
    assert b"PH1\rST\r" in penpartner.heard
    assert second.next(Connected).device.width == pytest.approx(127.575)


def test_a_plausible_reply_at_the_wrong_speed_is_not_believed(plug, find):
    tablet = plug(
        Isdv4, baud=19200, misheard_reply=bytes.fromhex("C0 78 1E 00 78 7E 06 00 18 00 00")
    )
    assert find(port=tablet.port).next(Connected).device.width == 263.12


def test_a_silent_port_gives_its_cause_and_remedy(plug, find):
    tablet = plug(Isdv4, baud=4800)
    finder = find(port=tablet.port, protocol="isdv4")
    assert finder.finds_none()
    assert "no tablet answers: check its cable and power" in finder.problem


def test_a_port_that_the_settings_do_not_name_is_never_written_to(plug, find, monkeypatch):
    tablet = plug(Isdv4)
    monkeypatch.setattr(serial_port, "port_names", lambda: [tablet.port])
    finder = find()
    assert finder.finds_none()
    assert (tablet.heard, finder.problem) == (b"", None)


def test_two_programs_cannot_share_a_port(plug, find):
    tablet = plug(Isdv4)
    find(port=tablet.port).next(Connected)
    second = find(port=tablet.port)
    assert second.finds_none()
    assert "another program holds it" in second.problem


def test_unplugging_is_noticed_and_the_tablet_found_again(plug, find):
    tablet = plug(Isdv4)
    finder = find(port=tablet.port)
    finder.next(Connected)
    tablet.unplug()
    assert "check the cable" in finder.next(Disconnected).cause
    finder.until(lambda: "no such port" in (finder.problem or ""))
    tablet.plug_in()
    finder.next(Connected)
    assert finder.problem is None


def test_a_tablet_that_loses_power_is_missed_although_its_port_stays(plug, find):
    tablet = plug(Wacom4)
    finder = find(port=tablet.port, protocol="wacom4")
    finder.next(Connected)
    finder.until(lambda: tablet.heard.count(b"~#") > 6)
    assert finder.events == []
    tablet.powered = False
    assert "stopped answering" in finder.next(Disconnected).cause
    tablet.powered = True
    finder.next(Connected)


@pytest.mark.parametrize("protocol", TABLETS)
def test_a_stroke_ends_although_no_pen_up_ever_arrives(plug, find, protocol):
    tablet = plug(TABLETS[protocol])
    finder = find(port=tablet.port, protocol=protocol)
    finder.until(lambda: finder.events and tablet.streaming.is_set())
    tablet.write([TOUCH])
    assert [sample.contact for sample in finder.samples(2)] == [True, False]


@pytest.mark.parametrize(
    ("met", "cause"),
    [
        ("PermissionError(13, 'Zugriff verweigert', None, 5)", "another program holds it"),
        ("FileNotFoundError(2, 'The system cannot find the file', None, 2)", "no such port"),
        ("OSError(22, 'The semaphore timeout period has expired.', None, 121)", "plug its adapter"),
    ],
)
def test_what_windows_says_of_a_com_port(monkeypatch, met, cause):
    def refuse(port, **_):
        raise serial.SerialException(f"could not open port {port!r}: {met}")

    monkeypatch.setattr(serial, "Serial", refuse)
    with pytest.raises(DeviceUnavailable, match=cause):
        serial_port.candidate("COM3", "auto").open()
