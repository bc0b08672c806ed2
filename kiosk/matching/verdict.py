"""The answer to one comparison."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Strictness = Literal["strict", "balanced", "lenient"]


@dataclass(frozen=True)
class Verdict:
    """Higher scores are more like the owner. A score exactly on the threshold is accepted."""

    score: float
    threshold: float
    matchers: Mapping[str, float]
    reasons: tuple[str, ...] = ()

    @property
    def accepted(self) -> bool:
        return self.score >= self.threshold
