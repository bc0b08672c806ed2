"""Documents to sign: taking one in, finding each signer a place, and handing it back."""

from dataclasses import dataclass, replace
from hashlib import sha256

from kiosk import documents
from kiosk.counter.context import CounterContext
from kiosk.counter.errors import Conflict, SealFailed
from kiosk.counter.storage import document_repository, person_repository
from kiosk.counter.storage.audit_actions import AuditAction
from kiosk.counter.storage.records import DocumentRecord, Request, State, VisitRecord
from kiosk.counter.visits import lifecycle
from kiosk.counter.visits.sealing import Sealing
from kiosk.documents.model import MAX_SEALS
from templates_store.transaction import Transaction

MAX_UNSIGNED_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Claims:
    """What a new signer's place must keep clear of. A place is good while this is unchanged."""

    sealed: tuple[str, ...]
    promised: tuple[documents.Place, ...]


class Documents:
    def __init__(self, context: CounterContext, sealing: Sealing) -> None:
        self._context = context
        self._sealing = sealing

    def add(self, upload: bytes, *, by: str) -> DocumentRecord:
        """Raises DocumentError for a PDF that cannot be shown and sealed."""
        self.sealer()  # A certificate that cannot be used should fail now, before anybody signs.
        prepared, digest = documents.prepare(upload), sha256(upload).hexdigest()
        size, keep = len(prepared.pdf), document_repository.UNSIGNED_SECONDS
        with self._context.store.write() as transaction:
            delete_expired(self._context, transaction)
            if document_repository.unsigned_bytes(transaction) + size > MAX_UNSIGNED_BYTES:
                limit = f"{MAX_UNSIGNED_BYTES // 2**30} GiB"
                raise Conflict(f"the documents that nobody has signed are at the limit of {limit}")
            document = DocumentRecord(
                transaction.add_owner(),
                digest,
                size,
                prepared.page_sizes,
                prepared.fields,
                earlier_seals=prepared.seals,
                site_sealed=self._sealing.has_site_settings,
            )
            document_repository.add_part(transaction, document, prepared.pdf)
            self._context.log(transaction, AuditAction.DOCUMENT, None, by, document=document.id)
            return document_repository.save_for(transaction, document, keep)

    def get(self, document_id: str) -> DocumentRecord:
        with self._context.store.read() as transaction:
            return document_repository.require(transaction, document_id)

    def pdf(self, document_id: str) -> bytes:
        """The document as it stands, for showing."""
        with self._context.store.read() as transaction:
            document = document_repository.require(transaction, document_id)
            return document_repository.pdf(transaction, document)

    def free_fields(self, document_id: str, person_id: str | None = None) -> list[str]:
        """The signature fields that nobody has signed, and that no other signer is promised."""
        with self._context.store.read() as transaction:
            document = document_repository.require(transaction, document_id)
            person = person_repository.find(transaction, person_id) if person_id else None
            taken = _promised(transaction, document, person.id if person else None)
        empty = document.fields
        if empty and document.sealed:
            empty = documents.empty_fields(self.pdf(document_id))
        return [place.field for place in empty if place.field and place not in taken]

    def signed_pdf(self, document_id: str, *, by: str, incomplete: bool = False) -> bytes:
        """The document with every signature accepted so far, or else NotSealedYet or SealFailed.

        `incomplete` gives it without any signature that the PDF refuses.
        """
        if (failures := self._sealing.seal(document_id, retry=True)) and not incomplete:
            raise SealFailed("; ".join(map(str, failures)))
        with self._context.store.write() as transaction:
            if not document_repository.require(transaction, document_id).sealed:
                raise Conflict("no signature has been put into this document yet")
            self._context.log(transaction, AuditAction.DOWNLOAD, None, by, document=document_id)
        return self.pdf(document_id)

    def awaits_another_machine(self, document_id: str) -> bool:
        """Whether a download here would seal without the site's certificate or time stamp."""
        document = self.get(document_id)
        is_waiting = bool(document.unsealed or document.set_aside)
        return is_waiting and self._sealing.leaves_to_another_machine(document)

    def sealer(self) -> documents.Sealer:
        return self._sealing.sealer()

    def seal_waiting(self) -> None:
        self._sealing.start()


def delete_expired(context: CounterContext, transaction: Transaction) -> None:
    if count := document_repository.delete_expired(transaction):
        context.log(transaction, AuditAction.PURGE, None, "policy", documents=count)


def with_document(transaction: Transaction, request: Request, document_id: str) -> Request:
    document = document_repository.require(transaction, document_id)
    if request.document_sha256 not in (None, document.sha256):
        raise Conflict("the SHA-256 that was given is not this document's")
    return replace(request, document=document.id, document_sha256=document.sha256)


def claims(transaction: Transaction, document_id: str, person_id: str | None) -> Claims:
    document = document_repository.require(transaction, document_id)
    promised = _promised(transaction, document, person_id)
    if document.earlier_seals + len(document.sealed) + len(promised) >= MAX_SEALS:
        raise Conflict(f"the document is at the limit of {MAX_SEALS} signatures")
    return Claims(document.sealed, promised)


def note_request(transaction: Transaction, document_id: str, visit_id: str) -> None:
    document = document_repository.require(transaction, document_id)
    document = replace(document, requests=(*document.requests, visit_id))
    document_repository.save(transaction, document)


def _promised(
    transaction: Transaction, document: DocumentRecord, person_id: str | None
) -> tuple[documents.Place, ...]:
    """Somebody who is asked again, while staff have yet to decide, gets the same place again."""
    return tuple(
        visit.request.place
        for visit in document_repository.requests(transaction, document)
        if visit.request and visit.request.place
        if visit.id in document.unsealed or _may_be_accepted(transaction, visit, person_id)
    )


def _may_be_accepted(transaction: Transaction, visit: VisitRecord, asked_again: str | None) -> bool:
    if visit.state == State.SEE_STAFF:
        return asked_again is None or visit.person_id != asked_again
    return visit.state == State.WAITING and not lifecycle.lapse(transaction, visit)
