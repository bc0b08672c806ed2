"""One job for each writer, on every core."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from kiosk.processes import process_pool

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
    with process_pool(cores) as pool:
        return collect(pool.map(work, jobs))
