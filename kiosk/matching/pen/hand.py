"""One person's signatures, at the time scale and on the channels that suit them."""

from collections.abc import Sequence

from kiosk.ink.signature import Signature
from kiosk.matching.pen.curve import STEP, Curve, prepare
from kiosk.matching.pen.quality import odd_one_out
from kiosk.matching.pen.references import References, middle
from kiosk.matching.pen.spectrum import noisiness

# A mouse or a finger is slow and jagged. At a pen's time scale only its noise would be compared.
COARSER_STEPS = (0.014, 0.02, 0.028, 0.04)
NOISY, CLEAN = 0.4, 0.18


class Hand:
    """The references choose the time scale, so that no query can ask for a more lenient one."""

    def __init__(self, enrolled: Sequence[Signature], learned: Sequence[Signature] = ()) -> None:
        self.step, curves = STEP, [prepare(signature) for signature in enrolled]
        if noisiness(curves[place := middle(curves)]) > NOISY:
            self.step = _clean_step(enrolled[place])
            curves = [prepare(signature, self.step) for signature in enrolled]
        self._curves = curves, [prepare(signature, self.step) for signature in learned]
        pressure = all(curve.has_pressure for curves in self._curves for curve in curves)
        self.references = References(*self._curves, pressure)
        self.odd = odd_one_out(self.references)
        if self.odd is not None:  # it would widen every tolerance, and let forgers in
            self.references = References(*self._curves, pressure, self.odd)
        self._plain: References | None = None

    def facing(self, signature: Signature) -> tuple[References, Curve]:
        """The references on the channels that they share with this query, and its curve."""
        curve = prepare(signature, self.step)
        if curve.has_pressure or not self.references.with_pressure:
            return self.references, curve
        self._plain = self._plain or References(*self._curves, False, self.odd)
        return self._plain, curve


def _clean_step(signature: Signature) -> float:
    clean = (step for step in COARSER_STEPS if noisiness(prepare(signature, step)) < CLEAN)
    return next(clean, COARSER_STEPS[-1])
