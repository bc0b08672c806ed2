"""Purging old tries, in a way that a wrong date cannot hasten or put off.

Service time is a second clock. It runs with the wall clock, but never backwards, and never by more
than three days at one step. A record is purged only when both clocks say that it is too old, and
service time must say so with one such step to spare.

Most records store when they were written, and the policy says how long they last. A business record
(a finished request) has a period of its own, so it stores when it falls due instead. _DUE_TIMES is
added to such a service time, so that a purge can tell the two sorts apart.
"""

from dataclasses import dataclass, replace

from kiosk.counter.storage import holds
from kiosk.counter.storage.record_kinds import RecordKind
from kiosk.counter.storage.record_table import RecordTable
from templates_store import queries
from templates_store.transaction import Transaction

DAY = 86_400
_LONGEST_STEP = 3 * DAY
_PURGE_EVERY = 3600
_ANY_DATE = 2**62
_DUE_TIMES = 2**50


@dataclass(frozen=True)
class _Reading:
    wall: float
    service: int
    # Both clocks when the wall clock was last set back. Records from before then may be dated in
    # the future, but were really written no later than this.
    set_back: tuple[float, int] | None = None


_CLOCK = RecordTable(RecordKind.SERVICE_CLOCK, _Reading)


def service_time(transaction: Transaction) -> int:
    return _advanced(_CLOCK.get(transaction, ""), transaction.now).service


def due_time(since: int, days: int) -> int:
    """What to store as the service time of a record that is kept for `days` after `since`."""
    return _DUE_TIMES + since + days * DAY


def kept_since(stored: int, days: int | None) -> int:
    """The inverse of `due_time`. `days` is None for a record with no period of its own."""
    return stored if days is None else stored - due_time(0, days)


def purge_is_due(transaction: Transaction) -> bool:
    last = _CLOCK.get(transaction, "")
    return last is None or abs(transaction.now - last.wall) >= _PURGE_EVERY


def purge(transaction: Transaction, keep_days: int) -> int:
    """Returns the number of records that went."""
    last, now = _CLOCK.get(transaction, ""), transaction.now
    reading = _advanced(last, now)
    set_back = last.set_back if last and last.set_back and now > last.wall else None
    set_back_wall, set_back_service = set_back = set_back or (now, reading.service)
    _CLOCK.put(transaction, "", replace(reading, set_back=set_back))
    oldest_wall = now - keep_days * DAY
    oldest_service = reading.service - keep_days * DAY - _LONGEST_STEP
    count = _purge(transaction, range(-_DUE_TIMES, oldest_service), oldest_wall)
    if set_back_wall < oldest_wall:
        # The clock was set back a whole period ago, so what came before is old whatever its date.
        misdated = min(oldest_service, set_back_service + _LONGEST_STEP)
        count += _purge(transaction, range(-_DUE_TIMES, misdated), _ANY_DATE)
    overdue = range(_DUE_TIMES // 2, _DUE_TIMES + reading.service - _LONGEST_STEP)
    return count + _purge(transaction, overdue, now)


def _purge(transaction: Transaction, service_times: range, written_before: float) -> int:
    return queries.purge(
        transaction, service_times, written_before=written_before, sparing=holds.IN_FORCE
    )


def _advanced(last: _Reading | None, now: float) -> _Reading:
    if last is None:
        return _Reading(now, 0)
    return _Reading(now, last.service + round(min(max(now - last.wall, 0), _LONGEST_STEP)))
