"""A throwaway branch for newcomers and for integrators' tests, whose customers behave by ID."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from threading import Event, Thread
from time import monotonic
from zlib import crc32

from drivers.events import DeviceInfo, DeviceKind
from kiosk.counter.counter import Counter, throwaway_counter
from kiosk.counter.errors import CounterError, NotFound, StoreError
from kiosk.counter.storage.records import MAIN_STYLE, Readiness, Role, VisitRecord
from kiosk.counter.visits.customer import Reply
from kiosk.counter.visits.presence import HEARTBEAT_SECONDS
from kiosk.formats.reading import read_bytes
from kiosk.formats.writing import encode
from kiosk.ink.errors import InkError
from kiosk.ink.kinds import Ink
from kiosk.settings import Settings
from kiosk.synthetic import Signer
from kiosk.teller.server import Server

TELLER, ADMIN = "Teller", "Admin"
_BY = "sandbox"
_CONSENT = "A simulated customer agreed to this in the sandbox."
_PAD = DeviceInfo("Sandbox pad", DeviceKind.TABLET, 160, 100, has_pressure=True)
_REQUEST_SECONDS = 10
_MOST_SIGNATURES_TO_ENROL = 30
_LOOK_SECONDS = 0.05

_log = logging.getLogger(__name__)


class Behaviour(Enum):
    SIGNS = auto()
    FORGES = auto()
    CANCELS = auto()
    NEVER_SIGNS = auto()


@dataclass(frozen=True)
class SandboxCustomer:
    name: str
    seed: int
    behaviour: Behaviour = Behaviour.SIGNS
    paper_only: bool = False
    second_style: str | None = None

    def signer(self, style: str) -> Signer:
        return Signer(self.seed if style == MAIN_STYLE else crc32(style.encode()))


# The first two have the seeds that `kiosk synth` gives their IDs, so its files verify as theirs.
CUSTOMERS = {
    "1001": SandboxCustomer("Genuine signer", 0),
    "1002": SandboxCustomer("Second genuine signer", 1),
    "2001": SandboxCustomer("Forger", 4, Behaviour.FORGES),
    "2002": SandboxCustomer("Customer who cancels", 5, Behaviour.CANCELS),
    "2003": SandboxCustomer("Customer who never signs", 6, Behaviour.NEVER_SIGNS),
    "3001": SandboxCustomer("Paper card holder", 7, paper_only=True),
    "5001": SandboxCustomer("Signer with two styles", 3, second_style="initials"),
}
_ANYBODY_ELSE = SandboxCustomer("", 8)


@dataclass(frozen=True)
class Sandbox:
    server: Server
    teller_token: str
    admin_token: str


@contextmanager
def open_sandbox(site: Settings, port: int) -> Iterator[Sandbox]:
    """Its counter is ready, and its port is open. Call `server.run` to answer there."""
    with throwaway_counter(_settings(site), test=True) as counter:
        server = Server(counter, "127.0.0.1", port)
        counter.warm_up()
        for person_id, customer in CUSTOMERS.items():
            _put_on_file(counter, person_id, customer)
        counter.presence.beat(Readiness.READY)
        kiosk = SimulatedKiosk(counter)
        kiosk.start()
        try:
            yield Sandbox(
                server,
                teller_token=counter.tokens.create(TELLER, Role.TELLER, by=_BY),
                admin_token=counter.tokens.create(ADMIN, Role.ADMIN, by=_BY),
            )
        finally:
            kiosk.stop()


def _settings(site: Settings) -> Settings:
    """Only [teller] and [branch] are the site's. The rest could change verdicts, or name a key."""
    teller = {"request_seconds": _REQUEST_SECONDS} | site.teller.model_dump(exclude_unset=True)
    return Settings.model_validate(
        {"teller": teller, "branch": site.branch, "counter": {"learn": False}}
    )


def _put_on_file(counter: Counter, person_id: str, customer: SandboxCustomer) -> None:
    for style in filter(None, (MAIN_STYLE, customer.second_style)):
        inks = _references(customer, style)
        counter.enrolments.from_files(
            person_id, inks, by=_BY, name=customer.name, style=style, add=style != MAIN_STYLE
        )


def _references(customer: SandboxCustomer, style: str) -> dict[str, Ink]:
    signer = customer.signer(style)
    if customer.paper_only:
        return {"card": read_bytes(encode(signer.genuine(0), "png"), "card")}
    return {str(n): signer.genuine(n) for n in range(5)}


class SimulatedKiosk(Thread):
    """Answers requests through the same rules as a kiosk, with no screen."""

    def __init__(self, counter: Counter) -> None:
        super().__init__(name="sandbox")
        self._counter = counter
        self._stopping = Event()
        self._next_beat = 0.0
        # Every signature is a new one, or it would be refused as a replay.
        self._numbers = count(100)

    def stop(self) -> None:
        self._stopping.set()
        self.join()

    def run(self) -> None:
        while not self._stopping.wait(_LOOK_SECONDS):
            try:
                self._look()
            except (CounterError, InkError, StoreError) as error:
                _log.error("%s", error)

    def _look(self) -> None:
        if monotonic() >= self._next_beat:
            self._counter.presence.beat(Readiness.READY)
            self._next_beat = monotonic() + HEARTBEAT_SECONDS
        if request := self._counter.requests.waiting():
            self._answer(request)

    def _answer(self, request: VisitRecord) -> None:
        customer = CUSTOMERS.get(request.person_id or "", _ANYBODY_ELSE)
        assert request.request is not None
        signer = customer.signer(request.request.style)
        if request.request.enrolment:
            self._enrol(request, signer)
            return
        if customer.behaviour == Behaviour.NEVER_SIGNS:
            return
        visit = self._counter.visits.answer(request)
        if customer.behaviour == Behaviour.CANCELS:
            visit.cancel()
            return
        if question := visit.consent_question():
            visit.agree(question, _CONSENT)
        write = signer.forgery if customer.behaviour == Behaviour.FORGES else signer.genuine
        while visit.sign(write(next(self._numbers)), _PAD).reply == Reply.TRY_AGAIN:
            pass
        self._unlock_everybody()

    def _enrol(self, request: VisitRecord, signer: Signer) -> None:
        enrolment = self._counter.answer_enrolment(request)
        try:
            for _ in range(_MOST_SIGNATURES_TO_ENROL):
                if not enrolment.complete:
                    enrolment.add(signer.genuine(next(self._numbers)), _PAD)
            enrolment.save(consent=True, wording=_CONSENT)
        except (CounterError, InkError):
            enrolment.cancel()
            raise

    def _unlock_everybody(self) -> None:
        locked = [each.person.id for each in self._counter.people.search() if each.locked_seconds]
        for person_id in locked:
            with suppress(NotFound):
                self._counter.people.unlock(person_id, by=_BY)
