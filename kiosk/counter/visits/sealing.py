"""Putting accepted signatures into their documents.

An accept leaves a note on the document, in its own transaction. The seal is made afterwards,
outside the write lock, and stored only if no other seal got there first. Until then the note stays,
so a crash or a silent time-stamp server only delays it. If the PDF itself refuses a seal, that
signature is set aside, so that it holds up neither later signers nor the document's deletion.
"""

import logging
import threading
from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from json import detect_encoding
from typing import cast

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from kiosk import documents
from kiosk.counter.context import CounterContext
from kiosk.counter.errors import (
    Conflict,
    CounterError,
    NotFound,
    NotSealedYet,
    SealFailed,
    StoreError,
)
from kiosk.counter.storage import document_repository, person_repository, visit_repository
from kiosk.counter.storage.audit_actions import AuditAction
from kiosk.counter.storage.records import DocumentRecord, VisitRecord
from kiosk.faults import FaultLog
from kiosk.formats.files import read_at_most
from kiosk.ink.signature import Signature
from kiosk.settings import DocumentSettings
from templates_store.transaction import Transaction

_MAX_SECRET_BYTES = 2**20

_log = logging.getLogger(__name__)


class Sealing:
    def __init__(self, context: CounterContext, receipt_of: Callable[[str], bytes]) -> None:
        self._context = context
        self._receipt_of = receipt_of
        # A test must never seal with the site's real certificate.
        self._settings = DocumentSettings() if context.test else context.settings.documents
        self.has_site_settings = bool(self._settings.pkcs12 or self._settings.timestamp_url)
        self._thread = ThreadPoolExecutor(1, "sealing")
        self._one_at_a_time = threading.Lock()
        self._queued = self._closed = False
        self._held_up = FaultLog(
            _log,
            logging.WARNING,
            begun="document %s: %s",
            cleared="document %s no longer waits for its seal",
        )

    def leaves_to_another_machine(self, document: DocumentRecord) -> bool:
        """Whether its seal needs a certificate or a time-stamp server that this machine lacks."""
        return document.site_sealed and not self.has_site_settings

    def sealer(self) -> documents.Sealer:
        """The site's certificate, or else the store's own."""
        with self._context.store.read() as transaction:
            secret, receipts = map(transaction.keys.derive, ("seals", "receipts"))
        receipt_key, settings = Ed25519PrivateKey.from_private_bytes(receipts), self._settings
        if settings.pkcs12 is None:
            own = documents.store_sealer(secret, receipt_key, settings.timestamp_url)
            return replace(own, test=self._context.test)
        try:
            content = read_at_most(settings.pkcs12, _MAX_SECRET_BYTES)
            password_file = settings.pkcs12_password_file
            saved = read_at_most(password_file, _MAX_SECRET_BYTES) if password_file else b""
            password = saved.decode(detect_encoding(saved)).strip("\r\n") or None
            return documents.site_sealer(content, password, receipt_key, settings.timestamp_url)
        except UnicodeError:
            told = "documents.pkcs12_password_file in the settings is unusable: save it as UTF-8"
            raise CounterError(told) from None
        except (OSError, documents.DocumentError) as error:
            raise CounterError(f"documents.pkcs12 in the settings is unusable: {error}") from None

    def start(self) -> None:
        """Seal whatever waits, in the background."""
        if not (self._queued or self._closed):
            self._queued = True
            self._thread.submit(self._seal_waiting)

    def start_for(self, visit: VisitRecord) -> None:
        if visit.request and visit.request.document:
            self.start()

    def seal(self, document_id: str, *, retry: bool = False) -> list[SealFailed]:
        """Seal the accepted signatures, and with `retry` also those that were set aside.

        Returns why the PDF refused any. Raises NotSealedYet if the fault is not the PDF's.
        """
        failures: dict[str, SealFailed] = {}
        while visit_id := self._next(document_id, retry, skipping=failures):
            try:
                with self._one_at_a_time:
                    self._seal_one(document_id, visit_id)
            except SealFailed as failure:
                failures[visit_id] = failure
                self._set_aside(document_id, visit_id)
            except (CounterError, documents.DocumentError) as error:
                told = f"the signature is kept, but is not sealed yet: {error}"
                raise NotSealedYet(told) from error
        return list(failures.values())

    def close(self) -> None:
        """Wait for the seal that is being made. Any others are left for the next start."""
        self._closed = True
        self._thread.shutdown(cancel_futures=True)

    def _seal_waiting(self) -> None:
        self._queued = False
        try:
            with self._context.store.read() as transaction:
                waiting = document_repository.awaiting_seals(transaction)
            for document in waiting:
                # A kiosk without the site's certificate leaves it to the server that has it.
                if not self._closed and not self.leaves_to_another_machine(document):
                    self._seal_or_log(document.id)
        except StoreError as error:
            _log.error("%s", error)

    def _seal_or_log(self, document_id: str) -> None:
        try:
            for failure in self.seal(document_id):
                _log.error("document %s: %s", document_id, failure)
            self._held_up.worked(document_id)
        except NotSealedYet as error:
            self._held_up.failed(document_id, error)
        except Exception as error:
            # Only the type is logged, because the message might hold signature data.
            _log.error("sealing document %s failed with %s", document_id, type(error).__name__)

    def _next(self, document_id: str, retry: bool, skipping: Container[str]) -> str | None:
        with self._context.store.read() as transaction:
            if (document := document_repository.find(transaction, document_id)) is None:
                return None
        waiting = (*document.set_aside, *document.unsealed) if retry else document.unsealed
        return next((visit_id for visit_id in waiting if visit_id not in skipping), None)

    def _seal_one(self, document_id: str, visit_id: str) -> None:
        with self._context.store.read() as transaction:
            document = document_repository.find(transaction, document_id)
            if not document or visit_id in document.sealed:
                return
            with _blaming_the_pdf(visit_id):
                pdf = document_repository.pdf(transaction, document)
            signature = _signature(transaction, visit_id)
        appended = None
        if signature:
            receipt, sealer = self._receipt_of(visit_id), self.sealer()
            with _blaming_the_pdf(visit_id):
                appended = documents.seal(pdf, *signature, receipt, sealer)[len(pdf) :]
        with self._context.store.write() as transaction:
            self._store(transaction, document, visit_id, appended)

    def _set_aside(self, document_id: str, visit_id: str) -> None:
        with self._context.store.write() as transaction:
            document = document_repository.find(transaction, document_id)
            if document and visit_id in document.unsealed:
                set_aside = (*document.set_aside, visit_id)
                document = replace(_without(document, visit_id), set_aside=set_aside)
                document_repository.save(transaction, document)
                details = {"document": document.id, "visit": visit_id}
                self._context.log(transaction, AuditAction.SEAL_FAILED, None, "kiosk", **details)

    def _store(
        self,
        transaction: Transaction,
        before: DocumentRecord,
        visit_id: str,
        appended: bytes | None,
    ) -> None:
        now = document_repository.find(transaction, before.id)
        if not now or now.sealed != before.sealed or now == (document := _without(now, visit_id)):
            return
        visit = visit_repository.VISITS.get(transaction, visit_id)
        if not (appended and visit):  # The signer has been erased since.
            document_repository.save(transaction, document)
            return
        handle = visit_repository.handle_of(transaction, visit)
        signers = (*document.signers, handle) if handle else document.signers
        document = replace(document, sealed=(*document.sealed, visit_id), signers=signers)
        document_repository.add_part(transaction, document, appended)
        document_repository.save_for(transaction, document, document_repository.SIGNED_SECONDS)
        self._context.log(transaction, AuditAction.SEAL, handle, "kiosk", document=document.id)


@contextmanager
def _blaming_the_pdf(visit_id: str) -> Iterator[None]:
    try:
        yield
    except documents.TimeStampError:
        raise
    except (Conflict, documents.DocumentError) as error:
        told = f"the signature of request {visit_id} could not be put into the PDF: {error}"
        raise SealFailed(told) from error


def _without(document: DocumentRecord, visit_id: str) -> DocumentRecord:
    return replace(
        document,
        unsealed=tuple(each for each in document.unsealed if each != visit_id),
        set_aside=tuple(each for each in document.set_aside if each != visit_id),
    )


def _signature(
    transaction: Transaction, visit_id: str
) -> tuple[documents.Place, Signature, str] | None:
    """Where it goes, its ink and the signer's name. None if these are no longer kept."""
    visit = visit_repository.VISITS.get(transaction, visit_id)
    if not (visit and visit.last_try and visit.request and visit.request.place):
        return None
    try:
        ink = cast(Signature, person_repository.try_ink(transaction, visit.last_try.id))
    except NotFound:
        return None
    if signer := visit.request.unverified:
        return visit.request.place, ink, f"{signer.name or signer.id or 'Signer'} (not on file)"
    person = person_repository.require(transaction, visit.person_id or "")
    return visit.request.place, ink, person.name or f"ID {person.id}"
