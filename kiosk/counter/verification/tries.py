"""One try, in three steps.

1. `reserve` stores it as a failure, so that pulling the plug gains a forger nothing.
2. `examine` runs the matcher, outside the store's write lock.
3. `settle` stores the result, after checking that the person's record has not changed meanwhile.
"""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from kiosk.counter.context import CounterContext
from kiosk.counter.storage import basis_repository, person_repository, read_ahead, suspensions
from kiosk.counter.storage.audit_actions import AuditAction
from kiosk.counter.storage.encoding import decode_ink
from kiosk.counter.storage.records import (
    MAIN_STYLE,
    Outcome,
    PersonRecord,
    Source,
    TryRecord,
)
from kiosk.counter.storage.retention import service_time
from kiosk.counter.verification import learning
from kiosk.counter.verification.file_try import FileTry
from kiosk.counter.verification.judging import REPLAY_REASON, Judgement, decoy, judge
from kiosk.counter.verification.preparing import History, Prepared, RecentPeople
from kiosk.counter.verification.reservation import Reservation, Submission
from kiosk.ink.kinds import Ink, Kind
from kiosk.matching.pen.calibration import VERSION
from kiosk.matching.reference_rules import has_pressure
from kiosk.matching.replay import ReplayDigests, is_replay
from templates_store.transaction import Transaction


class Tries:
    def __init__(self, context: CounterContext) -> None:
        self._context = context
        # Only files use this. A visit prepares afresh, so that at the pad a known ID and an unknown
        # one take alike.
        self._recent = RecentPeople()
        context.store.on_erasure.append(self._forget_everybody)

    def verify(self, person_id: str, ink: Ink, *, by: str, style: str | None = None) -> TryRecord:
        """Verify a file for staff. An unknown ID counts as a failure, then raises NotFound."""
        return self.of_file(person_id, ink, by=by, style=style).finish()

    def of_file(self, person_id: str, ink: Ink, *, by: str, style: str | None = None) -> FileTry:
        return FileTry(self, self._context.store, self._recent, person_id, ink, by, style)

    def reserve(
        self,
        transaction: Transaction,
        person_id: str,
        submission: Submission,
        by: str,
        style: str = MAIN_STYLE,
        prepared: Prepared | None = None,
    ) -> Reservation:
        """Once this is committed the try has failed, unless `settle` says otherwise."""
        ink, origin = submission.ink, submission.origin
        self._context.purge_when_due(transaction)
        person = person_repository.find(transaction, person_id)
        person_id = person_repository.stored_id(transaction, person_id)
        lockout = self._context.lockout(transaction, live=origin.live)
        if person and person.staff_check_only:
            outcome, reason = Outcome.STAFF_CHECK, "this person is checked by staff only"
        elif person and suspensions.in_force(transaction, person):
            outcome, reason = Outcome.STAFF_CHECK, "this person is suspended, so staff check them"
        elif lockout.seconds_left(transaction, person_id):
            outcome, reason = Outcome.LOCKED, "the ID is locked after too many failures"
        else:
            outcome, reason = Outcome.INTERRUPTED, "the try was cut short"
        record = TryRecord(
            secrets.token_hex(12), transaction.now, self._context.name, by, origin, outcome
        )
        transaction.expect(read_ahead.attempt(record.id))
        counted = outcome == Outcome.INTERRUPTED
        details = {} if counted else {"outcome": outcome}
        handle = person.handle if person else None
        references = person.to_judge(ink.kind, style) if person else []
        against_card = any(reference.kind != ink.kind for reference in references)
        stored_inks = (
            person_repository.stored_inks(transaction, person, references) if person else []
        )
        history = prepared.history if prepared else History()
        digests = history.catch_up(transaction, handle) if handle else ReplayDigests()
        reservation = Reservation(
            person_id,
            person,
            ink,
            replace(record, reasons=(reason,), style=style, against_card=against_card),
            number=self._context.log(
                transaction, AuditAction.TRY, handle, by, source=origin.source, **details
            ),
            lock_before=lockout.get(transaction, person_id),
            matching=self._context.matching(transaction),
            references=references,
            stored_inks=stored_inks,
            digests=digests,
            pad_lacks_pressure=origin.source == Source.TABLET
            and not has_pressure(ink)
            and _expects_pressure(transaction, person_id, stored_inks),
        )
        if counted:
            lockout.reserve(transaction, person_id)
            locks = lockout.seconds_left(transaction, person_id) > 0
            reservation = replace(reservation, locks=locks)
        self._keep_ink(transaction, reservation, submission.encoded)
        self._keep_record(transaction, reservation, reservation.record)
        return reservation

    def prepare(self, person_id: str, style: str = MAIN_STYLE, kind: Kind = "pen") -> Prepared:
        """Do the slow part of a try in advance, such as while the customer signs. It is no try."""
        history = History()
        with self._context.store.read(read_ahead.person(person_id)) as transaction:
            person = person_repository.find(transaction, person_id)
            if person and not person.staff_check_only and (found := person.to_judge(kind, style)):
                references = found
                stored_inks = person_repository.stored_inks(transaction, person, references)
                history.catch_up(transaction, person.handle)
            else:
                references, stored_inks, _ = decoy(self._context.settings.counter.references)
            matching = self._context.matching(transaction)
        history.digests.unpack(kind)
        return Prepared.of((references, stored_inks, matching), history)

    def examine(self, reservation: Reservation, prepared: Prepared | None = None) -> Judgement:
        rules, ink, record = self._context.settings.counter, reservation.ink, reservation.record
        references, stored_inks, digests = (
            (reservation.references, reservation.stored_inks, reservation.digests)
            if reservation.references
            else decoy(rules.references)
        )
        basis = references, stored_inks, reservation.matching
        prepared = prepared.updated(basis) if prepared else Prepared.of(basis, History())
        judgement = judge(prepared.template, references, digests, ink, record.origin)
        if (
            rules.learn
            and judgement.outcome == Outcome.ACCEPTED
            and reservation.person
            and learning.may_learn(reservation.person, record)
        ):
            return replace(
                judgement, displaced=learning.displaced(prepared.template, prepared.inks, ink)
            )
        return judgement

    def settle(
        self, transaction: Transaction, reservation: Reservation, judgement: Judgement
    ) -> TryRecord:
        """Decide against the store as it is now: another counter may have been at work."""
        record, before, ink = reservation.record, reservation.person, reservation.ink
        person = person_repository.find(transaction, reservation.person_id)
        if before is None or person is None or person.handle != before.handle:
            person = None
            record = replace(
                record, outcome=Outcome.UNKNOWN_ID, reasons=("the ID is not enrolled",)
            )
        elif not reservation.references:
            reason = f"this person has no {ink.kind} references"
            record = replace(record, outcome=Outcome.WRONG_DEVICE, reasons=(reason,))
        elif _may_still_be_judged(transaction, person, reservation):
            record = _judged(reservation, judgement)
            since = person_repository.replay_digests(
                transaction, person.handle, after=reservation.number
            )
            if is_replay(judgement.upright, since):
                record = replace(record, outcome=Outcome.REPLAY, reasons=(REPLAY_REASON,))

        handle = person.handle if person else None
        number = self._context.log(
            transaction,
            AuditAction.VERDICT,
            handle,
            record.by,
            outcome=record.outcome,
            of=reservation.number,
        )
        lockout = self._context.lockout(transaction, live=record.origin.live)
        if person and record.accepted:
            lockout.clear(transaction, reservation.person_id)
            person_repository.add_replay_digest(
                transaction, person.handle, judgement.replay_digest, number
            )
            if judgement.displaced is not None and person == before:
                learning.keep(self._context, transaction, person, ink, record, judgement.displaced)
                self._context.log(transaction, AuditAction.LEARN, handle, record.by)
                record = replace(record, learnt=True)
        elif record.outcome == Outcome.REVIEW or reservation.is_for_staff:
            lockout.release(transaction, reservation.person_id, reservation.lock_before)
        elif reservation.locks and (
            left := lockout.seconds_left(transaction, reservation.person_id)
        ):
            details = {"source": record.origin.source, "seconds": round(left)}
            self._context.log(transaction, AuditAction.LOCK_OUT, handle, record.by, **details)
            record = replace(record, locked_out=True)
        self._keep_record(transaction, replace(reservation, person=person), record)
        return record

    def _forget_everybody(self) -> None:
        # A try that is under way puts its person into the old object, which goes when it ends.
        self._recent = RecentPeople()

    def _keep_ink(self, transaction: Transaction, reservation: Reservation, content: bytes) -> None:
        try_id = reservation.record.id
        if reservation.person is None:
            # A stranger has consented to nothing, so their ink is not kept.
            _, stored_inks, _ = decoy(self._context.settings.counter.references)
            person_repository.write_decoy(transaction, sum(map(len, [content, *stored_inks])))
            return
        handle, references = reservation.person.handle, reservation.references
        person_repository.add_try_ink(transaction, handle, try_id, content)
        basis_repository.keep(
            transaction, handle, try_id, references, reservation.stored_inks, reservation.matching
        )

    def _keep_record(
        self, transaction: Transaction, reservation: Reservation, record: TryRecord
    ) -> None:
        person_repository.TRIES.put(
            transaction,
            record.id,
            record,
            owner=reservation.person.handle if reservation.person else None,
            rank=reservation.number,
            service_time=service_time(transaction),
        )


def _may_still_be_judged(
    transaction: Transaction, person: PersonRecord, reservation: Reservation
) -> bool:
    """False if the person was enrolled again or suspended while the matcher ran."""
    now = person.to_judge(reservation.ink.kind, reservation.record.style)
    changed = set(now) ^ set(reservation.references)
    by_staff = person.staff_check_only or suspensions.in_force(transaction, person)
    return all(reference.learnt for reference in changed) and not by_staff


def _expects_pressure(
    transaction: Transaction, person_id: str, stored_inks: Sequence[bytes]
) -> bool:
    """Whether these references have pen pressure.

    An unknown ID ends as some enrolled person would, so that neither ending marks an ID as known.
    """
    stand_ins = person_repository.stand_in_inks(transaction, person_id)
    return all(has_pressure(decode_ink(content)) for content in stored_inks or stand_ins)


def _judged(reservation: Reservation, judgement: Judgement) -> TryRecord:
    # The version leads to the published error rates, which hold only for the shipped calibration.
    as_shipped = reservation.references[0].kind == "pen" and not reservation.matching.calibration
    return replace(
        reservation.record,
        strictness=reservation.matching.strictness,
        matcher_version=VERSION if as_shipped else None,
        thresholds={name: float(bar) for name, bar in judgement.verdict.thresholds.items()},
        outcome=judgement.outcome,
        score=float(judgement.verdict.score),
        threshold=float(judgement.verdict.threshold),
        matchers={name: float(score) for name, score in judgement.verdict.matchers.items()},
        reasons=judgement.reasons,
    )
