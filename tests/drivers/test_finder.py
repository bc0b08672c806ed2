"""Which of several devices is used. Each transport's own tests unplug and replug it."""

import time
from dataclasses import replace

import pytest

from drivers.events import Connected, Disconnected
from tests.drivers import hid_devices
from tests.drivers.hid_devices import PEN, STU

I2C = 0x18
KEYBOARD = replace(PEN, name="Keyboard", descriptor=bytes.fromhex("05 01 09 06 a1 01 c0"))


@pytest.fixture
def laptop_pen(evdev_pen, tmp_path):
    (tmp_path / "sys/event5/device/id/bustype").write_text(f"{I2C:04x}\n")
    return evdev_pen


def test_the_systems_driver_comes_before_raw_hid(evdev_pen, attach_hidraw, find):
    raw = attach_hidraw(PEN)
    find().next(Connected)
    assert (evdev_pen.grabbed, raw.handles) == (True, 0)


def test_a_device_that_fails_gives_way_to_the_next(evdev_pen, attach_hidraw, find):
    attach_hidraw(STU).obeys = False
    assert find().next(Connected).device.name == "Test Pen"


def test_a_tablet_comes_before_a_laptops_own_pen(laptop_pen, attach_hidraw, find):
    attach_hidraw(PEN)
    assert find().next(Connected).device.name == PEN.name
    assert not laptop_pen.grabbed


def test_a_tablet_plugged_in_later_takes_over_from_a_laptops_own_pen(
    laptop_pen, attach_hidraw, find
):
    finder = find()
    assert finder.next(Connected).device.name == "Test Pen"
    attach_hidraw(PEN)
    assert "another tablet" in finder.next(Disconnected).cause
    assert finder.next(Connected).device.name == PEN.name


def test_a_tablet_that_keeps_failing_does_not_keep_interrupting(laptop_pen, attach_hidraw, find):
    attach_hidraw(STU).obeys = False
    finder = find()
    finder.next(Connected)
    time.sleep(0.3)
    assert not any(isinstance(event, Disconnected) for event in finder.events + finder.poll())


def test_a_keyboard_is_never_opened(attach_hidraw, find):
    keyboard = attach_hidraw(KEYBOARD)
    keyboard.plugged = False  # opening it would now be reported as a problem
    finder = find()
    assert (finder.finds_none(), finder.problem) == (True, None)


def test_a_named_device_that_is_absent_or_no_pen_says_so(attach_hidraw, find, tmp_path):
    hid_devices.list_in_sysfs(tmp_path, PEN, 1)
    finder = find(port=str(tmp_path / "hidraw0"))
    assert finder.finds_none()
    assert "no pen there: plug the tablet in" in finder.problem
    attach_hidraw(KEYBOARD)
    finder.until(lambda: "describes no pen" in finder.problem)
    assert finder.events == []
