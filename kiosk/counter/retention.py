"""Forgetting old tries, by a clock that a wrong date cannot fool.

Service time runs with the wall clock, but never backwards and never by more than a long weekend
at one step. A record goes only when both clocks call it old, with that step to spare.
"""

from dataclasses import dataclass

from kiosk.counter.shelves import RecordKind, Shelf
from templates_store.transaction import Transaction

DAY = 86_400
_LONGEST_STEP = 3 * DAY
_PURGE_EVERY = 3600


@dataclass(frozen=True)
class _Reading:
    wall: float
    service: int


_CLOCK = Shelf(RecordKind.SERVICE_CLOCK, _Reading)


def service_time(transaction: Transaction) -> int:
    return _advanced(_CLOCK.get(transaction, ""), transaction.now).service


def purge_when_due(transaction: Transaction, keep_days: int) -> None:
    last = _CLOCK.get(transaction, "")
    if last and abs(transaction.now - last.wall) < _PURGE_EVERY:
        return
    reading = _advanced(last, transaction.now)
    _CLOCK.put(transaction, "", reading)
    transaction.purge(
        written_before=reading.wall - keep_days * DAY,
        service_time_before=reading.service - keep_days * DAY - _LONGEST_STEP,
    )


def _advanced(last: _Reading | None, now: float) -> _Reading:
    if last is None:
        return _Reading(now, 0)
    return _Reading(now, last.service + round(min(max(now - last.wall, 0), _LONGEST_STEP)))
