"""Gathering what is known of one visit for the evidence report."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from kiosk import documents
from kiosk.counter.admin import wording
from kiosk.counter.admin.periods import local_day
from kiosk.counter.admin.visit_search import bring_up_to_date
from kiosk.counter.context import CounterContext
from kiosk.counter.errors import Conflict, NotFound
from kiosk.counter.storage import basis_repository, holds, person_repository, visit_repository
from kiosk.counter.storage.audit_actions import AuditAction
from kiosk.counter.storage.business_records import has_receipt
from kiosk.counter.storage.encoding import decode_ink
from kiosk.counter.storage.records import (
    Outcome,
    PersonRecord,
    Reference,
    Source,
    State,
    TryRecord,
    VisitRecord,
)
from kiosk.counter.storage.retention import DAY
from kiosk.counter.verification.judging import build_template
from kiosk.counter.visits.receipts import Receipts
from kiosk.documents import Evidence, EvidencePicture, EvidenceTry, MeasuredRate
from kiosk.formats.writing import encode
from kiosk.ink.errors import InkError
from kiosk.ink.kinds import Ink
from kiosk.ink.signature import Signature
from kiosk.matching.pen.calibration import VERSION
from kiosk.matching.pen.error_rates import ERROR_RATES
from kiosk.settings import MatchingSettings, Weights
from templates_store.transaction import Transaction

_FIRST_MATCHER = 1  # Format 0001 recorded no version.
_NO_WORDING = "No wording was recorded. The member of staff named here confirmed the consent."


class EvidenceReports:
    def __init__(
        self, context: CounterContext, receipts: Receipts, sealer: Callable[[], documents.Sealer]
    ) -> None:
        self._context = context
        self._receipts = receipts
        self._sealer = sealer

    def report(self, visit_id: str, *, by: str) -> bytes:
        """A sealed PDF. It is given out only once the audit trail has recorded that."""
        pdf = documents.evidence_report(self.facts(visit_id, by=by), self._sealer())
        with self._context.store.write() as transaction:
            visit = visit_repository.require(transaction, visit_id)
            handle = visit_repository.handle_of(transaction, visit)
            self._context.log(transaction, AuditAction.EVIDENCE, handle, by, visit=visit_id)
        return pdf

    def facts(self, visit_id: str, *, by: str) -> Evidence:
        bring_up_to_date(self._context)
        with self._context.store.read() as transaction:
            visit = visit_repository.require(transaction, visit_id)
            if visit.state == State.WAITING or (visit.request and visit.request.enrolment):
                raise Conflict("only a finished request or a walk-up has an evidence report")
            person = (
                person_repository.find(transaction, visit.person_id) if visit.person_id else None
            )
            facts = self._written_facts(transaction, visit, person, by)
            ink, references, matching = self._inks(transaction, visit, person)
        if has_receipt(visit):
            key = self._receipts.public_key_for(visit_id)
            facts = replace(facts, receipt=self._receipts.receipt(visit_id), receipt_key=key)
        if ink is None or visit.last_try is None:
            return facts
        return replace(
            facts,
            signature=EvidencePicture("This signature", encode(ink, "png")),
            references=[EvidencePicture(_caption(r), encode(own, "png")) for r, own in references],
            charts=_charts(visit.last_try, ink, references, matching),
            error_rates=list(_error_rates(visit.last_try, matching)),
        )

    def _written_facts(
        self, transaction: Transaction, visit: VisitRecord, person: PersonRecord | None, by: str
    ) -> Evidence:
        request, last = visit.request, visit.last_try
        stranger = request and request.unverified
        consent = person.consent_at(visit.updated) if person else visit.consent
        days = visit.keep_days or self._context.policy(transaction).keep_tries_days
        handle = visit_repository.handle_of(transaction, visit)
        return Evidence(
            visit=visit.id,
            made_at=transaction.now,
            made_by=by,
            person_id=person.id if person else stranger.id if stranger else "",
            person_name=person.name if person else stranger.name if stranger else "",
            counter=", ".join(filter(None, [visit.counter, self._context.settings.branch.name])),
            asked_at=visit.started,
            finished_at=visit.updated,
            asked_by=request.by if request else "Nobody: the customer came to the kiosk",
            purpose=request.purpose if request else None,
            document_name=_document(visit),
            document_sha256=request.document_sha256 if request else None,
            outcome=visit.state,
            decided_by=visit.decided_by,
            reasons=list(_reasons(visit)),
            tries=[
                EvidenceTry(
                    at=each.at,
                    outcome=wording.OUTCOMES[each.outcome],
                    device=wording.device(each.origin),
                    score=each.score,
                    threshold=None if each.against_card else each.threshold,
                    reasons=each.reasons,
                )
                for each in visit.tries
            ],
            consent_at=consent.at if consent else None,
            consent_by=consent.by if consent else None,
            consent_text=(consent.wording or _NO_WORDING) if consent else None,
            kept_until=visit.updated + days * DAY,
            held=handle is not None and holds.is_held(transaction, handle),
            matcher_version=_matcher(last),
            strictness=last.strictness if last and last.score is not None else None,
        )

    def _inks(
        self, transaction: Transaction, visit: VisitRecord, person: PersonRecord | None
    ) -> tuple[Ink | None, list[tuple[Reference, Ink]], MatchingSettings]:
        """The last try's ink and what it was judged against, as far as they are still kept."""
        ink, references, matching = None, [], self._context.settings.matching
        with suppress(NotFound):
            if visit.last_try:
                ink = person_repository.try_ink(transaction, visit.last_try.id)
            if visit.last_try and person:
                used, inks, matching = basis_repository.load(
                    transaction, person, visit.last_try.id, matching
                )
                references = list(zip(used, map(decode_ink, inks), strict=True))
        return ink, references, matching


def _document(visit: VisitRecord) -> str:
    if visit.request and visit.request.document:
        return f"A PDF that was shown on the kiosk, stored as {visit.request.document}"
    if visit.request and visit.request.document_sha256:
        return "One that was named by its SHA-256, and not shown on the kiosk"
    return "None"


def _reasons(visit: VisitRecord) -> Iterator[str]:
    if visit.state in (State.ACCEPTED, State.REFUSED):
        return  # The report points to the tries' scores.
    if visit.last_try:
        yield f"The kiosk's last result: {wording.OUTCOMES[visit.last_try.outcome].lower()}."
    if visit.identity_check:
        how = wording.IDENTITY_CHECKS[visit.identity_check]
        yield f"Staff checked the signer's identity by {how}."
    elif visit.state == State.STAFF_ACCEPTED:
        yield "Staff did not record how they checked the signer's identity."
    if visit.seconded_by and visit.state == State.STAFF_ACCEPTED:
        yield f"The other member of staff who stood behind it: {visit.seconded_by}."


def _caption(reference: Reference) -> str:
    how = "Learnt" if reference.learnt else "Enrolled"
    return f"{how} {local_day(reference.at)}, {wording.SOURCES[reference.origin.source]}"


def _charts(
    attempt: TryRecord,
    ink: Ink,
    references: list[tuple[Reference, Ink]],
    matching: MatchingSettings,
) -> list[EvidencePicture]:
    from kiosk.pictures.comparison import comparison_png
    from kiosk.pictures.dynamics import dynamics_png

    if references and not attempt.against_card:
        with suppress(InkError):  # Those whom staff check may have references that are too simple.
            png = comparison_png(build_template(references, matching), ink, margin=attempt.margin)
            caption = (
                "The signature beside its nearest reference, with their speed and pressure. "
                "The colours were worked out for this report, by the matcher of today."
            )
            return [EvidencePicture(caption, png)]
    if not isinstance(ink, Signature) or attempt.outcome == Outcome.UNVERIFIED:
        return []  # Only its shape was kept.
    return [EvidencePicture("How the pen moved. Gaps are lifts of the pen.", dynamics_png(ink))]


def _matcher(attempt: TryRecord | None) -> str:
    if attempt is None or attempt.score is None:
        return "None: no matcher judged this signature"
    if attempt.against_card:
        return "The comparison of shapes with a paper card, which cannot accept a signature"
    if attempt.strictness and attempt.matcher_version is None:  # Format 0001 recorded neither.
        return "Pen matcher, with a calibration that this site fitted itself"
    return f"Pen matcher, version {attempt.matcher_version or _FIRST_MATCHER}"


def _error_rates(attempt: TryRecord, matching: MatchingSettings) -> Iterator[MeasuredRate]:
    """The rates hold only for what they were measured with: a pen, this version, these weights."""
    is_measured = attempt.matcher_version == VERSION and matching.weights == Weights()
    pen_against_pen = attempt.origin.source != Source.MOUSE and not attempt.against_card
    if is_measured and pen_against_pen and attempt.score is not None:
        for rates in ERROR_RATES:
            day = "a later day" if rates.later_day else "the same day"
            yield MeasuredRate(
                measured_on=f"{rates.corpus}: {rates.writers} writers with five references each, "
                f"signing on {day} (a development figure)",
                frr=rates.refused[matching.strictness],
                far=rates.forgeries_accepted[matching.strictness],
            )
