"""A stand-in for the person at the kiosk. It uses only the pen, mouse and keyboard.

with simulated_kiosk(counter, Window(headless=True), playback_pen(), Clock()) as robot:
    robot.enter("1001")
    robot.sign(signature)
    robot.press(buttons.DONE)
    print(robot.page.title)
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np
import pygame

from drivers.digitizer import Digitizer
from drivers.events import DeviceInfo, DeviceKind, PenEvent
from drivers.simulator import PlaybackDigitizer
from kiosk.counter.counter import Counter
from kiosk.ink.capture import to_events
from kiosk.ink.signature import Signature
from kiosk.screens import buttons
from kiosk.screens.buttons import Button
from kiosk.screens.controller import Controller
from kiosk.screens.geometry import STAGE, Box, Point
from kiosk.screens.input import coordinates
from kiosk.screens.input.controls import PEN_HOLDS_POINTER_SECONDS
from kiosk.screens.input.pens import Pens
from kiosk.screens.loop import Kiosk
from kiosk.screens.pages import Page
from kiosk.screens.views.view import View, ViewContext
from kiosk.screens.window import Window
from kiosk.screens.worker import CounterWorker

_SIGNING_SPACE = Box(100, 200, 760, 220)
_SMALLEST_PAD_MM = 72.0
_PATIENCE_SECONDS = 300.0  # The first run has to compile the matchers.


class Stuck(Exception):
    """The screen does not offer what the robot was told to do."""


class Clock:
    """Time moves only when told to, so that a slow machine times nothing out."""

    def __init__(self) -> None:
        self.skipped = 0.0
        self._began = time.time()

    def wall(self) -> float:
        return self._began + self.skipped

    def steady(self) -> float:
        return self.skipped


def playback_pen(signatures: Sequence[Signature] = ()) -> PlaybackDigitizer:
    """A simulated pad that is large enough for each of these signatures at its real size."""
    width = _SMALLEST_PAD_MM
    for ink in signatures:
        across, down = np.ptp(ink.x[ink.down]), np.ptp(ink.y[ink.down])
        mm_a_unit = max(across / _SIGNING_SPACE.width, down / _SIGNING_SPACE.height)
        width = max(width, float(mm_a_unit) * STAGE.width)
    height = width * STAGE.height / STAGE.width
    return PlaybackDigitizer(DeviceInfo("Playback", DeviceKind.PLAYBACK, width, height, True, True))


@contextmanager
def simulated_kiosk(
    counter: Counter,
    window: Window,
    tablet: Digitizer | None,
    clock: Clock,
    *,
    public: bool = False,
) -> Iterator["Robot"]:
    """The real screens, started and at their first page."""
    context = ViewContext(counter.settings, Pens(tablet), clock.steady)
    worker = CounterWorker(lambda: counter, clock=lambda: 0.0)  # A slow machine is no fault.
    kiosk = Kiosk(window, Controller(context, worker), public=public)
    with closing(kiosk):
        context.pens.start(kiosk.woken.set)
        kiosk.controller.worker.start(kiosk.woken.set)
        robot = Robot(kiosk, tablet if isinstance(tablet, PlaybackDigitizer) else None, clock)
        robot.until(lambda: context.status.warm or context.status.away)
        robot.catch_up()
        yield robot


class Robot:
    """Presses with the playback pen, or with the mouse if it has none."""

    def __init__(self, kiosk: Kiosk, pen: PlaybackDigitizer | None, clock: Clock) -> None:
        self.kiosk = kiosk
        self.pen = pen
        self.clock = clock
        self.watched = False  # A watched robot moves at a person's pace.

    @property
    def view(self) -> View:
        return self.kiosk.controller.view

    @property
    def page(self) -> Page:
        return self.kiosk.controls.scene.page

    def press(self, button: Button) -> None:
        key = self.kiosk.controls.scene.key_for(button)
        if key is None or key.action is None:
            raise Stuck(f"{button.name or button.icon} cannot be pressed on {self.page.title!r}")
        if self.pen is None:
            self.click(key.box.centre)
        else:
            x, y = self.on_tablet(self.pen.device, key.box.centre)
            moments = [(0.0, False), (0.25, True), (0.35, False)]
            self._play(
                self.pen, [PenEvent(t, x, y, down, pressure=down / 2) for t, down in moments]
            )
        self.pause(0.3)

    def click(self, at: Point) -> None:
        self.clock.skipped += 2 * PEN_HOLDS_POINTER_SECONDS
        self.mouse(pygame.MOUSEBUTTONDOWN, at)
        self.mouse(pygame.MOUSEBUTTONUP, at)

    def mouse(self, kind: int, at: Point) -> None:
        """Send one of pygame's mouse events, at the nearest whole pixel."""
        pixel = tuple(map(round, self.kiosk.window.viewport.to_pixels(at)))
        pygame.event.post(pygame.Event(kind, button=1, pos=pixel))
        self.settle()

    def type(self, text: str) -> None:
        for piece in text if self.watched else [text]:
            pygame.event.post(pygame.Event(pygame.TEXTINPUT, text=piece))
            self.settle()
            self.pause(0.07)

    def enter(self, text: str) -> None:
        self.type(text)
        self.press(buttons.NEXT)

    def sign(self, signature: Signature) -> None:
        events = self.strokes(signature)
        assert self.pen is not None
        self._play(self.pen, events)
        self.pause(0.4)

    def strokes(self, signature: Signature) -> list[PenEvent]:
        """The pen events that write this signature in the middle of the pad, at its real size."""
        if self.pen is None:
            raise Stuck("there is no playback pen to sign with")
        x, y = self.on_tablet(self.pen.device, _SIGNING_SPACE.centre)
        across, down = signature.x[signature.down], signature.y[signature.down]
        dx, dy = x - (across.min() + across.max()) / 2, y - (down.min() + down.max()) / 2
        events = [e._replace(x=e.x + float(dx), y=e.y + float(dy)) for e in to_events(signature)]
        return [*events, events[-1].lifted()._replace(in_range=False)]

    def wait(self, seconds: float) -> None:
        """Skip ahead in time."""
        self.clock.skipped += seconds
        self.catch_up()

    def catch_up(self) -> None:
        """Have the kiosk read the store and send its heartbeat now, and then redraw."""
        self.until(self.kiosk.controller.worker.look_now().done)
        self.kiosk.controls.refresh()
        self.settle()
        self.kiosk.window.show(self.kiosk.controls.widgets())

    def settle(self) -> None:
        controller, pen = self.kiosk.controller, self.pen
        self.until(lambda: not (controller.waiting or self.view.loading or (pen and pen.playing)))

    def pause(self, seconds: float) -> None:
        """Wait in real time, but only if somebody is watching."""
        if self.watched:
            end = time.monotonic() + seconds
            self.until(lambda: time.monotonic() >= end)

    def until(self, reached: Callable[[], object], seconds: float = _PATIENCE_SECONDS) -> None:
        """Run the kiosk until `reached` returns something true."""
        deadline = time.monotonic() + seconds
        while True:
            self.kiosk.step()
            if reached():
                return
            if not self.kiosk.controller.running:
                raise Stuck("the window was closed")
            if time.monotonic() > deadline:
                raise Stuck(f"nothing happened for {seconds:g} s on {self.page.title!r}")
            self.kiosk.rest()

    def on_tablet(self, device: DeviceInfo, point: Point) -> Point:
        """The place on the tablet that points at a place on the stage."""
        shares, viewport = np.linspace(0, 1, 11), self.kiosk.window.viewport
        xs, ys = shares * device.width, shares * device.height
        diagonal = [PenEvent(0, x, y, contact=False) for x, y in zip(xs, ys, strict=True)]
        reached = np.array(
            [coordinates.pointer_point(event, device, viewport) for event in diagonal]
        )
        x, y = np.interp(point[0], reached[:, 0], xs), np.interp(point[1], reached[:, 1], ys)
        return float(x), float(y)

    def _play(self, pen: PlaybackDigitizer, events: list[PenEvent]) -> None:
        pen.play(events, real_time=self.watched)
        self.settle()
