from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk import InkError, Signature, Template
from kiosk.evaluation import distortions
from kiosk.matching.template import MAX_LEARNED, MAX_REFERENCES, WEIGHTS
from kiosk.synthetic import Signer, as_mouse
from tests.matching.inks import OWNER, STRANGER, changed, drawn, references, template
from tests.scans.variants import scan_of


@pytest.mark.parametrize("device", [lambda ink: ink, distortions.without_pressure, as_mouse])
@pytest.mark.parametrize("count", [3, 5, 10])
def test_the_owner_is_accepted_and_nobody_else(count, device):
    enrolled = Template(map(device, references(count)))
    for n in range(20, 24):
        assert enrolled.verify(device(OWNER.genuine(n))).accepted
        assert not enrolled.verify(device(OWNER.forgery(n))).accepted
        assert not enrolled.verify(device(STRANGER.genuine(n))).accepted


@pytest.mark.parametrize("weights", [None, {"log_gabor": 0.1, "euler": 0.7, "ddm": 0.2}])
def test_the_score_is_the_weighted_sum_of_the_three_matchers(weights):
    verdict = template(weights=weights).verify(OWNER.genuine(9))
    shares = weights or {"log_gabor": 0.35, "euler": 0.20, "ddm": 0.45}
    assert verdict.matchers.keys() == shares.keys()
    assert verdict.score == pytest.approx(sum(shares[it] * verdict.matchers[it] for it in shares))


def test_strictness_moves_only_the_threshold():
    strict, balanced, lenient = (
        template(strictness=level).verify(OWNER.genuine(9))
        for level in ("strict", "balanced", "lenient")
    )
    assert strict.score == balanced.score == lenient.score
    assert strict.threshold > balanced.threshold > lenient.threshold


@pytest.mark.parametrize(
    ("change", "within"),
    [
        (partial(distortions.moved, shift=400 - 90j, scale=100), 0.01),
        (partial(distortions.on_other_tablet, scale=0.7, gamma=1.6), 0.01),
        (lambda ink: changed(ink, t=ink.t + 1.8e9), 0.1),
        (distortions.without_hover, 0.01),
        (partial(distortions.moved, degrees=15), 1),
        (partial(distortions.resampled, rate=400), 1),
    ],
)
def test_the_pad_and_the_place_on_it_hardly_move_the_score(change, within):
    enrolled, query = template(), OWNER.genuine(9)
    expected = pytest.approx(enrolled.verify(query).score, abs=within)
    assert enrolled.verify(change(query)).score == expected


def test_neither_the_order_of_references_nor_a_copy_among_them_matters():
    given, query = references(), OWNER.genuine(9)
    expected = pytest.approx(Template(given).verify(query).score, abs=0.2)
    assert Template(given[::-1]).verify(query).score == expected
    assert Template(given + given).verify(query).score == expected


def test_constant_pressure_is_no_pressure():
    query = OWNER.genuine(9)
    flat = template().verify(changed(query, pressure=query.down * 0.5))
    assert flat == template().verify(distortions.without_pressure(query))


def test_a_refusal_says_what_differed_most():
    enrolled, query = template(), OWNER.genuine(9)
    assert enrolled.verify(query).reasons == ()
    assert (
        "the duration is longer than usual"
        in enrolled.verify(changed(query, t=query.t * 3)).reasons
    )
    assert "the shape differs" in enrolled.verify(STRANGER.genuine(0)).reasons
    lifted = changed(query, down=query.down & (np.arange(len(query)) % 12 > 4))
    assert "there are more pen lifts than usual" in enrolled.verify(lifted).reasons


def test_learning_is_bounded_and_keeps_the_enrolled_references():
    first = taught = template()
    for n in range(10, 30):
        taught = taught.learn(OWNER.genuine(n))
    assert first.learned == ()
    assert taught.references == first.references
    assert len(taught.learned) == MAX_LEARNED
    query = OWNER.genuine(40)
    assert taught.verify(query) != first.verify(query)
    assert taught.verify(query) == template(learned=taught.learned).verify(query)


def test_nothing_is_learnt_from_a_forgery_a_copy_or_ink_without_pressure():
    enrolled = template()
    assert enrolled.learn(OWNER.genuine(9)) is not enrolled
    unsafe = OWNER.forgery(0), OWNER.genuine(0), distortions.without_pressure(OWNER.genuine(9))
    assert all(enrolled.learn(ink) is enrolled for ink in unsafe)


def test_references_by_several_hands_do_not_let_everybody_in():
    mixed = Template([Signer(seed).genuine(0) for seed in range(5)])
    assert not any(mixed.verify(Signer(seed).genuine(0)).accepted for seed in range(5, 25))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Template([]), "give 1 to 30"),
        (lambda: Template([OWNER.genuine(0)] * (MAX_REFERENCES + 1)), "not 31"),
        (lambda: Template([OWNER.genuine(0), scan_of(OWNER.genuine(1))]), "mix"),
        (lambda: template().verify(scan_of(OWNER.genuine(1))), "this is paper"),
        (lambda: template().verify(drawn(np.ones(50), np.ones(50))), "too little"),
    ],
)
def test_the_wrong_ink_is_refused_by_name(make, cause):
    with pytest.raises(InkError, match=cause):
        make()


@pytest.mark.parametrize(
    "options",
    [
        {"strictness": "easy"},
        {"weights": {"ddm": 1}},
        {"weights": WEIGHTS | {"ddm": 0.9}},
        {"weights": WEIGHTS | {"ddm": float("nan")}},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        template(**options)


_ROWS = st.tuples(
    st.floats(-0.005, 0.05),
    st.floats(-1e6, 1e6),
    st.floats(-50, 50),
    st.booleans(),
    st.floats(0, 1),
)


@given(st.lists(_ROWS, min_size=20, max_size=120))
def test_any_scribble_is_refused_or_named_as_bad(rows):
    steps, x, y, down, pressure = np.transpose(rows)
    try:
        scribble = Signature(t=steps.cumsum(), x=x, y=y, down=down, pressure=pressure)
        verdicts = template().verify(scribble), Template([scribble]).verify(OWNER.genuine(0))
    except InkError:
        return
    assert all(np.isfinite(verdict.score) and not verdict.accepted for verdict in verdicts)
