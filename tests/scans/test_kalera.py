import json

import numpy as np
import pytest

from kiosk.matching.published.gsc import equal_mass, gsc_bits
from kiosk.matching.published.kalera import Bayes, nearest_writer, similarities
from kiosk.matching.published.kalera_drawing import drawn, levelled, strokes_of
from tests.matching.inks import OWNER


def test_the_grid_cuts_the_ink_into_equal_parts():
    assert equal_mass(np.array([1, 1, 1, 1, 4, 0, 2, 2, 4]), 4).tolist() == [0] * 4 + [
        1,
        2,
        2,
        2,
        3,
    ]


def test_a_ring_has_holes_and_upright_bars_have_none():
    radius = np.hypot(*np.ogrid[-40:41, -40:41])
    ring = gsc_bits(np.abs(radius - 37) < 3).reshape(32, 32)
    bars = gsc_bits(np.tile(np.arange(160) % 10 < 3, (200, 1))).reshape(32, 32)
    assert ring[:, -1].any() and not bars[:, -1].any()
    left_and_right = [0, 6]
    assert np.flatnonzero(bars[12, :12]).tolist() == left_and_right


def test_the_similarity_is_the_papers_equation_8():
    x, y = np.random.default_rng(0).random((2, 1024)) < [[0.4], [0.6]]
    s00, s01, s10, s11 = (float(np.sum((x == i) & (y == j))) for i in (0, 1) for j in (0, 1))
    below = np.sqrt((s10 + s11) * (s01 + s00) * (s11 + s01) * (s00 + s10))
    assert similarities(x[None], y[None]).item() == pytest.approx((s11 * s00 - s10 * s01) / below)


def test_the_bayes_decision_changes_midway_between_the_means():
    bayes = Bayes.fit(same=np.array([0.7, 0.9]), different=np.array([0.3, 0.5]))
    assert bayes.log_ratio(np.array([0.5, 0.6, 0.7])) == pytest.approx([-4, 0, 4])


def test_one_very_near_neighbour_outvotes_two_far_ones():
    writers = ["near", "far", "far"]
    assert nearest_writer(np.array([0.9, 0.5, 0.5]), writers, 3) == "near"
    assert nearest_writer(np.array([0.55, 0.5, 0.5]), writers, 3) == "far"


def test_levelling_undoes_a_turn():
    strokes = strokes_of(OWNER.genuine(0))
    level, turned = (
        gsc_bits(drawn(levelled([stroke * np.exp(1j * angle) for stroke in strokes])).ink)
        for angle in (0, 0.5)
    )
    assert np.mean(level == turned) > 0.95


@pytest.mark.long
def test_the_paper_reproduces_on_cedar(cli, shared):
    cedar = shared / "corpora" / "cedar"
    finished = cli("evaluate", cedar, "--method", "published", "--cores", 1, "--json")
    figures = json.loads(finished.out)
    assert figures["equal_error"] == pytest.approx(0.219, abs=0.02)
    assert min(figures["identified"].values()) >= 0.9318
