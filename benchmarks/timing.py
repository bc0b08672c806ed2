"""What a benchmark reports, and the stopwatches that they share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Timing:
    interface: str  # screen, CLI, library or HTTP
    what: str
    value: float
    unit: str = "ms"
    at_most: float | None = None
    at_least: float | None = None

    @property
    def missed(self) -> bool:
        return (self.at_most is not None and self.value > self.at_most) or (
            self.at_least is not None and self.value < self.at_least
        )

    def row(self) -> str:
        """For a Markdown table."""
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        bounds = (("≤", self.at_most), ("≥", self.at_least))
        target = " ".join(f"{sign} {bound:,g}" for sign, bound in bounds if bound is not None)
        target += ", **missed**" * self.missed
        return f"| {self.interface} | {self.what} | {value} {self.unit} | {target} |"


def milliseconds(action: Callable[[], object], repeats: int = 20) -> list[float]:
    """How long each of several calls took."""
    taken = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        taken.append((time.perf_counter() - start) * 1000)
    return taken


def median(samples: Sequence[float]) -> float:
    return float(np.median(samples))


def p99(samples: Sequence[float]) -> float:
    return float(np.percentile(samples, 99))


def command(home: Path, *arguments: object) -> None:
    """Run `kiosk` as a whole process. A refusal is a result; an error is not."""
    finished = subprocess.run(
        [sys.executable, "-m", "kiosk", *map(str, arguments)],
        env=os.environ | {"KIOSK_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if finished.returncode not in (0, 1):
        raise RuntimeError(finished.stderr)
