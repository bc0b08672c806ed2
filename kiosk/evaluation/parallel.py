"""One job for each writer, on every core."""

import os
import signal
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], title: str, cores: int | None = None
) -> list[Result]:
    """The results in order, with a progress bar if standard error is a terminal."""

    def collect(results: Iterable[Result]) -> list[Result]:
        console = Console(stderr=True)
        hidden = not console.is_terminal
        return list(
            track(results, title, len(jobs), console=console, transient=True, disable=hidden)
        )

    if cores == 1 or len(jobs) < 2:
        return collect(map(work, jobs))
    # The workers inherit this. Without it, each would start a thread for every core.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    end_quietly_on_ctrl_c = signal.signal, (signal.SIGINT, signal.SIG_DFL)
    with ProcessPoolExecutor(cores, get_context("spawn"), *end_quietly_on_ctrl_c) as pool:
        return collect(pool.map(work, jobs))
