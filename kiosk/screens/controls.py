"""Turns the pen, the mouse and the keyboard into presses, typing and ink."""

import math
from collections import deque

from drivers.events import Connected, Disconnected, Event, PenEvent
from kiosk.screens import buttons, reach
from kiosk.screens.buttons import Role
from kiosk.screens.controller import Controller
from kiosk.screens.drawing.widgets import Key, State, Widget
from kiosk.screens.geometry import Point, Viewport
from kiosk.screens.pointer import Pointer, Sample
from kiosk.screens.scene import Scene
from kiosk.screens.window import Command, Mouse

# A palm on a touch screen, or the click that a desktop makes of the pen's own tap, presses nothing.
PEN_HOLDS_POINTER_SECONDS = 0.5
_JITTER = 6  # units; a pen left lying on the tablet is not somebody there
_TYPED_AHEAD_SECONDS = 1.0


class Controls:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._pens = controller.around.pens
        self._clock = controller.around.clock
        self._pointer = Pointer()
        self._view = controller.view
        self._scene: Scene | None = None
        self._focus: Key | None = None
        self._cursor: Point | None = None
        self._rest: Point = (0, 0)
        self._pen_moved = -math.inf
        self._typed: deque[tuple[float, Command | str]] = deque(maxlen=512)

    @property
    def scene(self) -> Scene:
        if self._scene is None:
            self._scene = Scene(self._controller.page(), self._controller.frame())
            if self._view is not self._controller.view:
                self._view, self._focus = self._controller.view, None
                self._pointer.forget()
        return self._scene

    def refresh(self) -> None:
        """The page may have changed."""
        self._scene = None

    def widgets(self) -> list[Widget]:
        scene = self.scene
        return scene.widgets(
            {self._focus: State.FOCUSED, **self._pointer.states(scene)}, self._cursor
        )

    def pen(self, event: Event, viewport: Viewport) -> None:
        pad, device = self.scene.pad, self._pens.device
        if isinstance(event, Connected | Disconnected):
            self._pens.note(event)
            self._pointer, self._cursor = Pointer(), None
            if pad is not None:
                pad.clear()  # half a signature is worth nothing, and costs no try
            self.refresh()
        elif not isinstance(event, PenEvent):
            if pad is not None:
                pad.lose_samples()
        elif device is not None:
            at, blind = reach.pointer_point(event, device, viewport), not device.is_display
            self._cursor = at if blind and event.in_range else None
            if self._notice_movement(at, event.contact) or event.contact:
                self._pen_moved = self._clock()
            self._point(at, event.contact, (event, reach.ink_point(event, device, viewport)), blind)
            if not event.in_range:
                self._pointer.at = None

    def mouse(self, mouse: Mouse, viewport: Viewport) -> None:
        if self._pens.mouse_signs:
            for event in self._pens.mouse_as_pen(mouse.at, mouse.pressed):
                self.pen(event, viewport)
        elif self._clock() - self._pen_moved > PEN_HOLDS_POINTER_SECONDS:
            self._notice_movement(mouse.at, mouse.pressed)
            self._point(mouse.at, mouse.pressed)

    def key(self, key: Command | str) -> None:
        self._controller.stir()
        self._typed.append((self._clock(), key))
        self.catch_up()

    def catch_up(self) -> None:
        """Take what was typed while the counter was briefly at work."""
        while self._typed and not self._controller.waiting:
            at, key = self._typed.popleft()
            if self._clock() - at <= _TYPED_AHEAD_SECONDS:
                self._obey(key)
                self.refresh()

    def _obey(self, key: Command | str) -> None:
        scene, controller = self.scene, self._controller
        match key:
            case str():
                self._focus = None
                controller.move(controller.view.write(key))
            case Command.BACKSPACE:
                controller.move(controller.view.backspace())
            case Command.NEXT_KEY | Command.PREVIOUS_KEY:
                self._focus = scene.key_after(self._focus, 1 if key is Command.NEXT_KEY else -1)
            case Command.ENTER:
                focused = next((each for each in scene.keys if each == self._focus), None)
                self._press(focused or scene.key_for(Role.MAIN))
            case Command.ESCAPE:
                self._press(scene.key_for(Role.LEAVE) or scene.key_for(buttons.CLOSE))

    def _notice_movement(self, at: Point, down: bool) -> bool:
        moved = down != self._pointer.down or math.dist(at, self._rest) > _JITTER
        if moved:
            self._rest = at
            self._controller.stir()
        return moved

    def _point(
        self, at: Point, down: bool, sample: Sample | None = None, blind: bool = False
    ) -> None:
        changed, waiting = down != self._pointer.down, self._controller.waiting
        key = self._pointer.move(self.scene, at, down, None if waiting else sample, blind)
        if waiting:
            self._pointer.let_go()
        elif changed:
            self._focus = None
            self._press(key)
            self.refresh()

    def _press(self, key: Key | None) -> None:
        if key is not None and key.action is not None:
            self._controller.move(key.action())
