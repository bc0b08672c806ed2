"""The pygame window: its pixels, and its input in plain terms."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import pygame

from kiosk.screens.drawing import theme
from kiosk.screens.drawing.canvas import Canvas
from kiosk.screens.drawing.painter import icon_image
from kiosk.screens.drawing.widgets import Widget
from kiosk.screens.geometry import Point, Viewport
from kiosk.screens.icons import Icon
from kiosk.screens.texts import _

WINDOWED_SIZE = (1200, 700)

_SDL_HINTS = {
    # The teller works on another monitor: stay up without the focus, and act on the first touch.
    "SDL_VIDEO_MINIMIZE_ON_FOCUS_LOSS": "0",
    "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1",
    "SDL_ALLOW_ALT_TAB_WHILE_GRABBED": "0",
    # SDL would turn a signal into a request to close, which a guarded kiosk ignores.
    "SDL_NO_SIGNAL_HANDLERS": "1",
    "SDL_WINDOWS_DPI_AWARENESS": "permonitorv2",
}
_WITHOUT_A_SCREEN = ("dummy", "offscreen")


class Command(Enum):
    ENTER = auto()
    ESCAPE = auto()
    BACKSPACE = auto()
    NEXT_KEY = auto()
    PREVIOUS_KEY = auto()
    CLOSE_WINDOW = auto()


@dataclass(frozen=True)
class Mouse:
    """The mouse or a finger, on the stage."""

    at: Point
    pressed: bool


Input = Mouse | Command | str

_COMMANDS = {
    pygame.K_RETURN: Command.ENTER,
    pygame.K_KP_ENTER: Command.ENTER,
    pygame.K_ESCAPE: Command.ESCAPE,
    pygame.K_BACKSPACE: Command.BACKSPACE,
    pygame.K_TAB: Command.NEXT_KEY,
    pygame.K_RIGHT: Command.NEXT_KEY,
    pygame.K_DOWN: Command.NEXT_KEY,
    pygame.K_LEFT: Command.PREVIOUS_KEY,
    pygame.K_UP: Command.PREVIOUS_KEY,
}


class Window:
    """One at a time. A `headless` window draws into memory, and needs no display."""

    def __init__(
        self, size: tuple[int, int] | None = None, monitor: int = 0, *, headless: bool = False
    ) -> None:
        for hint, value in _SDL_HINTS.items():
            os.environ.setdefault(hint, value)
        if headless:
            os.environ["SDL_VIDEODRIVER"] = "dummy"
        elif "SDL_VIDEODRIVER" not in os.environ:
            os.environ.setdefault("XDG_RUNTIME_DIR", os.devnull)  # or Wayland prints an error
        pygame.display.init()
        if pygame.display.get_driver() == "x11":
            # Otherwise each patch of ink is sent as a whole frame through OpenGL.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        desktops = pygame.display.get_desktop_sizes()
        if monitor >= len(desktops):
            raise ValueError(f"screen.monitor is {monitor}, but the last is {len(desktops) - 1}")
        self._monitor = monitor
        self._desktop = desktops[monitor]
        self._size = size or pygame.Rect((0, 0), WINDOWED_SIZE).clip((0, 0), self._desktop).size
        self._pressed = False
        self._handle_listener: Callable[[int], object] = lambda _: None
        self.widgets: Sequence[Widget] = ()
        pygame.display.set_caption(_("Signature kiosk"))
        pygame.display.set_icon(icon_image(Icon.PEN, theme.ACCENT, 64))
        self._open(fullscreen=False)

    @property
    def visible(self) -> bool:
        return pygame.display.get_driver() not in _WITHOUT_A_SCREEN

    @property
    def viewport(self) -> Viewport:
        return self.canvas.painter.viewport

    def report_handle(self, listener: Callable[[int], object]) -> None:
        """Tell the system's number for this window, now and whenever the window is made anew."""
        self._handle_listener = listener
        listener(int(pygame.display.get_wm_info().get("window", 0)))

    def set_fullscreen(self, fullscreen: bool) -> None:
        if fullscreen != self.fullscreen:
            self._open(fullscreen)

    def show(self, widgets: Sequence[Widget]) -> None:
        self.widgets = widgets
        if patches := self.canvas.show(widgets):
            pygame.display.update(patches)

    def inputs(self) -> Iterator[Input]:
        for event in pygame.event.get():
            match event.type:
                case pygame.QUIT:
                    yield Command.CLOSE_WINDOW
                case pygame.TEXTINPUT:
                    yield event.text
                case pygame.KEYDOWN if event.key == pygame.K_TAB and event.mod & pygame.KMOD_SHIFT:
                    yield Command.PREVIOUS_KEY
                case pygame.KEYDOWN if event.key in _COMMANDS:
                    yield _COMMANDS[event.key]
                case pygame.MOUSEBUTTONDOWN | pygame.MOUSEBUTTONUP if event.button == 1:
                    self._pressed = event.type == pygame.MOUSEBUTTONDOWN
                    yield Mouse(self.viewport.to_stage(event.pos), self._pressed)
                case pygame.MOUSEMOTION:
                    yield Mouse(self.viewport.to_stage(event.pos), self._pressed)
                case pygame.WINDOWSIZECHANGED | pygame.WINDOWEXPOSED:
                    self._start_afresh()

    def close(self) -> None:
        pygame.display.quit()

    def _open(self, fullscreen: bool) -> None:
        self.fullscreen = fullscreen
        size, flags = (
            (self._desktop, pygame.FULLSCREEN) if fullscreen else (self._size, pygame.RESIZABLE)
        )
        pygame.display.set_mode(size, flags, display=self._monitor)
        with warnings.catch_warnings():
            # Only `display` can send part of a frame, and only `Window` can hold the keyboard.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._window = pygame.Window.from_display_module()
        # Keeps Alt+Tab from the desktop, and only while this window has the focus anyway.
        self._window.grab_keyboard = fullscreen
        self.report_handle(self._handle_listener)
        self._start_afresh()

    def _start_afresh(self) -> None:
        surface = pygame.display.get_surface()
        assert surface is not None
        self.canvas = Canvas(surface)
        self.show(self.widgets)
