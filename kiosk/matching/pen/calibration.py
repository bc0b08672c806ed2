"""From measures to log-likelihood ratios, and the thresholds on their weighted sum."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from kiosk.matching.verdict import Strictness


@dataclass(frozen=True)
class Fit:
    """A calibration holds only for the channels that it was fitted to."""

    coefficients: Mapping[str, Mapping[str, float]]
    """For each matcher, by measure."""
    counts: list[int]
    thresholds: Mapping[Strictness, list[float]]
    """For each of `counts` enrolled references."""

    def matchers(self, measures: Mapping[str, float]) -> dict[str, float]:
        return {
            matcher: sum([factor * measures[name] for name, factor in factors.items()])
            for matcher, factors in self.coefficients.items()
        }

    def threshold(self, strictness: Strictness, enrolled: int) -> float:
        return float(np.interp(enrolled, self.counts, self.thresholds[strictness]))


@dataclass(frozen=True)
class Calibration:
    with_pressure: Fit
    without_pressure: Fit
    writers: tuple[str, ...]
    """A checksum for each writer it was fitted on, so that nobody is tested on them unawares."""

    def fit(self, with_pressure: bool) -> Fit:
        return self.with_pressure if with_pressure else self.without_pressure

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"

    @classmethod
    def from_json(cls, text: str) -> "Calibration":
        fields = json.loads(text)
        fits = Fit(**fields["with_pressure"]), Fit(**fields["without_pressure"])
        return cls(*fits, tuple(fields["writers"]))


@cache
def shipped() -> Calibration:
    file = files("kiosk.matching.pen") / "calibration.json"
    return Calibration.from_json(file.read_text(encoding="utf-8"))
