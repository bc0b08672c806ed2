"""`kiosk devices` and `kiosk record`."""

import json
import re
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import kiosk
from drivers import survey
from drivers.events import PenEvent
from drivers.transports import serial_port
from tests.drivers import hid_devices
from tests.drivers.hid_devices import NEAR, PEN, STU, TIP, TOPAZ, opaque, pen_report, wacom
from tests.drivers.samples import POINTS, STROKES
from tests.drivers.serial_tablets import TABLETS, Isdv4
from tests.pace import HANG_SECONDS

UNKNOWN = replace(PEN, name="Odd tablet", descriptor=opaque(5, 2))
LINE = [PenEvent(n / 100, 30.0 + n, 20.0, True, True, 0.6) for n in range(20)]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")


@pytest.fixture
def while_listening(arrivals, monkeypatch):
    """Draw LINE once the command listens, and keep it listening until the line is whole."""
    listen = survey.listen

    def draw_on(tablet):
        def draw():
            assert tablet.streaming.wait(HANG_SECONDS)
            with arrivals.without_silence():
                for event in LINE:
                    arrivals.deliver(tablet, tablet.packet(event), event.t)

        def until_drawn(link, _):
            with ThreadPoolExecutor() as hand:
                drawing = hand.submit(draw)
                while not drawing.done():
                    yield from listen(link, 0.05)
            drawing.result()

        monkeypatch.setattr(survey, "listen", until_drawn)

    return draw_on


def test_without_a_tablet(cli):
    result = cli("devices")
    assert (result.status, result.out[:15]) == (0, "no tablet found")
    assert cli("devices", "--json").out == ""
    assert "no tablet to record" in cli("record").err


def test_ranges_rate_and_channels_are_listed(cli, attach_hidraw):
    pad = attach_hidraw(STU)
    assert cli("devices").out == (
        f"Wacom STU-540 (hid, {pad.node}): 108 x 65 mm; "
        "x 0..10800, y 0..6480, pressure 0..1023; 200 reports a second\n"
    )
    assert (pad.handles, pad.features) == (0, [])


def test_the_rate_is_measured_while_a_pen_is_near(cli, plug, while_listening):
    tablet = plug(Isdv4)
    while_listening(tablet)
    listed = json.loads(cli("devices", "--port", tablet.port, "--json").out)
    assert listed["channels"] == {"x": [0, 26312], "y": [0, 16520], "pressure": [0, 255]}
    assert listed["rate"] == pytest.approx(100)


def test_a_failure_gives_its_cause_and_remedy(cli, evdev_pen, tmp_path):
    evdev_pen.busy = True
    busy, absent = cli("devices"), cli("devices", "--port", tmp_path / "ttyUSB0")
    assert (busy.status, absent.status) == (1, 1)
    assert "another program holds it: close that program" in busy.out
    assert "no such port: plug the tablet in" in absent.out


def test_what_might_be_a_tablet_is_listed_but_not_touched(cli, plug, attach_hidraw, monkeypatch):
    serial, odd = plug(Isdv4), attach_hidraw(UNKNOWN)
    monkeypatch.setattr(serial_port, "port_names", lambda: [serial.port])
    listed = cli("devices").out
    assert f"`kiosk devices --port {serial.port}`" in listed
    assert f"`kiosk record --port {odd.node}`" in listed
    assert cli("record").status == 2
    assert serial.heard == b""


def test_a_devices_name_cannot_drive_the_terminal(cli, attach_hidraw):
    attach_hidraw(replace(PEN, name="Pen\x1b[2J"))
    assert cli("devices").out.startswith("Pen\\x1b[2J (hid")


def test_the_udev_rule_covers_the_pens_present_and_nothing_else(on_linux, cli, tmp_path):
    hid_devices.list_in_sysfs(tmp_path, replace(PEN, product=0xABC), 0)
    hid_devices.list_in_sysfs(tmp_path, replace(UNKNOWN, vendor=0x9999), 1)
    rules = cli("devices", "--udev-rule").out
    assert 'ENV{ID_INPUT_TABLET}=="1"' in rules
    assert 'KERNELS=="0003:1234:0ABC.*"' in rules
    assert "9999" not in rules


@pytest.mark.parametrize("protocol", TABLETS)
def test_a_serial_recording_is_read_back(cli, plug, while_listening, protocol, home):
    tablet = plug(TABLETS[protocol])
    (home / "config.toml").write_text(f"[device]\nport='{tablet.port}'\nprotocol='{protocol}'")
    while_listening(tablet)
    assert cli("record").status == 0
    signature = kiosk.read("recording-1.serial")
    assert signature.x[signature.down].tolist() == pytest.approx([event.x for event in LINE])


def test_an_evdev_recording_is_read_back(cli, evdev_pen):
    evdev_pen.values, evdev_pen.held = {0: 3000, 1: 2000, 0x18: 500}, [0x140, 0x14A]
    assert cli("record", "pen.evemu", "--seconds", 0.1).status == 0
    signature = kiosk.read("pen.evemu")
    assert (signature.x[0], signature.y[0], signature.pressure[0]) == (30, 20, 0.5)


def test_an_unknown_tablet_is_recorded_when_named(cli, attach_hidraw, tmp_path):
    odd = attach_hidraw(UNKNOWN)
    odd.deliver(b"\x05\xab\xcd")
    assert cli("record", "--port", odd.node, "--seconds", 0.1).status == 0
    saved = tmp_path / "out/recording-1.hid"
    assert saved.read_text().splitlines() == [
        f"R: 16 {UNKNOWN.descriptor.hex(' ')}",
        "N: Odd tablet",
        "I: 3 1234 0001",
        "E: 000000.000000 3 05 ab cd",
    ]
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), OSError("read error")], ids=repr)
def test_what_came_before_an_interruption_is_kept(cli, attach, monkeypatch, stop):
    def interrupted(link, seconds):
        yield from ((n / 200, report) for n, report in enumerate(STROKES["stu"][1]))
        raise stop

    attach(STU)
    monkeypatch.setattr(survey, "listen", interrupted)
    assert cli("record").status == 0
    assert kiosk.read("recording-1.hid").strokes == [slice(0, POINTS)]


def test_no_file_is_replaced_and_none_left_empty(cli, attach_hidraw, tmp_path):
    pen, earlier = attach_hidraw(PEN), tmp_path / "out/recording-1.hid"
    earlier.write_text("earlier")
    assert "File exists" in cli("record", earlier).err
    assert "the device sent nothing" in cli("record", "--seconds", 0.1).err
    assert list(earlier.parent.iterdir()) == [earlier]
    pen.deliver(pen_report(TIP | NEAR))
    assert "recording-2.hid" in cli("record", "--seconds", 0.1).out
    assert earlier.read_text() == "earlier"


def test_listing_changes_no_mode_and_recording_restores_it(cli, attach, monkeypatch):
    tablet = attach(wacom(0xD4))
    monkeypatch.setattr(survey, "listen", lambda *_: [(0.0, b"\x01\x00\x05\x05")] * 50)
    assert (cli("devices").status, tablet.features) == (0, [])
    assert cli("record").status == 0
    assert [report[:5] for report in tablet.features] == ["02 02", "02 01"]


def test_reports_that_give_no_pen_events_are_reported(cli, attach, monkeypatch):
    attach(STU)
    monkeypatch.setattr(survey, "listen", lambda *_: [(0.0, b"\x55\x00\x05\x05")] * 50)
    result = cli("devices")
    assert result.status == 1
    assert "its reports arrive and give no pen events" in result.out


def test_the_settings_give_a_topaz_pad_its_size(cli, attach, home):
    attach(TOPAZ)
    (home / "config.toml").write_text("[device]\nmodel = 460")
    assert re.match(r"Topaz 460 .*: 110 x 33 mm", cli("devices").out)
