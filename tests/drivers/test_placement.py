import pytest

from drivers.decoders.sensor import Axis, Sensor
from drivers.events import Connected, PenEvent
from drivers.placement import WHOLE, Placement
from tests.drivers.hid_devices import NEAR, PEN, TIP, pen_report, wacom

SENSOR = Sensor("Test", Axis(0, 2000, 10), Axis(0, 1000, 10))


def at(x, y, tilt=(30, 10)):
    return PenEvent(0, x, y, True, True, 0.5, *tilt)


@pytest.mark.parametrize(
    ("rotation", "size", "expected"),
    [
        (0, (200, 100), at(20, 5)),
        (90, (100, 200), at(95, 20, (-10, 30))),
        (180, (200, 100), at(180, 95, (-30, -10))),
        (270, (100, 200), at(5, 180, (10, -30))),
    ],
)
def test_rotation_turns_position_tilt_and_size(rotation, size, expected):
    placement = Placement(SENSOR, rotation, WHOLE)
    assert placement.place(at(20, 5)) == expected
    assert (placement.device.width, placement.device.height) == size


def test_only_the_active_area_takes_ink():
    placement = Placement(SENSOR, 0, (0.25, 0.5, 0.75, 1))
    assert (placement.device.width, placement.device.height) == (100, 50)
    assert placement.place(at(60, 70)) == at(10, 20)
    assert placement.place(at(160, 70)) == at(100, 20).lifted()


def test_a_stroke_past_the_stated_edge_goes_on():
    assert Placement(SENSOR, 0, WHOLE).place(at(200.5, -0.5)) == at(200, 0)


def test_a_displays_sensor_is_cut_to_its_picture():
    placement = Placement(wacom(0xFB, 0x11).decoder().sensor, 0, WHOLE)
    assert placement.device.width == pytest.approx(216.96)
    assert placement.place(at(12, 2)) == at(10, 0)


def test_the_finder_places_what_it_reads(attach_hidraw, find):
    attach_hidraw(PEN).deliver(pen_report(TIP | NEAR, x=15000, y=500))
    finder = find(rotation=90, active_area=(0, 0.5, 1, 1))
    assert finder.next(Connected).device.height == 100
    assert finder.next(PenEvent)[1:4] == (90, 50, True)
