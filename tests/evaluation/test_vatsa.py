from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from kiosk import InkError
from kiosk.matching.published import vatsa
from kiosk.synthetic import Signer, as_mouse

SIGNATURE = Signer(1).genuine(0)
CODES = vatsa.encode(SIGNATURE)


@pytest.mark.parametrize(
    ("numbers", "differences"),
    [
        ([49, 49, 51, 52], [0, 2, 1]),
        ([49, 49, 51, 53], [0, 2, 2]),
        ([56, 56, 59, 58], [0, 3, 1]),
        ([56, 56, 58, 58], [0, 2, 0]),
    ],
)
def test_the_euler_codes_of_figures_3_and_5(numbers, differences):
    assert vatsa.euler_code(numbers).tolist() == numbers + differences


@pytest.mark.parametrize(
    ("given", "ones"), [([56, 56, 59, 58], 7), ([56, 56, 61, 58], 7), ([56, 56, 62, 58], 4)]
)
def test_the_comparison_matrix_of_figure_5_and_the_edge_of_its_tolerance(given, ones):
    stored, given = (replace(CODES, euler=vatsa.euler_code(n)) for n in ([56, 56, 58, 58], given))
    assert vatsa.compare(stored, given).matchers["euler"] == ones / 7


@given(arrays(bool, (7, 9)))
def test_the_euler_number_is_pieces_less_holes(image):
    pieces = cv2.connectedComponents(image.astype(np.uint8), connectivity=8)[0] - 1
    holes = cv2.connectedComponents((~np.pad(image, 1)).astype(np.uint8), connectivity=4)[0] - 2
    assert vatsa.euler_number(image) == pieces - holes


def test_the_phase_code_of_a_wave_is_its_quadrant():
    phase = 2 * np.pi * np.arange(256) / vatsa.WAVELENGTH + 0.1
    real, imaginary = vatsa.phase_code(3 + np.cos(phase)[None])[:, 0]
    assert np.array_equal(real, np.cos(phase) > 0)
    assert np.array_equal(imaginary, np.sin(phase) > 0)


def test_a_shifted_code_still_matches():
    shifted = replace(CODES, log_gabor=np.roll(CODES.log_gabor, 5, axis=-1))
    assert vatsa.compare(CODES, shifted).matchers["log_gabor"] == 1


def test_online_data_and_the_weighted_sum():
    stored = replace(CODES, pressure=np.array([100, 200, 300]), breaks_and_seconds=(3, 4.0))
    given = replace(CODES, pressure=np.array([115, 216, 300, 9]), breaks_and_seconds=(4, 5.1))
    verdict = vatsa.compare(stored, given)
    assert verdict.matchers["ddm"] == 3 / 6
    assert verdict.score == pytest.approx(0.35 + 0.20 + 0.45 / 2)
    assert (verdict.threshold, verdict.accepted) == (0.819, False)


def test_the_best_reference_decides():
    template = vatsa.VatsaTemplate([Signer(2).genuine(0), SIGNATURE])
    assert template.verify(SIGNATURE).score == pytest.approx(1)


def test_ink_without_pressure_is_refused():
    with pytest.raises(InkError, match="pressure"):
        vatsa.VatsaTemplate([SIGNATURE]).verify(as_mouse(SIGNATURE))
