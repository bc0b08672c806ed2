"""What each try was judged against, kept for as long as the try itself.

A try stores its own copies of the references, so enrolling again, learning, unlearning and
restoring never change its picture. Copies are named by their content, so tries share them, and
each try that uses one renews its retention.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kiosk.counter.errors import NotFound
from kiosk.counter.storage import person_repository
from kiosk.counter.storage.encoding import decode_ink
from kiosk.counter.storage.record_kinds import RecordKind
from kiosk.counter.storage.record_table import RecordTable
from kiosk.counter.storage.records import PersonRecord, Reference, TryRecord
from kiosk.counter.storage.retention import service_time
from kiosk.ink.kinds import Ink
from kiosk.matching.verdict import Strictness
from kiosk.settings import MatchingSettings, Weights
from templates_store.transaction import Transaction


@dataclass(frozen=True)
class _Basis:
    references: tuple[Reference, ...]
    copies: tuple[str, ...]  # The record name of each reference's copy.
    strictness: Strictness
    weights: dict[str, float]


_BASES = RecordTable(RecordKind.TRY_BASIS, _Basis)


def keep(
    transaction: Transaction,
    handle: str,
    try_id: str,
    references: Sequence[Reference],
    stored_inks: Sequence[bytes],
    matching: MatchingSettings,
) -> None:
    age = service_time(transaction)
    names = tuple(person_repository.name_by_content(handle, content) for content in stored_inks)
    transaction.expect((RecordKind.USED_REFERENCE, name) for name in names)
    for name, content in zip(names, stored_inks, strict=True):
        transaction.put(RecordKind.USED_REFERENCE, name, content, owner=handle, service_time=age)
    basis = _Basis(tuple(references), names, matching.strictness, matching.weights.model_dump())
    _BASES.put(transaction, try_id, basis, owner=handle, service_time=age)


def load(
    transaction: Transaction, person: PersonRecord, try_id: str, configured: MatchingSettings
) -> tuple[list[Reference], list[bytes], MatchingSettings]:
    """A try's references, their stored ink, and the matcher's settings, all as they were then.

    Format 0001 stored none of this. Its tries get the references that are older than they are,
    and the settings in config.toml, which is where that format took them from.
    """
    if basis := _BASES.get(transaction, try_id):
        copies = [
            transaction.get(RecordKind.USED_REFERENCE, name)
            or transaction.get(RecordKind.KEPT_REFERENCE, name)
            for name in basis.copies
        ]
        if None in copies:
            raise NotFound("the references of that try are not kept")
        matching = MatchingSettings(strictness=basis.strictness, weights=Weights(**basis.weights))
        return list(basis.references), [copy.content for copy in copies if copy], matching
    kind, past = (
        person_repository.try_ink(transaction, try_id).kind,
        person_repository.TRIES.get(transaction, try_id),
    )
    references = [each for each in person.of_kind(kind) if past and _existed_at(each, past)]
    return references, person_repository.stored_inks(transaction, person, references), configured


def copy_names(transaction: Transaction, try_id: str) -> tuple[str, ...]:
    basis = _BASES.get(transaction, try_id)
    return basis.copies if basis else ()


def keep_for_earlier_tries(
    transaction: Transaction, person: PersonRecord, configured: MatchingSettings
) -> None:
    """Call before dropping any reference, so that tries from format 0001 keep theirs too."""
    tries = list(person_repository.TRIES.scan(transaction, owner=person.handle))
    # Such tries are the oldest and get their copies together, so the oldest answers for all.
    if not tries or _BASES.has(transaction, tries[-1].id):
        return
    for past in tries:
        if not _BASES.has(transaction, past.id) and person_repository.has_try_ink(
            transaction, past.id
        ):
            keep(
                transaction, person.handle, past.id, *load(transaction, person, past.id, configured)
            )


def renew(
    transaction: Transaction, person: PersonRecord, try_id: str, configured: MatchingSettings
) -> None:
    """Keep a try's ink and references from now on, as its visit is when staff decide it."""
    keep_for_earlier_tries(transaction, person, configured)
    if ink := transaction.get(RecordKind.TRY_INK, try_id):
        keep(transaction, person.handle, try_id, *load(transaction, person, try_id, configured))
        person_repository.add_try_ink(transaction, person.handle, try_id, ink.content)


def former_references(transaction: Transaction, person: PersonRecord) -> Iterator[Ink]:
    """The references that are kept only because past tries were judged against them."""
    current = person_repository.stored_inks(transaction, person, person.references)
    copies = dict.fromkeys(
        copy.content
        for kind in (RecordKind.USED_REFERENCE, RecordKind.KEPT_REFERENCE)
        for copy in transaction.scan(kind, owner=person.handle)
    )
    return (decode_ink(content) for content in copies if content not in current)


def _existed_at(reference: Reference, past: TryRecord) -> bool:
    return reference.at < past.at if reference.learnt else reference.at <= past.at
