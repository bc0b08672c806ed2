"""The running kiosk: each step takes the input, lets the controller act, and draws."""

import threading
import time

from kiosk.screens.controller import Controller
from kiosk.screens.input.controls import Controls
from kiosk.screens.input.pad import Strokes
from kiosk.screens.pages import PenTestPage
from kiosk.screens.window import Command, Window

# The pen and the counter wake the loop, but the mouse and the keyboard have to be polled.
_BUSY_LOOK_SECONDS = 0.004
_IDLE_LOOK_SECONDS = 0.05
_BUSY_FOR_SECONDS = 2.0
_REFRESH_SECONDS = 0.5


class Kiosk:
    """A `public` kiosk, once it has a tablet, fills the screen and lets only an admin close it."""

    def __init__(self, window: Window, controller: Controller, *, public: bool) -> None:
        self.window = window
        self.controller = controller
        self.controls = Controls(controller)
        self.woken = threading.Event()
        self._public = public
        self._pens = controller.context.pens
        self._inking: Strokes | None = None
        self._last_input = self._last_drawn = 0.0

    @property
    def guarded(self) -> bool:
        return self._public and self._pens.tablet_expected

    def run(self) -> None:
        while self.controller.running:
            self.step()
            self.rest()

    def step(self) -> None:
        self.woken.clear()
        self.controller.context.pixels_a_unit = self.window.viewport.scale
        now = time.monotonic()
        if had_input := self._take_input():
            self._last_input = now
        self._pens.log_faults()
        if self.controller.tick() or now - self._last_drawn > _REFRESH_SECONDS:
            self.controls.refresh()
            self.controls.catch_up()
        elif not had_input:
            return
        if isinstance(self.controls.scene.page, PenTestPage):
            self.controls.refresh()
        self._last_drawn = now
        self._set_inking()
        wanted = self.controller.context.settings.screen.fullscreen
        self.window.set_fullscreen(
            self.guarded if wanted == "auto" else self._public and wanted == "always"
        )
        self.window.show(self.controls.widgets())

    def rest(self) -> None:
        """Sleep until there may be something to do."""
        mouse_may_sign = self._pens.mouse_signs and self._inking is not None
        busy = (
            mouse_may_sign
            or self.controller.view.loading
            or time.monotonic() - self._last_input < _BUSY_FOR_SECONDS
        )
        self.woken.wait(_BUSY_LOOK_SECONDS if busy else _IDLE_LOOK_SECONDS)

    def close(self) -> None:
        self._pens.close()
        self.controller.close()

    def _take_input(self) -> bool:
        events = self._pens.poll()
        for event in events:
            self.controls.pen(event, self.window.viewport)
        inputs = self.window.inputs()
        for item in inputs:
            if isinstance(item, list):
                self.controls.mouse(item, self.window.viewport)
            elif item is not Command.CLOSE_WINDOW:
                self.controls.key(item)
            elif not self.guarded:
                self.controller.running = False
        return bool(events or inputs)

    def _set_inking(self) -> None:
        """Keep a pad's own screen in step with the monitor: wiped with it, and inking with it."""
        pad = None if self.controller.waiting else self.controls.scene.pad
        strokes = None if pad is None else pad.strokes
        if strokes is not self._inking:
            self._inking = strokes
            self._pens.set_inking(strokes is not None)
