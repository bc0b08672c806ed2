import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.evaluation.rates import equal_error_among, equal_error_rate, error_curve, interval

tied_scores = st.lists(st.integers(-5, 5).map(float), min_size=1, max_size=40)


def roc(genuine, forged):
    """The shares accepted as the threshold falls, counted one threshold at a time."""
    thresholds = sorted({*genuine, *forged, np.inf}, reverse=True)
    return [np.greater_equal.outer(side, thresholds).mean(axis=0) for side in (forged, genuine)]


@given(tied_scores, tied_scores)
def test_the_curve_agrees_with_counting(genuine, forged):
    false_positives, true_positives = roc(genuine, forged)
    accepted, refused = error_curve(genuine=genuine, forged=forged)
    assert accepted[::-1] == pytest.approx(false_positives)
    assert refused[::-1] == pytest.approx(1 - true_positives)


@pytest.mark.parametrize("decimals", [0, 1, 8])
def test_the_equal_error_rate_is_where_the_counted_curve_crosses(decimals):
    random = np.random.default_rng(decimals)
    genuine, forged = (random.normal(mean, 1, n).round(decimals) for mean, n in ((2, 300), (0, 70)))
    rates = np.linspace(0, 1, 100_001)
    expected = rates[np.argmax(rates + np.interp(rates, *roc(genuine, forged)) >= 1)]
    assert equal_error_rate(genuine=genuine, forged=forged) == pytest.approx(expected, abs=2e-5)


@pytest.mark.parametrize(
    ("genuine", "forged", "rate"),
    [([2, 3], [0, 1], 0), ([0, 1], [2, 3], 1), ([1, 1], [1], 0.5), ([-np.inf, 2, 3, 4], [0], 0.25)],
)
def test_equal_error_rates_that_can_be_seen_by_eye(genuine, forged, rate):
    assert equal_error_rate(genuine=genuine, forged=forged) == rate


@given(st.lists(st.integers(0, 3), min_size=1, max_size=6))
def test_a_writer_drawn_twice_counts_twice(sample):
    random = np.random.default_rng(0)
    genuine = [random.normal(1, 1, n).round(1) for n in (5, 9, 2, 7)]
    forged = [random.normal(0, 1, n).round(1) for n in (8, 3, 6, 0)]
    found = equal_error_among(genuine=genuine, forged=forged)(np.array(sample))
    own, others = (np.concatenate([side[i] for i in sample]) for side in (genuine, forged))
    expected = equal_error_rate(genuine=own, forged=others) if len(others) else np.nan
    assert found == pytest.approx(expected, nan_ok=True)


def test_no_scores_give_no_rate():
    with pytest.raises(ValueError, match="both"):
        equal_error_rate(genuine=[1.0], forged=[])


def test_the_interval_of_a_mean_is_two_standard_errors_each_way():
    values = np.random.default_rng(1).normal(size=200)
    reach = 1.96 * values.std() / np.sqrt(200)
    found = interval(lambda writers: values[writers].mean(), 200)
    assert found == pytest.approx((values.mean() - reach, values.mean() + reach), abs=reach / 5)
