"""What a person's paper references say about a scan."""

from collections.abc import Sequence
from statistics import fmean

from kiosk.ink.errors import TooLittleInk
from kiosk.ink.scan import Scan, stroke_width
from kiosk.matching.scans.pairing import Pairing, distance, pair
from kiosk.matching.scans.patches import patches
from kiosk.matching.verdict import Strictness, Verdict

# Well above where the errors are equal, since forgers elsewhere are better than CEDAR's.
THRESHOLDS: dict[Strictness, float] = {"strict": 3.6, "balanced": 2.2, "lenient": 1.0}
_SCALE = 20
# Distances between one person's signatures: a copy, an ordinary pair, and the most believed.
_COPY, _ORDINARY, _LOOSEST = -1.3, -0.45, -0.2
# The references' own spread is believed only in part, and less if they are few.
_TRUST, _FEWNESS = 0.7, 0.32
_ODD = 0.6


class ScanModel:
    def __init__(self, references: Sequence[Scan], strictness: Strictness) -> None:
        self._threshold = THRESHOLDS[strictness]
        self._references: dict[int, Scan] = {}
        met: dict[int, list[Pairing]] = {}
        for place, scan in enumerate(references):
            pairings = self._pairings(scan)
            # A second copy of one scan would make the person look steadier than they are.
            if all(distance([pairing]) > _COPY for pairing in pairings):
                for other, reference in self._references.items():
                    met[other].append(pair(patches(scan), patches(reference)))
                self._references[place], met[place] = scan, pairings
        self._own = {place: distance(pairings) for place, pairings in met.items() if pairings}
        spread = min(fmean(list(self._own.values()) or [_ORDINARY]), _LOOSEST)
        self._allowance = _TRUST * spread - _FEWNESS / max(len(self._references), 2) ** 2

    def verify(self, scan: Scan) -> Verdict:
        score = _SCALE * (self._allowance - distance(self._pairings(scan)))
        reasons = () if score >= self._threshold else ("the shape differs",)
        return Verdict(score, self._threshold, {"strokes": score}, reasons)

    def odd_one_out(self) -> int | None:
        if len(self._own) < 3:
            return None
        *others, odd = sorted(self._own, key=self._own.__getitem__)
        return odd if self._own[odd] > fmean(map(self._own.__getitem__, others)) + _ODD else None

    def _pairings(self, scan: Scan) -> list[Pairing]:
        return [pair(patches(reference), patches(scan)) for reference in self._references.values()]


def check_scan(scan: Scan) -> None:
    """Raise TooLittleInk if there is not enough to judge."""
    if max(scan.ink.shape) < max(24, 5 * stroke_width(scan.ink)):
        raise TooLittleInk("too little ink to be a signature")
