"""Worker processes that never outlive their parent."""

import os
import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context, parent_process
from multiprocessing.context import SpawnContext
from multiprocessing.process import BaseProcess


def process_pool(
    workers: int | None, set_up: Callable[[], object] | None = None
) -> ProcessPoolExecutor:
    """None stands for one worker a core. `set_up` is pickled, and each worker runs it first."""
    return ProcessPoolExecutor(workers, _spawning(), _start, (set_up,))


def start_process(work: Callable[..., object], *arguments: object) -> BaseProcess:
    process = _spawning().Process(target=_start, args=[partial(work, *arguments)])
    process.start()
    return process


def _spawning() -> SpawnContext:
    # The workers inherit this. Without it, each would start a thread for every core.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    return get_context("spawn")


def _start(set_up: Callable[[], object] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C then ends it without a traceback.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if set_up:
        set_up()


def _end_with_parent() -> None:
    """The workers of a parent that was killed would otherwise wait for ever."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
