import numpy as np
import pytest

from kiosk.evaluation import distortions
from kiosk.synthetic import Signer

OWN, FORGED = Signer(2).genuine(0), Signer(2).forgery(0)


def ink(signature):
    return (signature.x + 1j * signature.y)[signature.down]


def test_without_hover_only_a_mark_is_left_of_each_lift():
    bare = distortions.without_hover(OWN)
    assert np.array_equal(ink(bare), ink(OWN))
    assert len(bare.strokes) == len(OWN.strokes) == (~bare.down).sum()


@pytest.mark.parametrize("rate", [60, 400])
def test_resampling_keeps_the_strokes_and_their_timing(rate):
    other = distortions.resampled(OWN, rate)
    assert len(other.strokes) == len(OWN.strokes)
    for stroke in other.strokes:
        assert np.diff(other.t[stroke]) == pytest.approx(1 / rate)
    assert other.x == pytest.approx(np.interp(other.t, OWN.t, OWN.x))


def test_moving_turns_about_the_middle():
    moved = ink(distortions.moved(OWN, shift=5, degrees=90, scale=2))
    assert moved - moved.mean() == pytest.approx(2j * (ink(OWN) - ink(OWN).mean()))
    assert moved.mean() == pytest.approx(ink(OWN).mean() + 5)


def test_a_coarse_pad_has_few_values():
    coarse = distortions.quantised(OWN, step=0.5, levels=4)
    assert not (coarse.x % 0.5).any()
    assert set(coarse.pressure[coarse.down]) <= {0.25, 0.5, 0.75, 1}


def test_a_retimed_forgery_takes_as_long_as_the_owner():
    assert distortions.retimed(FORGED, OWN).duration == pytest.approx(OWN.duration, abs=0.02)


def test_a_tracing_has_the_owners_path_and_the_forgers_hand():
    tracing = distortions.traced(FORGED, OWN)
    path = ink(distortions.resampled(OWN, 4000))
    assert abs(ink(tracing)[:, None] - path).min(axis=1).max() < 0.2
    assert tracing.duration == pytest.approx(FORGED.duration, rel=0.1)
    usual = FORGED.pressure[FORGED.down].mean()
    assert tracing.pressure[tracing.down].mean() == pytest.approx(usual, rel=0.05)
