import pytest

from drivers.events import PenEvent, SamplesLost
from kiosk.ink.capture import Capture, to_events
from kiosk.ink.errors import InkError, TooLittleInk
from kiosk.ink.signature import MAX_POINTS


def run(start, count, *, contact):
    return [
        PenEvent((start + n) / 100, n, 1.0, contact, pressure=0.5 * contact, tilt_x=3, tilt_y=4)
        for n in range(count)
    ]


def captured(*events):
    capture = Capture()
    for event in events:
        capture.add(event)
    return capture


def test_raw_samples_are_kept_with_the_hover_between_strokes():
    events = [*run(0, 5, contact=True), *run(5, 4, contact=False), *run(9, 5, contact=True)]
    signature = captured(*events).signature()
    assert signature.strokes == [slice(0, 5), slice(9, 14)]
    assert to_events(signature) == events


def test_hover_alone_is_no_ink():
    capture = captured(*run(0, 50, contact=False), SamplesLost())
    assert not capture.has_ink
    with pytest.raises(TooLittleInk):
        capture.signature()


def test_a_pen_left_hovering_for_a_quarter_of_an_hour_adds_little():
    capture = captured(*run(0, 10, contact=True), *run(10, 90_000, contact=False))
    assert len(capture.signature()) < 250


def test_a_late_lift_still_ends_the_stroke():
    events = [*run(0, 5, contact=True), *run(900, 3, contact=False), *run(903, 5, contact=True)]
    assert len(captured(*events).signature().strokes) == 2


def test_ink_is_not_joined_across_lost_samples():
    capture = captured(*run(0, 5, contact=True), SamplesLost(), *run(20, 5, contact=True))
    assert len(capture.signature().strokes) == 2


def test_endless_ink_is_refused_rather_than_cut_short():
    capture = captured(*run(0, 1, contact=True) * (MAX_POINTS + 500))
    with pytest.raises(InkError, match="200,001 points is past the limit"):
        capture.signature()
