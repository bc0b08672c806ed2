"""Which signatures are the references, which are the queries, and what is done to them first."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from kiosk.evaluation import distortions
from kiosk.ink.signature import Signature

DRAWS = 10

Change = Callable[[Signature], Signature]
Forger = Callable[[Signature, Signature], Signature]
Lesson = Literal["genuine", "forged"]


@dataclass(frozen=True)
class Protocol:
    """The references are the first genuine signatures, or are drawn at random `DRAWS` times.

    The queries are the other genuine signatures, the skilled forgeries and, with `strangers`,
    other people's signatures.
    """

    references: int
    random: bool = False
    strangers: bool = False
    condition: str = ""
    device: Change | None = None
    """Changes the references and the queries alike."""
    queries: Change | None = None
    forger: Forger | None = None
    lessons: tuple[Lesson, ...] | None = None
    """What is offered to `learn`, in order. Only the last third of the genuine queries is tried."""

    @property
    def name(self) -> str:
        return f"{'random' if self.random else 'first'}{self.references}"


def stress(base: Protocol) -> list[Protocol]:
    """The protocol as it is, then on other devices, with changed queries and harder forgers."""
    devices: dict[str, Change] = {
        "no pressure or tilt": distortions.without_pressure,
        "no hover": distortions.without_hover,
        "60 Hz": partial(distortions.resampled, rate=60),
        "400 Hz": partial(distortions.resampled, rate=400),
        "0.25 mm, 32 pressures": distortions.quantised,
    }
    queries: dict[str, Change] = {
        "shifted": partial(distortions.moved, shift=40 + 25j),
        "turned 15° left": partial(distortions.moved, degrees=-15),
        "turned 15° right": partial(distortions.moved, degrees=15),
        "at 60 Hz": devices["60 Hz"],
        "at 400 Hz": devices["400 Hz"],
        "quantised": distortions.quantised,
        "smaller, softer": partial(distortions.on_other_tablet, scale=0.7, gamma=0.6),
        "larger, harder": partial(distortions.on_other_tablet, scale=1.4, gamma=1.6),
        "without hover": distortions.without_hover,
        "without pressure": distortions.without_pressure,
    }
    forgers: dict[str, Forger] = {"retimed": distortions.retimed, "tracing": distortions.traced}
    others = (n for n in (3, 4, 5, 7, 10) if n != base.references)
    return [
        replace(base, condition="as recorded"),
        *(replace(base, condition=f"{n} references", references=n) for n in others),
        *(replace(base, condition=name, device=it) for name, it in devices.items()),
        *(replace(base, condition=f"queries {name}", queries=it) for name, it in queries.items()),
        *(replace(base, condition=f"synthetic {name}", forger=it) for name, it in forgers.items()),
    ]


def learning(base: Protocol) -> list[Protocol]:
    """Later signatures before and after learning, and with forgeries offered to poison it."""
    courses: dict[str, tuple[Lesson, ...]] = {
        "before learning": (),
        "after learning": ("genuine",),
        "offered forgeries": ("forged",),
        "forgeries, then genuine": ("forged", "genuine"),
    }
    return [replace(base, condition=name, lessons=course) for name, course in courses.items()]
