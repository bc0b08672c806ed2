"""One customer's visit, as they see it: no score, no reason, and no name until accepted."""

import logging
import secrets
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from enum import StrEnum

from drivers.events import DeviceInfo
from kiosk.counter.context import CounterContext
from kiosk.counter.enrolment import consents
from kiosk.counter.enrolment.consents import ConsentQuestion
from kiosk.counter.errors import CounterError, NotFound, StoreError
from kiosk.counter.storage import (
    document_repository,
    person_repository,
    read_ahead,
    visit_repository,
)
from kiosk.counter.storage.records import MAIN_STYLE, Origin, State, TryRecord, VisitRecord
from kiosk.counter.verification.preparing import Prepared
from kiosk.counter.verification.reservation import Submission
from kiosk.counter.verification.tries import Tries
from kiosk.counter.visits import lifecycle, unverified
from kiosk.counter.visits.lifecycle import CUSTOMER
from kiosk.counter.visits.sealing import Sealing
from kiosk.ink.errors import TooLittleInk
from kiosk.ink.signature import Signature
from kiosk.matching.template import check_query
from templates_store.store import Wanted
from templates_store.transaction import Transaction

_SHORT_INKS_BEFORE_STAFF = 3
# Most matching is quicker than this, so a refusal's delay does not reveal whether the ID exists.
QUICKEST_REFUSAL_SECONDS = 0.025

_log = logging.getLogger(__name__)


class Reply(StrEnum):
    ACCEPTED = "accepted"
    TRY_AGAIN = "try_again"
    TOO_SHORT = "too_short"
    SEE_STAFF = "see_staff"
    WITHDRAWN = "withdrawn"  # The teller's request was cancelled or has expired.


@dataclass(frozen=True)
class Answer:
    reply: Reply
    name: str | None = None  # Given only when the reply is ACCEPTED.


class CustomerVisit:
    def __init__(
        self,
        context: CounterContext,
        tries: Tries,
        sealing: Sealing,
        person_id: str,
        asked: VisitRecord | None,
    ) -> None:
        self._context = context
        self._tries = tries
        self._sealing = sealing
        self._document_id = asked.request.document if asked and asked.request else None
        self._person_id = person_id
        self._requested = asked is not None
        self._id = asked.id if asked else secrets.token_hex(12)
        self._style = asked.request.style if asked and asked.request else MAIN_STYLE
        self._short_inks = 0
        self._prepared: Prepared | None = None

    def prepare(self) -> None:
        """Build the template while the customer is signing. This is optional, and never raises."""
        with suppress(Exception):  # `sign` will meet the same error and handle it.
            self._prepared = self._tries.prepare(self._person_id, self._style)

    def consent_question(self) -> ConsentQuestion | None:
        """What to ask before signing. Asking a walk-up would reveal that their ID is on file."""
        with self._context.store.read() as transaction:
            visit = visit_repository.VISITS.get(transaction, self._id)
            if not (visit and visit.request) or visit.consent:
                return None
            person = visit.person_id and person_repository.require(transaction, visit.person_id)
            return consents.question_for(person or None, self._context.policy(transaction))

    def agree(self, question: ConsentQuestion, wording: str) -> None:
        """The customer agreed to the question, whose whole text on the pad was `wording`."""
        with self._write() as transaction:
            if (visit := self._open_visit(transaction)) and visit.request:
                consent = question.agreed(CUSTOMER, transaction.now, wording)
                visit_repository.save(transaction, replace(visit, consent=consent))
        self.hold_open()

    def document(self) -> bytes | None:
        """The PDF that the customer is asked to sign, if the request has one."""
        if self._document_id is None:
            return None
        with self._context.store.read() as transaction:
            document = document_repository.require(transaction, self._document_id)
            return document_repository.pdf(transaction, document)

    def hold_open(self) -> bool:
        """Put off the request's expiry while the customer reads. False if it was withdrawn."""
        return not self._requested or lifecycle.hold_open(self._context, self._id, self._person_id)

    def sign(self, signature: Signature | None, device: DeviceInfo) -> Answer:
        """Judge a signature, or None for an empty pad. Any error sends the customer to staff."""
        try:
            if signature is not None and _is_enough(signature):
                soonest = time.monotonic() + QUICKEST_REFUSAL_SECONDS
                take = self._try if self._person_id else self._take_unverified
                answer = take(signature, Origin.of(device))
                if answer.reply != Reply.ACCEPTED:
                    time.sleep(max(soonest - time.monotonic(), 0))
                elif self._document_id:
                    self._sealing.start()
                return answer
            self._short_inks += 1
            if self._short_inks < _SHORT_INKS_BEFORE_STAFF:
                return Answer(Reply.TOO_SHORT)
            return self._end(State.SEE_STAFF)
        except StoreError as error:
            _log.error("%s", error)
        except Exception as error:
            # Only the type is logged, because the message might hold signature data.
            _log.error("a try failed with %s", type(error).__name__)
            with suppress(StoreError, CounterError):
                self._end(State.SEE_STAFF)
        return Answer(Reply.SEE_STAFF)

    def cancel(self) -> None:
        """The customer pressed Cancel or walked away. Failures so far still count."""
        if self._requested:
            with suppress(StoreError):  # If this fails, the request expires by itself.
                self._end(State.CANCELLED)

    def _try(self, signature: Signature, origin: Origin) -> Answer:
        needed = self._prepared.history.needed_to_reserve if self._prepared else []
        submission = Submission.of(signature, origin)
        with self._write(needed) as transaction:
            if self._open_visit(transaction) is None:
                return Answer(Reply.WITHDRAWN)
            reservation = self._tries.reserve(
                transaction, self._person_id, submission, CUSTOMER, self._style, self._prepared
            )
            if not reservation.needs_judging:
                return self._answer(transaction, reservation.record, to_staff=True)
        judgement = self._tries.examine(reservation, self._prepared)
        needed = reservation.needed_to_settle(judgement)
        if self._requested and (person := reservation.person):
            needed += read_ahead.evidence(self._id, person.handle, reservation.stored_inks)
        with self._write(needed) as transaction:
            record = self._tries.settle(transaction, reservation, judgement)
            lockout = self._context.lockout(transaction, live=True)
            locked = lockout.seconds_left(transaction, reservation.person_id) > 0
            return self._answer(transaction, record, to_staff=locked or reservation.is_for_staff)

    def _take_unverified(self, signature: Signature, origin: Origin) -> Answer:
        shape = unverified.shape_of(signature)
        with self._write() as transaction:
            if (visit := self._open_visit(transaction)) is None:
                return Answer(Reply.WITHDRAWN)
            if not (visit.consent and visit.handle):
                lifecycle.finish(self._context, transaction, visit, State.CANCELLED, CUSTOMER)
                return Answer(Reply.WITHDRAWN)
            record = unverified.keep(
                self._context, transaction, visit.handle, shape, origin, CUSTOMER
            )
            return self._answer(transaction, record, to_staff=True)

    def _answer(self, transaction: Transaction, record: TryRecord, *, to_staff: bool) -> Answer:
        if (visit := self._open_visit(transaction)) is None:
            return Answer(Reply.WITHDRAWN)
        visit = replace(visit, earlier_tries=visit.tries, last_try=record)
        if record.accepted:
            lifecycle.finish(self._context, transaction, visit, State.ACCEPTED, CUSTOMER)
            return Answer(
                Reply.ACCEPTED, person_repository.require(transaction, self._person_id).name
            )
        if to_staff:
            lifecycle.finish(self._context, transaction, visit, State.SEE_STAFF, CUSTOMER)
            return Answer(Reply.SEE_STAFF)
        visit_repository.save(transaction, visit)
        return Answer(Reply.TRY_AGAIN)

    def _end(self, state: State) -> Answer:
        with self._write() as transaction:
            if (visit := self._open_visit(transaction)) is None:
                return Answer(Reply.WITHDRAWN)
            lifecycle.finish(self._context, transaction, visit, state, CUSTOMER)
        return Answer(Reply.SEE_STAFF)

    def _write(self, also: Sequence[Wanted] = ()) -> AbstractContextManager[Transaction]:
        names = read_ahead.visit(self._id) + read_ahead.counter(self._context.name)
        return self._context.store.write([*names, *read_ahead.person(self._person_id), *also])

    def _open_visit(self, transaction: Transaction) -> VisitRecord | None:
        """The visit, or None if it is over. A walk-up that is not stored yet is made here."""
        try:
            visit = lifecycle.current(self._context, transaction, self._id)
        except NotFound:
            if self._requested:
                return None
            person, now = person_repository.find(transaction, self._person_id), transaction.now
            known_id = person.id if person else None
            return VisitRecord(self._id, self._context.name, known_id, State.REFUSED, now, now)
        return visit if visit.state in (State.WAITING, State.REFUSED) else None


def _is_enough(signature: Signature) -> bool:
    try:
        check_query(signature)
    except TooLittleInk:
        return False
    return True
