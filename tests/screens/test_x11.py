"""`kiosk` as its own process in a real window, worked by a real pointer and keyboard."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing

import pygame
import pytest
from PIL import ImageGrab

from kiosk.counter.counter import Counter
from kiosk.counter.storage.records import Readiness
from kiosk.screens import buttons
from kiosk.screens.drawing.widgets import Label
from kiosk.screens.simulation.scenarios import ADMIN, PIN
from kiosk.settings import Settings
from templates_store.opening import open_store
from templates_store.paths import StorePaths
from tests.pace import HANG_SECONDS, ROOT, wait_until
from tests.screens.rig import PERSON, SIGNER, draw_with_mouse, mouse_moves, running_kiosk

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

CONFIG = """
device.driver = "simulator"
counter.references = 3
"""
# The machine's pace must not matter, so the mouse's clock counts its reports, and the screen's
# clock stands still.
KIOSK = """
import sys
from itertools import count
from types import SimpleNamespace
from drivers.simulator import MouseDigitizer
from kiosk.cli import window
from kiosk.cli.app import main
from tests import pace

feed, reports = MouseDigitizer.feed, count()
MouseDigitizer.feed = lambda mouse, _, *report: feed(mouse, next(reports) / 60, *report)
window.time = SimpleNamespace(perf_counter=lambda: 0.0)
pace.lift_screen_limits()
with pace.store_time(pace.SharedClock(sys.argv[1])):
    main([])
"""
TELLERS_WINDOW = """
import pygame, time
pygame.display.set_mode((40, 20))
print(pygame.display.get_wm_info()["window"], flush=True)
time.sleep(600)
"""


class Desktop:
    """Each deed is done to a twin in memory too, which tells what the window must come to show."""

    def __init__(self, processes, twin):
        self._processes, self.twin = processes, twin
        self._environment = os.environ | {"SDL_VIDEODRIVER": "x11", "SDL_VIDEO_WINDOW_POS": "0,0"}
        # -r: a key does not repeat, however long the machine takes to release it.
        options = "-displayfd 1 -screen 0 800x480x24 -noreset -r"
        server = self.start("Xvfb", *options.split())
        self._environment["DISPLAY"] = f":{int(server.stdout.readline())}"

    def start(self, *command):
        process = subprocess.Popen(command, cwd=ROOT, env=self._environment, stdout=subprocess.PIPE)
        self._processes.enter_context(process)
        self._processes.callback(process.terminate)
        return process

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.check_output(
            command, env=self._environment, text=True, timeout=HANG_SECONDS
        )

    def press(self, button):
        key = self.twin.kiosk.controls.scene.key_for(button)
        self.xdotool("mousemove", *self._pixel(key.box.centre), "click", 1)
        self.twin.press(button)
        self.wait_for_the_title()

    def enter(self, text):
        self.xdotool("type", text)
        self.xdotool("key", "Return")
        self.twin.enter(text)
        self.wait_for_the_title()

    def sign(self, signature):
        clicks = {pygame.MOUSEBUTTONDOWN: ["mousedown", 1], pygame.MOUSEBUTTONUP: ["mouseup", 1]}
        script = []
        for _, point, kind in mouse_moves(signature):
            script += ["mousemove", *self._pixel(point), *clicks.get(kind, [])]
        self.xdotool(*script)
        draw_with_mouse(self.twin, signature)
        self.press(buttons.DONE)

    def wait_for_the_title(self):
        self.twin.catch_up()
        window, title = self.twin.kiosk.window, self.twin.page.title
        label = next(w for w in window.widgets if isinstance(w, Label) and w.text == title)
        rect = window.canvas.painter.rect(label.box)
        wanted = pygame.image.tobytes(window.canvas.painter.surface.subsurface(rect), "RGB")
        box, display = (*rect.topleft, *rect.bottomright), self._environment["DISPLAY"]
        wait_until(lambda: ImageGrab.grab(box, xdisplay=display).tobytes() == wanted, repr(title))

    def _pixel(self, point):
        return map(round, self.twin.kiosk.window.viewport.to_pixels(point))


def test_a_real_window_enrols_verifies_and_leaves_the_teller_the_keyboard(home, shared_clock):
    (home / "config.toml").write_text(CONFIG)
    with running_kiosk(None, empty=True, counter={"references": 3}) as twin, ExitStack() as stack:
        desktop = Desktop(stack, twin)
        kiosk = desktop.start(sys.executable, "-c", KIOSK, shared_clock.file)
        desktop.wait_for_the_title()
        window = int(desktop.xdotool("search", "--onlyvisible", "--pid", kiosk.pid))
        desktop.xdotool("windowfocus", "--sync", window)
        desktop.press(buttons.SET_UP)
        for text in (ADMIN, PIN, PIN):
            desktop.enter(text)
        desktop.press(buttons.LATER)
        desktop.press(buttons.ENROL)
        desktop.enter(PERSON)
        desktop.enter("Demo signer")
        desktop.press(buttons.AGREE)
        for number in (1, 2, 3):
            desktop.sign(SIGNER.genuine(number))
        desktop.press(buttons.CLOSE)
        desktop.press(buttons.SIGN_OUT)
        desktop.enter(PERSON)
        desktop.sign(SIGNER.genuine(9))
        assert twin.page.title == "Signature accepted"

        teller = int(desktop.start(sys.executable, "-c", TELLERS_WINDOW).stdout.readline())
        desktop.xdotool("windowfocus", "--sync", teller)
        store = stack.enter_context(
            closing(Counter(open_store(StorePaths(home, home)), Settings()))
        )
        for counter in (store, twin.counter):
            counter.requests.ask(counter.name, PERSON, "Withdraw 500.00", by="teller")
        desktop.wait_for_the_title()
        assert int(desktop.xdotool("getwindowfocus", "-f")) == teller

        kiosk.terminate()
        assert kiosk.wait(HANG_SECONDS) == 0
        assert store.presence.counters() == {store.name: Readiness.DEAD}
        assert [one.accepted for one in store.people.tries(PERSON)] == [True]
