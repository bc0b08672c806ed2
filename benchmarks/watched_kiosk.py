"""`kiosk` with a stopwatch on its window: start|idle|visit TIME_OF_LAUNCH [OPTION...]

It imports nothing early that the kiosk would import late.
"""

import json
import signal
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from kiosk.cli.app import main
from kiosk.screens.drawing.widgets import Widget
from kiosk.screens.window import Window

_IDLE_SECONDS = 20
_first_shown: dict[str, float] = {}


def resident_megabytes() -> float:
    """On Linux."""
    return int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0]) * 1024 / 1e6


def _when_shown(*texts: str) -> float:
    while not (times := [_first_shown[text] for text in texts if text in _first_shown]):
        time.sleep(0.1)
    return min(times)


def _idle() -> dict[str, float]:
    time.sleep(2)
    before = time.process_time()
    time.sleep(_IDLE_SECONDS)
    share = (time.process_time() - before) / _IDLE_SECONDS
    return {"cpu": 100 * share, "memory": resident_megabytes()}


def _visit() -> dict[str, float]:
    import pygame

    def post(kind: int, **details: object) -> None:
        pygame.event.post(pygame.Event(kind, button=1, mod=0, **details))
        time.sleep(1 / 60)

    post(pygame.TEXTINPUT, text="1")
    post(pygame.KEYDOWN, key=pygame.K_RETURN)
    _when_shown("Please sign")
    moves = [pygame.MOUSEBUTTONDOWN, *[pygame.MOUSEMOTION] * 178, pygame.MOUSEBUTTONUP]
    for n, kind in enumerate(moves):
        post(kind, pos=(300 + 3 * n, 300 + 8 * abs(n % 24 - 12)))
    done = time.time()
    post(pygame.KEYDOWN, key=pygame.K_RETURN)
    return {"verdict": (_when_shown("Not accepted") - done) * 1000}


def _report(scene: str, launched: float) -> None:
    figures = {
        "first": _when_shown("Getting ready") - launched,
        "welcome": _when_shown("Welcome") - launched,
    }
    print(json.dumps(figures | {"start": dict, "idle": _idle, "visit": _visit}[scene]()))
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    show = Window.show

    def show_and_note(window: Window, widgets: Sequence[Widget]) -> None:
        show(window, widgets)
        for widget in widgets:
            _first_shown.setdefault(getattr(widget, "text", ""), time.time())

    Window.show = show_and_note
    threading.Thread(target=_report, args=[sys.argv[1], float(sys.argv[2])], daemon=True).start()
    main(sys.argv[3:])
