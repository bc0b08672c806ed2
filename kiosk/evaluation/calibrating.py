"""Fitting the pen matchers' coefficients and thresholds to a corpus."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np

from kiosk.evaluation.corpora import Writer
from kiosk.evaluation.distortions import without_pressure
from kiosk.evaluation.logistic import logistic
from kiosk.ink.errors import InkError, TooLittleInk
from kiosk.ink.kinds import Ink
from kiosk.ink.signature import Floats, Signature
from kiosk.matching.pen.calibration import Calibration, Fit, shipped
from kiosk.matching.pen.hand import Hand
from kiosk.matching.template import WEIGHTS, check_query
from kiosk.matching.verdict import Strictness

MEASURES = {
    "log_gabor": (
        "picture_phase",
        "movement_phase",
        "pressure_phase",
        "own_moments",
        "lost_detail",
    ),
    "euler": ("topology", "own_topology"),
    "ddm": ("warping", "excess", "own_moments", "lost_detail", "hesitation"),
}
COMMON = ("fewness", "constant")
COLUMNS = tuple(dict.fromkeys(sum(MEASURES.values(), ()) + COMMON))

# Forgeries let through. The ceilings of 1, 3 and 6% must also hold for writers not yet met, and
# the strict one needs most room, since the fewest forgeries decide it.
AIMS: dict[Strictness, float] = {"strict": 0.004, "balanced": 0.0165, "lenient": 0.033}
COUNTS = (1, 2, 3, 5, 10, 15)
FEWEST_FITTED = 3
FOLDS = 10
MIN_WRITERS = 5


@dataclass(frozen=True)
class Batch:
    """The measures of one writer's queries against one choice of references."""

    with_pressure: bool
    count: int
    genuine: Floats
    forged: Floats


@dataclass(frozen=True)
class Examples:
    mark: str
    batches: list[Batch] = field(default_factory=list)


def examples(writer: Writer) -> Examples:
    """Empty for a writer without forgeries."""
    if writer.kind != "pen":
        raise InkError("calibration is for pen data, and these are scans")
    found = Examples(writer.mark)
    genuine, forged = _usable(writer.genuine), _usable(writer.forged)
    devices = [(genuine, forged)] if forged else []
    if forged and all(ink.has_pressure for ink in genuine + forged):
        devices.append((list(map(without_pressure, genuine)), list(map(without_pressure, forged))))
    for own, copies in devices:
        for chosen in _choices(len(own), writer.id):
            hand = Hand([own[place] for place in chosen])
            others = [ink for place, ink in enumerate(own) if place not in chosen]
            measured = _measured(hand, others), _measured(hand, copies)
            references = hand.references
            found.batches.append(Batch(references.with_pressure, len(chosen), *measured))
    return found


def calibrate(writers: Sequence[Examples]) -> Calibration:
    """A corpus without pressure leaves the shipped fit for ink that has it."""
    useful = [it for it in writers if any(batch.count >= FEWEST_FITTED for batch in it.batches)]
    if len(useful) < MIN_WRITERS:
        raise InkError(
            f"calibrating takes at least {MIN_WRITERS} writers who have forgeries and more than "
            f"{FEWEST_FITTED} genuine signatures, and here there are {len(useful)}"
        )
    batches = [batch for writer in useful for batch in writer.batches]
    pressed = [batch for batch in batches if batch.with_pressure]
    return Calibration(
        with_pressure=_fit(pressed) if pressed else shipped().with_pressure,
        without_pressure=_fit([batch for batch in batches if not batch.with_pressure]),
        writers=tuple(writer.mark for writer in useful),
    )


def held_out(writers: Sequence[Examples]) -> list[Calibration]:
    """For each writer, coefficients and thresholds fitted on the other folds."""
    folds = [
        calibrate([writer for place, writer in enumerate(writers) if place % FOLDS != fold])
        for fold in range(min(FOLDS, len(writers)))
    ]
    return [folds[place % FOLDS] for place in range(len(writers))]


def _usable(inks: Sequence[Ink]) -> list[Signature]:
    usable = []
    for ink in inks:
        with suppress(TooLittleInk):
            check_query(ink)
            usable += [ink] if isinstance(ink, Signature) else []
    return usable


def _choices(total: int, seed: str) -> Iterator[list[int]]:
    """References in a row, as one sitting gives them, and drawn from all, as time gives them."""
    random, half = np.random.default_rng(list(seed.encode(errors="replace"))), total // 2
    for count in (count for count in COUNTS if count < total):
        starts = {0, half - count, half, total - count}
        for start in sorted(start for start in starts if 0 <= start <= total - count):
            yield list(range(start, start + count))
        for _ in range(2):
            yield sorted(random.permutation(total)[:count].tolist())


def _measured(hand: Hand, queries: list[Signature]) -> Floats:
    comparisons = (references.compare(curve) for references, curve in map(hand.facing, queries))
    return np.array([itemgetter(*COLUMNS)(it.measures) for it in comparisons])


def _fit(batches: list[Batch]) -> Fit:
    fitted = [batch for batch in batches if batch.count >= FEWEST_FITTED]
    genuine = np.concatenate([batch.genuine for batch in fitted])
    forged = np.concatenate([batch.forged for batch in fitted])
    coefficients, fused = {}, np.zeros(len(COLUMNS))
    for matcher, measures in MEASURES.items():
        columns = [COLUMNS.index(name) for name in measures + COMMON]
        factors = logistic(genuine[:, columns[:-1]], forged[:, columns[:-1]]).round(3)
        coefficients[matcher] = dict(zip(measures + COMMON, factors.tolist(), strict=True))
        fused[columns] += WEIGHTS[matcher] * factors
    counts = sorted({batch.count for batch in batches})
    scores = [np.concatenate([b.forged @ fused for b in batches if b.count == n]) for n in counts]
    thresholds = {
        level: [round(float(np.quantile(each, 1 - aim)), 3) for each in scores]
        for level, aim in AIMS.items()
    }
    return Fit(coefficients, counts, thresholds)
