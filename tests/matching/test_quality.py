import numpy as np
import pytest

from kiosk import InkError, Signature, Template
from kiosk.matching.template import check_reference
from kiosk.synthetic import Signer
from tests.matching.inks import OWNER, STRANGER, changed, drawn, references

ALONG = np.linspace(0, 1, 80)
JITTER = np.random.default_rng(0).normal(0, 0.03, (2, 80))


@pytest.mark.parametrize(
    "ink",
    [
        drawn(*JITTER),
        drawn(40 * ALONG + JITTER[0], JITTER[1]),
        drawn(20 * ALONG + JITTER[0], 20 * np.abs(ALONG - 0.3) + JITTER[1]),
    ],
    ids=["dot", "line", "tick"],
)
def test_ink_that_protects_nobody_is_no_reference(ink):
    with pytest.raises(InkError, match="too simple"):
        check_reference(ink)


def one_stroke(n):
    ink = OWNER.genuine(n)
    return drawn(ink.x, ink.y, ink.duration)


def tremor(n):
    ink, phase = OWNER.genuine(n), np.random.default_rng(n).uniform(0, 7, 2)
    shake = 0.4 * np.sin(2 * np.pi * 6 * 1.5 * ink.t + phase[:, None])
    return changed(ink, t=1.5 * ink.t, x=ink.x + shake[0], y=ink.y + shake[1])


def with_pauses(n):
    parts, start = [], 0.0
    for seed in range(5):
        part = Signer(seed).genuine(n)
        parts.append(part.channels | {"t": part.t + start, "x": part.x + 40 * seed})
        start = parts[-1]["t"][-1] + np.random.default_rng([n, seed]).uniform(2.5, 4.5)
    return Signature(**{name: np.concatenate([it[name] for it in parts]) for name in parts[0]})


@pytest.mark.parametrize("hand", [one_stroke, tremor, with_pauses])
def test_an_unusual_hand_enrols_and_is_told_from_a_stranger(hand):
    given = [hand(n) for n in range(5)]
    for ink in given:
        check_reference(ink)
    template = Template(given)
    assert template.odd_one_out() is None
    assert sum(template.verify(hand(n)).accepted for n in range(5, 9)) >= 3
    assert not template.verify(STRANGER.genuine(0)).accepted


@pytest.mark.parametrize("place", range(5))
def test_the_reference_that_disagrees_is_named_and_left_out(place):
    given = references()
    given[place] = STRANGER.genuine(0)
    template, rest = Template(given), Template(given[:place] + given[place + 1 :])
    assert template.odd_one_out() == place
    assert template.verify(OWNER.forgery(0)) == rest.verify(OWNER.forgery(0))
