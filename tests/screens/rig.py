"""A running kiosk for tests: the real screens, matchers and store, drawn into memory."""

from contextlib import closing, contextmanager

from drivers.events import DeviceInfo, DeviceKind
from drivers.simulator import PlaybackDigitizer
from kiosk.counter.counter import throwaway_counter
from kiosk.screens.simulation.errands import ADMIN, PIN
from kiosk.screens.simulation.robot import Clock, simulated_kiosk
from kiosk.screens.window import Window
from kiosk.settings import Settings
from kiosk.synthetic import Signer

SIGNER = Signer(1)
PERSON, NAME = "1001", "Demo signer"
TABLET = DeviceInfo("Test tablet", DeviceKind.TABLET, 96, 56, has_pressure=True, has_tilt=True)
PLAYED_TABLET = object()


def enrol(counter, person_id=PERSON, name=NAME, signer=SIGNER, device=TABLET):
    """Straight into the store, for a test that starts after the enrolment."""
    enrolment = counter.begin_enrolment(person_id, name, by=ADMIN)
    for number in range(1, 9):
        if not enrolment.complete:
            enrolment.add(signer.genuine(number), device)
    return enrolment.save(consent=True)


@contextmanager
def running_kiosk(tablet=PLAYED_TABLET, *, size=(800, 480), empty=False, public=False, **settings):
    """Gives a Robot, with its Counter as `.counter`. Unless `empty`, the store has an admin.

    `tablet` is any Digitizer, or None for the mouse alone. `settings` are config.toml's sections.
    """
    clock = Clock()
    tablet = PlaybackDigitizer(TABLET) if tablet is PLAYED_TABLET else tablet
    with (
        throwaway_counter(Settings.model_validate(settings), clock.wall) as counter,
        closing(Window(size, headless=True)) as window,
    ):
        if not empty:
            counter.admins.add_first(ADMIN, PIN)
        with simulated_kiosk(counter, window, tablet, clock, public=public) as robot:
            robot.counter = counter
            yield robot
