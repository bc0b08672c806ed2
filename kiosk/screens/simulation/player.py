"""Plays a script through the real screens, on a store that is thrown away afterwards."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

from kiosk.counter.counter import throwaway_counter
from kiosk.screens.simulation import errands
from kiosk.screens.simulation.robot import Clock, playback_pen, simulated_kiosk
from kiosk.screens.simulation.script import Enrol, Outcome, Step, Visit, Wait
from kiosk.screens.window import Window
from kiosk.settings import Settings


@dataclass(frozen=True)
class Played:
    line: int
    step: str
    id: str
    signature: str
    outcome: Outcome
    expected: Outcome


def play(
    steps: Sequence[Step], settings: Settings, window: Window
) -> Generator[Played, None, None]:
    """At a person's pace in a window that can be seen, and otherwise as fast as it goes."""
    inks = [step.signature for step in steps if isinstance(step, Visit)]
    inks += [ink for step in steps if isinstance(step, Enrol) for ink in step.signatures]
    clock = Clock()
    with throwaway_counter(settings, clock.wall) as counter:
        counter.admins.add_first(errands.ADMIN, errands.PIN)
        with simulated_kiosk(counter, window, playback_pen(inks), clock) as robot:
            robot.watched = window.visible
            for step in steps:
                match step:
                    case Enrol(line, person, signatures):
                        outcome = errands.enrol(robot, person, signatures)
                        yield Played(line, "enrol", person, "", outcome, Outcome.ENROLLED)
                    case Visit(line, person, source, signature, expected):
                        outcome = errands.visit(robot, person, signature)
                        yield Played(line, "visit", person, source, outcome, expected)
                    case Wait(seconds):
                        robot.wait(seconds)
