"""How visits lie in the store, and when a request has lapsed."""

from dataclasses import replace

from kiosk.counter import dossier
from kiosk.counter.desk import Desk
from kiosk.counter.errors import NotFound
from kiosk.counter.presence import Readiness, readiness_of
from kiosk.counter.records import State, Visit
from kiosk.counter.retention import service_time
from kiosk.counter.shelves import RecordKind, Shelf
from kiosk.counter.texts import folded
from templates_store.transaction import Transaction

VISITS = Shelf(RecordKind.VISIT, Visit)
WAITING = Shelf(RecordKind.WAITING, str)  # a counter's name gives the ID of its open request


def require(transaction: Transaction, visit_id: str) -> Visit:
    if visit_id.isascii() and (visit := VISITS.get(transaction, visit_id)):
        return visit
    raise NotFound("there is no such request or visit")


def handle_of(transaction: Transaction, visit: Visit) -> str | None:
    return dossier.require(transaction, visit.person_id).handle if visit.person_id else None


def save(transaction: Transaction, visit: Visit) -> Visit:
    visit = replace(visit, updated=transaction.now)
    VISITS.put(
        transaction,
        visit.id,
        visit,
        owner=handle_of(transaction, visit),
        rank=transaction.trail.length(),
        service_time=service_time(transaction),
    )
    return visit


def finish(desk: Desk, transaction: Transaction, visit: Visit, state: State, by: str) -> Visit:
    if visit.state == State.WAITING:
        transaction.delete(WAITING.kind, folded(visit.counter))
    if visit.request or state != State.ACCEPTED:  # a walk-up accept is told by its verdict
        desk.log(transaction, "visit", handle_of(transaction, visit), by, outcome=state)
    return save(transaction, replace(visit, state=state))


def lapse(transaction: Transaction, visit: Visit) -> State | None:
    """How a waiting request has ended by itself, if it has."""
    if visit.request is None or visit.state != State.WAITING:
        return None
    # Either way round, so that a request made under a clock that ran ahead cannot block a counter.
    if abs(transaction.now - visit.started) >= visit.request.expires - visit.started:
        return State.EXPIRED
    if readiness_of(transaction, visit.counter) in (None, Readiness.DEAD):
        return State.COUNTER_DEAD
    return None


def current(desk: Desk, transaction: Transaction, visit_id: str) -> Visit:
    """Under the write lock, so that expiry, cancelling and a verdict cannot all win."""
    visit = require(transaction, visit_id)
    lapsed = lapse(transaction, visit)
    return finish(desk, transaction, visit, lapsed, "clock") if lapsed else visit
