import os
import subprocess
import sys

import numpy as np
import pytest

from kiosk.ink.lowpass import lowpass
from kiosk.matching.pen import dtw, path_costs
from kiosk.matching.pen.matchers import euler
from kiosk.matching.pen.preprocess.resampling import resample
from kiosk.matching.pen.preprocess.time_functions import COLUMNS
from kiosk.matching.pen.preprocess.trace import trace_of
from tests.matching.inks import OWNER, changed


def test_the_low_pass_filter_takes_out_noise_without_delay():
    t = np.arange(300) / 100
    slow = np.sin(2 * np.pi * t)
    smooth = lowpass(slow + 0.3 * np.sin(2 * np.pi * 40 * t), 1.5)
    assert smooth[5:-5] == pytest.approx(slow[5:-5], abs=0.02)


def cheapest_of_all_paths(costs):
    totals = np.full(np.add(costs.shape, 1), np.inf)
    totals[0, 0] = 0
    for (i, j), cost in np.ndenumerate(costs):
        totals[i + 1, j + 1] = cost + min(totals[i, j], totals[i, j + 1], totals[i + 1, j])
    return totals[-1, -1]


@pytest.mark.parametrize("lengths", [(90, 90), (70, 130), (130, 71)])
def test_the_banded_alignment_finds_the_path_of_a_full_search(lengths):
    waves = np.arange(1, COLUMNS + 1)
    first, second = (
        np.sin(np.linspace(0, 1, length)[:, None] ** pace * waves).astype(np.float32)
        for length, pace in zip(lengths, (1, 1.4), strict=True)
    )
    outlines = dtw.outline(first), dtw.outline(second)
    path = dtw.exact_path(first, second, *outlines).astype(int)
    costs = np.abs(first[:, None] - second).sum(axis=2)
    assert path[[0, -1]].tolist() == [[0, 0], [lengths[0] - 1, lengths[1] - 1]]
    assert set(map(tuple, np.diff(path, axis=0).tolist())) <= {(0, 1), (1, 0), (1, 1)}
    assert costs[*path.T].sum() == pytest.approx(cheapest_of_all_paths(costs), rel=1e-3)


def test_the_alignment_compares_every_time_function():
    assert dtw.COLUMNS == COLUMNS


def test_the_typical_cost_is_the_geometric_mean_where_both_pens_are_down():
    rng = np.random.default_rng(0)
    first = (10 ** rng.uniform(-4, 4, (200, 1))).astype(np.float32)
    path, contact = np.repeat(np.arange(200, dtype=np.uint32)[:, None], 2, 1), rng.random(200) > 0.3
    contacts = np.ones(200, np.float32), contact.astype(np.float32)
    cost = path_costs.typical_cost(first, np.zeros_like(first), *contacts, path, 0, 1)
    assert cost == pytest.approx(np.exp(np.log(first[contact] + 0.02).mean()), rel=1e-5)


def test_the_euler_sweep_counts_the_arms_of_a_u_until_it_reaches_their_join():
    x = np.linspace(-1.5, 1.5, 60, dtype=np.float32)
    ink, table = np.array([x, x**2 - 1, x]), np.zeros((60, COLUMNS), np.float32)
    numbers = euler.code(ink, table, np.ones(60, np.float32)).reshape(2, euler.DIRECTIONS, -1)[0]
    pieces = (numbers / numbers[0, -1]).round()
    from_the_join, from_the_tips = pieces[2], pieces[6]
    assert set(from_the_join) == {0, 1}
    assert list(dict.fromkeys(from_the_tips)) == [0, 2, 1]


def test_stamps_that_jitter_and_repeat_give_the_same_curve():
    ink = OWNER.genuine(0)
    inside = np.convolve(ink.down, np.ones(3), "same") == 3
    coarse = changed(ink, t=np.where(inside, np.floor(ink.t * 64) / 64, ink.t))
    assert resample(trace_of(coarse)).rows == pytest.approx(resample(trace_of(ink)).rows, abs=1e-4)


def test_a_cache_cut_short_only_costs_a_compilation(tmp_path):
    program = (
        "from kiosk.matching.pen.compiled import load_kernels;"
        "from kiosk.matching.pen.dtw import outline, np;"
        "ones = np.ones((8, 2), np.float32);"
        "load_kernels(lambda: outline(ones));"
        "assert outline(ones).sum() == 16"
    )
    for suffix in ("nbc", "nbi", None):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        subprocess.run([sys.executable, "-c", program], env=environment, check=True)
        if suffix:
            [file] = tmp_path.rglob(f"*outline*.{suffix}")
            file.write_bytes(file.read_bytes()[:40])
