"""The verdict of a person's pen references on a query, and whether to learn from it."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import isfinite

from kiosk.ink.errors import InkError
from kiosk.ink.signature import Signature
from kiosk.matching.pen.calibration import Calibration, weighted_sum
from kiosk.matching.pen.compiled import load_kernels, scribble
from kiosk.matching.pen.preprocess.time_functions import SHAPE
from kiosk.matching.pen.reasons import reasons
from kiosk.matching.pen.references import Comparison, References, is_copy
from kiosk.matching.pen.writer_model import WriterModel
from kiosk.matching.verdict import Strictness, Verdict

# One forgery among the references lets in most others of that person. So a signature is learnt
# only if it clears both the strict threshold and the one in use, by these margins.
ABOVE_STRICT, ABOVE_OWN = 0.4, 1.0
# An owner's later signatures stay under this shape cost, and other people's lie above it.
UNRELATED_SHAPE = 0.37


class PenModel:
    def __init__(
        self,
        enrolled: Sequence[Signature],
        learned: Sequence[Signature],
        strictness: Strictness,
        weights: Mapping[str, float],
        calibration: Calibration,
    ) -> None:
        warm_up()
        self.writer = WriterModel(enrolled, learned)
        self._strictness, self._weights, self._calibration = strictness, weights, calibration

    def verify(self, signature: Signature) -> Verdict:
        return self.verdict(*self.writer.compare(signature))

    def verdict(self, references: References, comparison: Comparison) -> Verdict:
        fit = self._calibration.fit(references.with_pressure)
        scores = fit.scores(comparison.measures)
        score = weighted_sum(scores, self._weights)
        if not isfinite(score):
            raise InkError("this ink cannot be measured")
        thresholds = fit.thresholds(references.enrolled, self._weights)
        threshold = thresholds[self._strictness]
        why = reasons(references, comparison) if score < threshold else ()
        return Verdict(score, threshold, scores, why, thresholds=thresholds)

    def may_learn(self, signature: Signature, confirmed: bool) -> bool:
        """Never a copy, nor ink that lacks a channel of the references."""
        references, comparison = self.writer.compare(signature)
        if references is not self.writer.references or is_copy(comparison.alignments):
            return False
        if confirmed:
            return min(it.cost_of(SHAPE) for it in comparison.alignments) < UNRELATED_SHAPE
        verdict = self.verdict(references, comparison)
        strict = verdict.thresholds["strict"]
        return verdict.score >= max(strict + ABOVE_STRICT, verdict.threshold + ABOVE_OWN)

    def odd_one_out(self) -> int | None:
        return self.writer.odd


@cache
def warm_up() -> None:
    """Load the kernels, or compile them."""
    load_kernels(lambda: WriterModel([scribble(20), scribble(30)]).compare(scribble(20)))
