"""What a person's paper references say about a scan."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from kiosk.ink.errors import TooLittleInk
from kiosk.ink.scan import Scan, stroke_width
from kiosk.matching.scans.patches import distance, patches
from kiosk.matching.verdict import Strictness, Verdict

THRESHOLDS = {"strict": 3.0, "balanced": 1.5, "lenient": 0.0}
_NEAREST = 3


class ScanModel:
    def __init__(self, references: Sequence[Scan], strictness: Strictness) -> None:
        self._references = [patches(reference) for reference in references]
        self._threshold = THRESHOLDS[strictness]
        self._between = np.zeros((len(references), len(references)))
        for (i, one), (j, other) in combinations(enumerate(self._references), 2):
            self._between[i, j] = self._between[j, i] = distance(one, other)
        self._usual = np.sort(self._between)[:, 1 : _NEAREST + 1].mean()

    def verify(self, scan: Scan) -> Verdict:
        distances = sorted(distance(reference, patches(scan)) for reference in self._references)
        score = float(70 * (0.085 - np.mean(distances[:_NEAREST]) + 0.75 * self._usual))
        reasons = () if score >= self._threshold else ("the strokes are shaped differently",)
        return Verdict(score, self._threshold, {"strokes": score}, reasons)

    def odd_one_out(self) -> int | None:
        odd = int(self._between.sum(0).argmax())
        others = np.delete(np.delete(self._between, odd, 0), odd, 1)
        nearest = np.delete(self._between[odd], odd).min()
        return odd if len(others) > 1 and nearest > 1.3 * others.max() else None


def check_scan(scan: Scan) -> None:
    """Raise TooLittleInk if there is not enough to judge."""
    if max(scan.ink.shape) < max(24, 5 * stroke_width(scan.ink)):
        raise TooLittleInk("too little ink to be a signature")
