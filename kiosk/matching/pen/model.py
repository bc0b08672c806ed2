"""What a person's pen references say about a query."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from kiosk.ink.signature import Floats, Signature
from kiosk.matching.pen.alignment import align
from kiosk.matching.pen.curve import Curve, prepare, time_functions
from kiosk.matching.verdict import Strictness, Verdict

THRESHOLDS = {"strict": 3.0, "balanced": 2.3, "lenient": 1.8}


class PenModel:
    def __init__(
        self, references: Sequence[Signature], strictness: Strictness, weights: Mapping[str, float]
    ) -> None:
        self.curves = [prepare(reference) for reference in references]
        self._threshold, self._weights = THRESHOLDS[strictness], weights
        self.has_pressure = all(curve.pressure is not None for curve in self.curves)
        self._between = np.zeros((len(references), len(references), 3))
        for i, j in combinations(range(len(references)), 2):
            self._between[i, j] = self._between[j, i] = self._distances(
                self.curves[i], self.curves[j]
            )

    def _distances(self, reference: Curve, query: Curve) -> Floats:
        pressure = self.has_pressure and query.pressure is not None
        ours, theirs = time_functions(reference, pressure), time_functions(query, pressure)
        cost, met = align(ours, theirs)
        hamming = np.mean((ours[met, 2:4] > 0) != (theirs[:, 2:4] > 0))
        turns = [np.diff(table[:, 2:4] > 0, axis=0).sum() + 1 for table in (ours, theirs)]
        return np.array([hamming + 0.05, abs(np.log(turns[0] / turns[1])) + 0.2, cost + 0.05])

    def verify(self, signature: Signature) -> Verdict:
        query = prepare(signature)
        distances = np.array([self._distances(curve, query) for curve in self.curves])
        count = len(self.curves)
        spread = self._between.sum((0, 1)) / (count * (count - 1))
        typical = np.array([0.13, 0.3, 0.45])
        excess = np.log((distances.min(0) + distances.mean(0)) / 2 / spread**0.6 / typical**0.4)
        scores = np.array([3, 1, 16]) * (0.33 - excess)
        matchers = dict(zip(("log_gabor", "euler", "ddm"), scores.tolist(), strict=True))
        score = sum(self._weights[name] * value for name, value in matchers.items())
        reasons = () if score >= self._threshold else ("the shape and rhythm differ",)
        return Verdict(score, self._threshold, matchers, reasons)

    def odd_one_out(self) -> int | None:
        costs = self._between[:, :, 2]
        odd = int(costs.sum(0).argmax())
        others = np.delete(np.delete(costs, odd, 0), odd, 1)
        apart = len(costs) > 2 and np.delete(costs[odd], odd).min() > 1.8 * others.max()
        return odd if apart else None
