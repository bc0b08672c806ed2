"""From the matchers' measures to their scores, the weighted sum, and the thresholds on it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from importlib.resources import files
from math import isfinite
from typing import get_args

import numpy as np

from kiosk.matching.verdict import Strictness

# Raise this when a measure changes, so that a calibration fitted to the old one is refused.
VERSION = 2
# The order of the scores in the means and covariances, whatever the order of a file's keys.
_ORDER = ("log_gabor", "euler", "ddm")
_NOT_A_CALIBRATION = "not a calibration from `kiosk calibrate`"


def weighted_sum(scores: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum([weights[matcher] * score for matcher, score in scores.items()])


@dataclass(frozen=True)
class Fit:
    """A calibration for one set of channels: with pressure, or without."""

    coefficients: Mapping[str, Mapping[str, float]]
    """For each matcher, the factor of each of its measures."""
    counts: list[int]
    """The numbers of enrolled references for which the next three fields have an entry."""
    forged_means: list[list[float]]
    forged_covariances: list[list[list[float]]]
    """These two describe the three matchers' scores for skilled forgeries."""
    margins: Mapping[Strictness, list[float]]
    """How many standard deviations above the forgeries' mean score the threshold lies."""

    def scores(self, measures: Mapping[str, float]) -> dict[str, float]:
        return {
            matcher: sum([factor * measures[name] for name, factor in factors.items()])
            for matcher, factors in self.coefficients.items()
        }

    def thresholds(self, enrolled: int, weights: Mapping[str, float]) -> dict[Strictness, float]:
        """Each lies its margin above the forgeries' mean, so it suits any weights."""
        shares = tuple([weights[matcher] for matcher in _ORDER])
        if (enrolled, shares) not in self._known:
            means = np.dot(self.forged_means, shares)
            deviations = np.sqrt(np.dot(self.forged_covariances, shares) @ shares)
            self._known[enrolled, shares] = {
                strictness: float(np.interp(enrolled, self.counts, means + deviations * margins))
                for strictness, margins in self.margins.items()
            }
        return self._known[enrolled, shares].copy()

    @cached_property
    def _known(self) -> dict[tuple[int, tuple[float, ...]], dict[Strictness, float]]:
        return {}


@dataclass(frozen=True)
class Calibration:
    with_pressure: Fit
    without_pressure: Fit
    writers: tuple[str, ...]
    """A checksum of each writer it was fitted on, by which an evaluation recognises them."""

    def fit(self, with_pressure: bool) -> Fit:
        return self.with_pressure if with_pressure else self.without_pressure

    def to_json(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self)}, indent=1) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> "Calibration":
        """Raise ValueError unless the text is a whole calibration for today's matchers."""
        calibration = _parsed(text)
        if not (_is_whole(calibration.with_pressure) and _is_whole(calibration.without_pressure)):
            raise ValueError(_NOT_A_CALIBRATION)
        return calibration


@cache
def shipped() -> Calibration:
    return _parsed((files("kiosk.matching.pen") / "calibration.json").read_bytes())


def _parsed(text: str | bytes) -> Calibration:
    try:
        fields = json.loads(text)
        fits, writers = (fields["with_pressure"], fields["without_pressure"]), fields["writers"]
        if fields.get("version") == VERSION:
            return Calibration(Fit(**fits[0]), Fit(**fits[1]), tuple(writers))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError(_NOT_A_CALIBRATION) from None
    raise ValueError("fitted to another version of the matchers: run `kiosk calibrate` again")


def _is_whole(fit: Fit) -> bool:
    """Whether the fit has the shipped one's measures, and gives a finite threshold every time."""
    expected = shipped().with_pressure.coefficients
    try:
        with np.errstate(invalid="ignore"):
            each = [fit.thresholds(count, dict.fromkeys(expected, 1.0)) for count in fit.counts]
        numbers = [thresholds[level] for thresholds in each for level in get_args(Strictness)]
        numbers += [factor for own in fit.coefficients.values() for factor in own.values()]
        return (
            bool(each)
            and fit.coefficients.keys() == expected.keys()
            and fit.counts == sorted(fit.counts)
            and all(map(isfinite, numbers))
            and all(fit.coefficients[name].keys() == expected[name].keys() for name in expected)
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        return False
