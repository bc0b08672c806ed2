"""How a visit ends: by a verdict, by a decision of staff, or by lapsing."""

from contextlib import suppress
from dataclasses import replace

from kiosk.counter.context import CounterContext
from kiosk.counter.enrolment import consents
from kiosk.counter.errors import NotFound
from kiosk.counter.storage import (
    basis_repository,
    document_repository,
    person_repository,
    read_ahead,
)
from kiosk.counter.storage.audit_actions import AuditAction
from kiosk.counter.storage.records import Heartbeat, Readiness, State, VisitRecord
from kiosk.counter.storage.visit_repository import (
    HEARTBEATS,
    WAITING,
    apply_consent,
    handle_of,
    last_request,
    require,
    save,
)
from kiosk.counter.texts import folded
from templates_store.transaction import Transaction

CUSTOMER = "customer"
_DEAD_AFTER_SECONDS = 12
# However slowly a customer reads, a request ends after this long.
_LONGEST_SECONDS = 2 * 3600


def finish(
    context: CounterContext, transaction: Transaction, visit: VisitRecord, state: State, by: str
) -> VisitRecord:
    if visit.state == State.WAITING:
        WAITING.delete(transaction, folded(visit.counter))
    visit = replace(visit, state=state)
    # An accepted walk-up needs no entry of its own, since its verdict is in the trail.
    if visit.request or state != State.ACCEPTED:
        handle = handle_of(transaction, visit)
        context.log(transaction, AuditAction.VISIT, handle, by, **_audit_details(visit))
    if state in (State.ACCEPTED, State.STAFF_ACCEPTED):
        _adopt_consent(context, transaction, visit)
        if visit.request and visit.request.document:
            document_repository.note_accepted(transaction, visit.request.document, visit.id)
    if visit.request and visit.request.enrolment and not visit.person_id:
        # Nobody was enrolled, so no erasure would ever reach this ID and name.
        nobody = replace(visit.request.enrolment, person_id="", name="")
        visit = replace(visit, request=replace(visit.request, enrolment=nobody))
    return save(transaction, visit)


def _audit_details(visit: VisitRecord) -> dict[str, object]:
    overridden = visit.last_try if visit.state == State.STAFF_ACCEPTED else None
    details = {
        "outcome": visit.state,
        "visit": visit.id,
        "identity_check": visit.identity_check,
        "seconded_by": visit.seconded_by,
        "overrides": overridden and overridden.outcome,
    }
    return {name: value for name, value in details.items() if value}


def _adopt_consent(context: CounterContext, transaction: Transaction, visit: VisitRecord) -> None:
    """Anybody can press Agree, so a consent is the person's only once their visit is accepted."""
    if not (visit.consent and visit.person_id):
        return
    person = person_repository.require(transaction, visit.person_id)
    # Staff may decide days later, when the person has already agreed to something newer.
    if visit.consent.at >= person.consent.at:
        consent = replace(visit.consent, by=visit.decided_by or "the kiosk")
        person = consents.renewed(person, consent)
        person_repository.save(transaction, person)
        basis_repository.keep_for_earlier_tries(transaction, person, context.settings.matching)
        apply_consent(transaction, person)
        context.log(
            transaction,
            AuditAction.CONSENT,
            person.handle,
            consent.by,
            keep_evidence_days=consent.keep_evidence_days,
            in_passing=consent.in_passing,
        )


def hold_open(context: CounterContext, visit_id: str, person_id: str = "") -> bool:
    """Start a request's time afresh, while the customer reads. False if it has ended."""
    needed = read_ahead.visit(visit_id) + read_ahead.counter(context.name)
    needed += read_ahead.person(person_id)
    with suppress(NotFound), context.store.write(needed) as transaction:
        visit = current(context, transaction, visit_id)
        if visit.request and visit.state == State.WAITING:
            wanted = transaction.now + context.settings.teller.request_seconds
            expires = max(visit.request.expires, min(wanted, visit.started + _LONGEST_SECONDS))
            save(transaction, replace(visit, request=replace(visit.request, expires=expires)))
            return True
    return False


def lapse(transaction: Transaction, visit: VisitRecord) -> State | None:
    """EXPIRED or COUNTER_DEAD if a waiting request can no longer be answered, else None."""
    if visit.request is None or visit.state != State.WAITING:
        return None
    # The absolute difference also expires a request made while the clock ran ahead.
    if abs(transaction.now - visit.started) >= visit.request.expires - visit.started:
        return State.EXPIRED
    beat = HEARTBEATS.get(transaction, folded(visit.counter))
    if beat is None or is_dead(transaction, beat):
        return State.COUNTER_DEAD
    return None


def open_request(transaction: Transaction, counter: str) -> VisitRecord | None:
    visit = last_request(transaction, counter)
    return None if visit is None or lapse(transaction, visit) else visit


def readiness(transaction: Transaction, beat: Heartbeat) -> Readiness:
    """A counter is busy from the moment that a request is sent, before its heartbeat says so."""
    if is_dead(transaction, beat):
        return Readiness.DEAD
    if beat.readiness == Readiness.READY and open_request(transaction, beat.counter):
        return Readiness.BUSY
    return beat.readiness


def is_dead(transaction: Transaction, beat: Heartbeat) -> bool:
    return beat.readiness == Readiness.DEAD or abs(transaction.now - beat.at) >= _DEAD_AFTER_SECONDS


def current(context: CounterContext, transaction: Transaction, visit_id: str) -> VisitRecord:
    """Load a visit, and end it if it has lapsed.

    Call this under the write lock, so that only one of expiry, cancelling and a verdict can win.
    """
    visit = require(transaction, visit_id)
    lapsed = lapse(transaction, visit)
    return finish(context, transaction, visit, lapsed, "clock") if lapsed else visit
