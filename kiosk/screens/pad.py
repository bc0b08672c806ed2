"""The pad that is signed on: the raw samples, and the trail that is drawn of them."""

from typing import NamedTuple

from drivers.events import PenEvent, SamplesLost
from kiosk.ink.capture import Capture
from kiosk.ink.signature import MAX_POINTS
from kiosk.screens.geometry import Point


class Dab(NamedTuple):
    """One point of ink on the stage."""

    x: float
    y: float
    pressure: float | None


class Trail:
    """Dabs in the order written. None ends a stroke."""

    def __init__(self) -> None:
        self.dabs: list[Dab | None] = []

    @property
    def writing(self) -> bool:
        return bool(self.dabs) and self.dabs[-1] is not None


class Pad:
    def __init__(self) -> None:
        self.latest: PenEvent | None = None
        self.clear()

    def clear(self) -> None:
        self.capture = Capture()
        self.trail = Trail()

    def add(self, event: PenEvent, at: Point) -> None:
        self.latest = event
        self.capture.add(event)
        if not event.contact:
            self._end_stroke()
        elif len(self.trail.dabs) < MAX_POINTS:
            self.trail.dabs.append(Dab(*at, event.pressure))

    def lose_samples(self) -> None:
        self.capture.add(SamplesLost())
        self._end_stroke()

    def _end_stroke(self) -> None:
        if self.trail.writing:
            self.trail.dabs.append(None)
