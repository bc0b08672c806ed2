"""What a person's pen references say about a query."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import get_args

from kiosk.ink.errors import InkError
from kiosk.ink.signature import Signature
from kiosk.matching.pen import quality
from kiosk.matching.pen.calibration import Calibration
from kiosk.matching.pen.curve import Curve, prepare
from kiosk.matching.pen.reasons import reasons
from kiosk.matching.pen.references import References
from kiosk.matching.verdict import Strictness, Verdict

# A signature is learnt from only if it clears the strict threshold by this much.
LEARNING_MARGIN = 0.5


class Hand:
    """One person's curves. A query is compared on the channels that it shares with them all."""

    def __init__(self, enrolled: Sequence[Signature], learned: Sequence[Signature] = ()) -> None:
        self._curves = list(map(prepare, enrolled)), list(map(prepare, learned))
        pressure = all(curve.has_pressure for curves in self._curves for curve in curves)
        self.references = References(*self._curves, pressure)
        self._plain: References | None = None

    def facing(self, signature: Signature) -> tuple[References, Curve]:
        curve = prepare(signature)
        if curve.has_pressure or not self.references.with_pressure:
            return self.references, curve
        self._plain = self._plain or References(*self._curves, False)
        return self._plain, curve


class PenModel:
    def __init__(
        self,
        enrolled: Sequence[Signature],
        learned: Sequence[Signature],
        strictness: Strictness,
        weights: Mapping[str, float],
        calibration: Calibration,
    ) -> None:
        self.hand = Hand(enrolled, learned)
        self._strictness, self._weights, self._calibration = strictness, weights, calibration

    @property
    def thresholds(self) -> dict[Strictness, float]:
        references = self.hand.references
        return {level: self._threshold(references, level) for level in get_args(Strictness)}

    def verify(self, signature: Signature) -> Verdict:
        references, curve = self.hand.facing(signature)
        comparison = references.compare(curve)
        matchers = self._calibration.fit(references.with_pressure).matchers(comparison.measures)
        score = sum(self._weights[name] * value for name, value in matchers.items())
        if not isfinite(score):
            raise InkError("this ink cannot be measured")
        threshold = self._threshold(references, self._strictness)
        why = reasons(references, comparison) if score < threshold else ()
        return Verdict(score, threshold, matchers, why)

    def may_learn(self, signature: Signature) -> bool:
        references = self.hand.facing(signature)[0]
        if references is not self.hand.references:
            return False
        bar = self._threshold(references, "strict") + LEARNING_MARGIN
        return self.verify(signature).score >= bar

    def odd_one_out(self) -> int | None:
        return quality.odd_one_out(self.hand.references)

    def _threshold(self, references: References, strictness: Strictness) -> float:
        fit = self._calibration.fit(references.with_pressure)
        return fit.threshold(strictness, references.enrolled, references.learned)
