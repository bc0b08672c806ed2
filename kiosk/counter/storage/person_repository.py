"""Storing and loading people, with their references, tries, search keys and replay digests."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from kiosk.counter.errors import NotFound
from kiosk.counter.storage.encoding import decode_ink, encode_ink
from kiosk.counter.storage.record_kinds import RecordKind
from kiosk.counter.storage.record_table import RecordTable
from kiosk.counter.storage.records import PersonRecord, Reference, TryRecord
from kiosk.counter.storage.retention import service_time
from kiosk.counter.texts import checked_id, folded, without_invisibles
from kiosk.ink.kinds import Ink, Kind
from templates_store import queries
from templates_store.errors import Damaged
from templates_store.transaction import Transaction

PEOPLE = RecordTable(RecordKind.PERSON, PersonRecord)
TRIES = RecordTable(RecordKind.TRY, TryRecord)
_SEARCH_KEYS = {"pen": RecordKind.PEN_KEY, "paper": RecordKind.PAPER_KEY}


def stored_id(transaction: Transaction, person_id: str) -> str:
    """The spelling under which an ID and its locks are stored: without invisible characters.

    Format 0001 let such characters in, so somebody enrolled with them is still found by them.
    """
    person_id = checked_id(person_id)
    visible = without_invisibles(person_id)
    if visible != person_id and PEOPLE.has(transaction, folded(person_id)):
        return person_id
    return visible


def find(transaction: Transaction, person_id: str) -> PersonRecord | None:
    return PEOPLE.get(transaction, folded(stored_id(transaction, person_id)))


def require(transaction: Transaction, person_id: str) -> PersonRecord:
    if person := find(transaction, person_id):
        return person
    raise NotFound(f"ID {person_id} is not enrolled")


def owning(transaction: Transaction, handle: str | None) -> PersonRecord | None:
    return next(PEOPLE.scan(transaction, owner=handle), None) if handle else None


def save(transaction: Transaction, person: PersonRecord) -> None:
    enrolled_at = round(person.enrolled_at * 1000)
    name = folded(stored_id(transaction, person.id))
    PEOPLE.put(transaction, name, person, owner=person.handle, rank=enrolled_at)


def set_tablet_user(transaction: Transaction, handle: str, enrolled_on_tablet: bool) -> None:
    if enrolled_on_tablet:
        transaction.put(RecordKind.TABLET_USER, handle, b"", owner=handle)
    else:
        transaction.delete(RecordKind.TABLET_USER, handle)


def any_tablet_user(transaction: Transaction) -> bool:
    return transaction.holds(RecordKind.TABLET_USER)


def put_search_key(transaction: Transaction, person: PersonRecord, kind: Kind, key: bytes) -> None:
    content = person.id.encode() + b"\0" + key
    transaction.put(_SEARCH_KEYS[kind], person.handle, content, owner=person.handle)


def drop_search_keys(transaction: Transaction, person: PersonRecord) -> None:
    for record_kind in _SEARCH_KEYS.values():
        transaction.delete(record_kind, person.handle)


def search_keys(
    transaction: Transaction, kind: Kind, handles: Iterable[str] | None
) -> Iterator[tuple[str, str, bytes]]:
    """The handle, ID and identification key of these people, or of everybody for None."""
    records = (
        transaction.scan(_SEARCH_KEYS[kind])
        if handles is None
        else filter(None, (transaction.get(_SEARCH_KEYS[kind], handle) for handle in handles))
    )
    for record in records:
        person_id, key = record.content.split(b"\0", 1)
        yield str(record.owner), person_id.decode(), key


def next_reference_number(person: PersonRecord | None) -> int:
    return (
        max((reference.number for reference in person.references), default=0) + 1 if person else 1
    )


def add_reference(transaction: Transaction, handle: str, reference: Reference, ink: Ink) -> None:
    name, content = f"{handle}/{reference.number}", encode_ink(ink)
    transaction.put(RecordKind.REFERENCE, name, content, owner=handle, rank=reference.number)


def drop_references(transaction: Transaction, handle: str, references: Iterable[Reference]) -> None:
    for reference in references:
        transaction.delete(RecordKind.REFERENCE, f"{handle}/{reference.number}")


def stored_reference_numbers(transaction: Transaction, person: PersonRecord) -> set[int]:
    return {record.rank for record in transaction.scan(RecordKind.REFERENCE, owner=person.handle)}


def stored_inks(
    transaction: Transaction, person: PersonRecord, references: Sequence[Reference]
) -> list[bytes]:
    """The references' ink, still encoded, so that it can be decoded outside the write lock."""
    records = transaction.scan(RecordKind.REFERENCE, owner=person.handle)
    stored = {record.rank: record.content for record in records}
    if any(reference.number not in stored for reference in references):
        raise Damaged(f"a reference record of {person.handle} is missing")
    return [stored[reference.number] for reference in references]


def with_ink(
    transaction: Transaction, person: PersonRecord, references: Sequence[Reference]
) -> list[tuple[Reference, Ink]]:
    inks = map(decode_ink, stored_inks(transaction, person, references))
    return list(zip(references, inks, strict=True))


def stand_in_inks(transaction: Transaction, person_id: str) -> list[bytes]:
    """The stored pen references of somebody whom this ID picks at random, the same each time."""
    if (record := queries.nearest(transaction, RecordKind.PERSON, folded(person_id))) is None:
        return []
    person = PEOPLE.decode(record.content)
    return stored_inks(transaction, person, person.enrolled("pen"))


def uploads(
    transaction: Transaction, milliseconds: range
) -> Iterator[tuple[str | None, TryRecord]]:
    """The tries from files at about these times, each with its owner's handle."""
    numbers = queries.entry_numbers(transaction, milliseconds)
    for header, record in queries.scan_ranks(transaction, RecordKind.TRY, numbers):
        if not (attempt := TRIES.decode(record.content)).origin.live:
            yield header.owner, attempt


def add_try_ink(transaction: Transaction, handle: str, try_id: str, content: bytes) -> None:
    age = service_time(transaction)
    transaction.put(RecordKind.TRY_INK, try_id, content, owner=handle, service_time=age)


def write_decoy(transaction: Transaction, size: int) -> None:
    """Write zeros, so that a try for an unknown ID takes as long to store as a real one."""
    transaction.put(RecordKind.DECOY, "", bytes(size))


def has_try_ink(transaction: Transaction, try_id: str) -> bool:
    return transaction.get(RecordKind.TRY_INK, try_id) is not None


def try_ink(transaction: Transaction, try_id: str) -> Ink:
    if record := transaction.get(RecordKind.TRY_INK, try_id):
        return decode_ink(record.content)
    raise NotFound("the ink of that try is not kept")


def name_by_content(handle: str, content: bytes) -> str:
    """The name of a record that one person has only once, however often it is stored."""
    return f"{handle}/{sha256(content).hexdigest()}"


def add_replay_digest(transaction: Transaction, handle: str, digest: bytes, rank: int) -> None:
    name = name_by_content(handle, digest)
    transaction.put(RecordKind.REPLAY_DIGEST, name, digest, owner=handle, rank=rank)


def replay_digests(transaction: Transaction, handle: str, *, after: int = 0) -> list[bytes]:
    """A person's replay digests, or only those added after the audit entry numbered `after`."""
    records = transaction.scan(RecordKind.REPLAY_DIGEST, owner=handle, above=after)
    return [record.content for record in records]
