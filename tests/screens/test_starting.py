"""Opening the kiosk, and what it shows until it can serve."""

import threading
from contextlib import closing, contextmanager

import pygame
import pytest

from kiosk.counter.counter import Counter, throwaway_counter
from kiosk.screens import worker
from kiosk.screens.controller import Controller
from kiosk.screens.input.pens import Pens
from kiosk.screens.loop import Kiosk
from kiosk.screens.simulation.robot import Clock, Robot
from kiosk.screens.simulation.scenarios import ADMIN, PIN
from kiosk.screens.views.home import FirstRun, OutOfService, Starting, Welcome
from kiosk.screens.views.view import ViewContext
from kiosk.screens.window import Window
from kiosk.settings import Settings
from templates_store.errors import Unavailable
from templates_store.opening import open_store
from templates_store.paths import StorePaths
from tests.pace import HANG_SECONDS
from tests.screens.rig import PERSON, SIGNER, follow

SIMULATOR = '[device]\ndriver = "simulator"\n'


@contextmanager
def starting(open_counter):
    controller = Controller(
        ViewContext(Settings(), Pens(None), float), worker.CounterWorker(open_counter)
    )
    with (
        closing(Window(headless=True)) as window,
        closing(Kiosk(window, controller, public=True)) as kiosk,
    ):
        controller.worker.start(kiosk.woken.set)
        yield Robot(kiosk, None, Clock())


def reach(robot, view):
    robot.until(lambda: isinstance(robot.view, view))


def test_set_up_goes_on_during_compilation_but_no_customer_is_let_in():
    compiled = threading.Event()
    with throwaway_counter(Settings()) as counter:
        counter.warm_up = compiled.wait
        with starting(lambda: counter) as robot:
            reach(robot, FirstRun)
            counter.admins.add_first(ADMIN, PIN)
            robot.catch_up()
            follow(robot, (Starting,))
            compiled.set()
            reach(robot, Welcome)


def test_a_database_that_is_away_at_the_start_is_waited_for():
    back = threading.Event()

    def open_counter():
        if not back.is_set():
            raise Unavailable("no connection")
        return counter

    with throwaway_counter(Settings()) as counter, starting(open_counter) as robot:
        reach(robot, OutOfService)
        back.set()
        reach(robot, FirstRun)


def test_a_store_that_hangs_does_not_freeze_the_screen(robot, monkeypatch):
    released, returned = threading.Event(), threading.Event()

    def hang(*_):
        released.wait(HANG_SECONDS)
        returned.set()

    def time_passes_and_the_screen_gives_up():
        robot.clock.skipped += 0.01
        return not robot.kiosk.controller.waiting

    robot.enter(PERSON)
    monkeypatch.setattr(robot.view._visit, "sign", hang)
    robot.sign(SIGNER.genuine(9))
    monkeypatch.setattr("kiosk.screens.controller.LONGEST_JOB_SECONDS", 0.05)
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN, mod=0))
    robot.until(time_passes_and_the_screen_gives_up)
    assert (robot.page.title, returned.is_set()) == ("Please see staff", False)
    released.set()


def test_the_pen_test_opens_by_itself_without_a_store(cli, home, monkeypatch):
    titles = []

    def look_and_leave(kiosk):
        titles.append(kiosk.controls.scene.page.title)
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE, mod=0))

    monkeypatch.setattr(Kiosk, "rest", look_and_leave)
    (home / "config.toml").write_text(SIMULATOR)
    assert cli("devices", "--test").status == 0
    assert titles[0] == "Test the pen"
    assert [file.name for file in home.iterdir()] == ["config.toml"]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("[screen]\nmonitor = 7", "screen.monitor is 7"), ("", "master.key")],
    ids=["monitor", "key"],
)
def test_a_kiosk_that_cannot_start_says_why(cli, home, setting, cause):
    with closing(Counter(open_store(StorePaths(home, home)), Settings())) as counter:
        counter.maintenance.key_file.unlink()
    (home / "config.toml").write_text(SIMULATOR + setting)
    finished = cli()
    assert finished.status == 2
    [line] = finished.err.splitlines()
    assert cause in line
