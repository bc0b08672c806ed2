import numpy as np
import pytest

import kiosk
from kiosk.ink.signature import MAX_POINTS

T = np.arange(100) / 100
SOUND = {"t": T, "x": np.cos(9 * T), "y": np.sin(9 * T), "down": np.ones(100)}


@pytest.mark.parametrize(
    ("channels", "cause"),
    [
        ({"x": np.where(T == 0.5, np.nan, T)}, "x is NaN or infinite at point 51"),
        ({"y": T[:-1]}, "y has 99 values"),
        ({"y": ["a"] * 100}, "y must hold numbers"),
        ({"t": np.ones((10, 10))}, "flat list"),
        ({"t": T * 1000}, "milliseconds"),
        ({"t": T * 0}, "does not advance"),
        ({"t": T[::-1]}, "does not advance"),
        ({"t": np.where(T < 0.5, T, T + 600)}, "limit of 600"),
        ({"t": np.zeros(MAX_POINTS + 1)}, "limit of 200,000"),
        ({"pressure": T * 1023}, "pressure .* wrong unit"),
        ({"tilt_x": T * 900}, "tilt_x .* wrong unit"),
        ({"down": T}, "0 or 1"),
        ({"down": T * 0}, "no ink"),
        ({name: [] for name in SOUND}, "no ink"),
    ],
)
def test_unsound_samples_are_refused_by_name(channels, cause):
    with pytest.raises(kiosk.InkError, match=cause):
        kiosk.Signature(**SOUND | channels)


def test_a_signature_cannot_be_changed_from_outside():
    x = SOUND["x"].copy()
    signature = kiosk.Signature(**SOUND | {"x": x})
    x[0] = 99
    assert signature.x[0] == 1
    with pytest.raises(ValueError, match="read-only"):
        signature.x[0] = 99


def test_strokes_are_the_runs_of_pen_down_rows():
    signature = kiosk.Signature(t=T[:6], x=T[:6], y=T[:6], down=[0, 1, 1, 0, 0, 1])
    assert signature.strokes == [slice(1, 3), slice(5, 6)]
    assert signature.duration == pytest.approx(0.04)
