"""Where a query departs from its nearest reference, for pictures."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.lowpass import lowpass
from kiosk.ink.signature import Floats, Signature
from kiosk.matching.pen.features import Features
from kiosk.matching.pen.matchers.ddm import Ddm
from kiosk.matching.pen.model import PenModel
from kiosk.matching.pen.path_costs import counterparts
from kiosk.matching.template import Template

# How far the colour of one stretch of ink may lie from that of the whole.
CONTRAST = 0.15


@dataclass(frozen=True, eq=False)
class Samples:
    """A signature at the samples that were compared, in its own units. Lifts are shortened."""

    t: Floats
    x: Floats
    y: Floats
    down: NDArray[np.bool_]
    speed: Floats
    pressure: Floats | None


@dataclass(frozen=True, eq=False)
class PenDepartures:
    reference: Samples
    """The reference that is most like the query."""
    query: Samples
    departure: Floats
    """For each point of `query`: from 0, as the owner's own signatures vary, to 1, far outside."""


def departures(template: Template, query: Signature, margin: float | None = None) -> PenDepartures:
    """The verdict sets the level of the whole, and DDM says which stretches lie above it.

    `margin` is a recorded score less its threshold, which an older matcher may have given.
    """
    model = cast(PenModel, template.model)
    references, comparison = model.writer.compare(query)
    nearest = int(np.argmin([alignment.local_cost for alignment in comparison.alignments]))
    alignment, features = comparison.alignments[nearest], comparison.query
    excesses = cast(Ddm, references.matchers["ddm"]).excesses(features, nearest, alignment)
    local = lowpass(np.log(excesses[counterparts(alignment.path, 0)].astype(float)), 3)
    local = (local - np.average(local, weights=features.contact + 1e-6)) / (local.std() + 0.1)
    if margin is None:
        verdict = model.verdict(references, comparison)
        margin = verdict.score - verdict.threshold
    departure = _level(margin) + CONTRAST * local
    usual = _samples(references.features[nearest])
    return PenDepartures(usual, _samples(features), departure.clip(0, 1))


def _level(margin: float) -> float:
    """The departure of the whole signature, from its score less its threshold.

    It jumps at the threshold, so that no refusal looks calm and no accept looks alarming.
    """
    return max(0.25 - 0.04 * margin, 0) if margin >= 0 else min(0.55 - 0.07 * margin, 0.95)


def _samples(features: Features) -> Samples:
    trace = features.curve.trace
    t = np.linspace(0, trace.t[-1], len(features.table))
    # This count of skipped rows is constant within a stroke, and so a fraction only in a lift.
    down = np.interp(t, trace.t, trace.rows - np.arange(len(trace.rows))) % 1 == 0
    x, y = (np.interp(t, trace.t, axis) for axis in (trace.x, trace.y))
    speed = lowpass(np.hypot(np.gradient(x, t), np.gradient(y, t)), 1)
    pressure = None if trace.pressure is None else np.interp(t, trace.t, trace.pressure) * down
    return Samples(t, x, y, down, speed, pressure)
