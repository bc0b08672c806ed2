"""The records that a transaction is about to use, named so that one round trip fetches them all.

These are only hints. A record that is left out costs a round trip, often under the write lock.
"""

from collections.abc import Sequence
from itertools import product

from kiosk.counter.storage.person_repository import name_by_content
from kiosk.counter.storage.record_kinds import RecordKind
from kiosk.counter.texts import folded
from templates_store.store import Wanted
from templates_store.transaction import OwnerRange


def person(person_id: str) -> list[Wanted]:
    kinds = RecordKind.PERSON, RecordKind.LOCK, RecordKind.UPLOAD_LOCK
    return _rules() + _named(folded(person_id), *kinds)


def counter(name: str) -> list[Wanted]:
    return _rules() + _named(folded(name), RecordKind.PRESENCE, RecordKind.WAITING)


def visit(visit_id: str) -> list[Wanted]:
    return _named(visit_id, RecordKind.VISIT)


def attempt(try_id: str) -> list[tuple[str, str]]:
    return [(kind, try_id) for kind in (RecordKind.TRY, RecordKind.TRY_INK, RecordKind.TRY_BASIS)]


def references(handle: str) -> list[Wanted]:
    return [OwnerRange(RecordKind.REFERENCE, handle)]


def reasons_to_refuse(handle: str, *, digests_after: int) -> list[Wanted]:
    digests = OwnerRange(RecordKind.REPLAY_DIGEST, handle, digests_after)
    return [(RecordKind.SUSPENSION, handle), digests]


def replay_digest(handle: str, digest: bytes) -> list[Wanted]:
    return [(RecordKind.REPLAY_DIGEST, name_by_content(handle, digest))]


def evidence(visit_id: str, handle: str, stored_inks: Sequence[bytes]) -> list[Wanted]:
    """What a finished request keeps for longer than a try."""
    copies = [name_by_content(handle, content) for content in stored_inks]
    kinds = RecordKind.USED_REFERENCE, RecordKind.KEPT_REFERENCE
    return [(RecordKind.ISSUED_RECEIPT, visit_id), *product(kinds, copies)]


def _rules() -> list[Wanted]:
    return _named("", RecordKind.POLICY, RecordKind.SERVICE_CLOCK)


def _named(name: str, *kinds: RecordKind) -> list[Wanted]:
    # A name is not checked yet, and may not even be encodable.
    return [(kind, name) for kind in kinds] if name.isprintable() else []
