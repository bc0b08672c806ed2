"""Heartbeats: which counters are running, and whether they are free."""

from dataclasses import dataclass
from enum import StrEnum

from kiosk.counter.desk import Desk
from kiosk.counter.retention import purge_when_due, service_time
from kiosk.counter.shelves import RecordKind, Shelf
from kiosk.counter.texts import folded
from templates_store.transaction import Transaction

HEARTBEAT_SECONDS = 3
_DEAD_AFTER_SECONDS = 12


class Readiness(StrEnum):
    READY = "ready"
    BUSY = "busy"
    NO_TABLET = "no_tablet"
    DEAD = "dead"


@dataclass(frozen=True)
class _Heartbeat:
    counter: str
    readiness: Readiness
    at: float

    def seen_from(self, now: float) -> Readiness:
        return self.readiness if abs(now - self.at) < _DEAD_AFTER_SECONDS else Readiness.DEAD


_HEARTBEATS = Shelf(RecordKind.PRESENCE, _Heartbeat)


class Presence:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def beat(self, readiness: Readiness) -> None:
        """Called on each change, every HEARTBEAT_SECONDS, and with DEAD as the kiosk closes."""
        with self._desk.store.write() as transaction:
            purge_when_due(transaction, self._desk.settings.counter.keep_tries_days)
            _HEARTBEATS.put(
                transaction,
                folded(self._desk.name),
                _Heartbeat(self._desk.name, readiness, transaction.now),
                service_time=service_time(transaction),
            )

    def counters(self) -> dict[str, Readiness]:
        with self._desk.store.read() as transaction:
            beats = sorted(_HEARTBEATS.scan(transaction), key=lambda beat: beat.counter)
            return {beat.counter: beat.seen_from(transaction.now) for beat in beats}


def readiness_of(transaction: Transaction, counter: str) -> Readiness | None:
    """None for a counter that has never run."""
    beat = _HEARTBEATS.get(transaction, folded(counter))
    return beat.seen_from(transaction.now) if beat else None
