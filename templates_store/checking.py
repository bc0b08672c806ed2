"""Finding records and audit entries that were damaged, edited or removed."""

from collections.abc import Iterator, Sequence
from typing import Any

from templates_store.anchor import Head
from templates_store.batching import stream_records
from templates_store.database import long_calls
from templates_store.errors import Damaged, Fault
from templates_store.inventory import inventory_faults
from templates_store.store import Store
from templates_store.transaction import WITH_KEYS, Transaction, version_tag


def store_faults(store: Store) -> list[str]:
    """Empty for a sound store."""
    faults = []
    try:
        with store.read() as transaction:
            head = store.anchor.head(transaction.keys)
        if head is None:
            file = store.anchor.head_file
            faults.append(f"{file} is missing, so a cut audit trail would go unseen")
        with long_calls(), store.read() as transaction:
            faults.extend(store.database.faults(transaction.connection))
            faults.extend(content_faults(transaction, head))
    except Damaged as error:
        faults.append(str(error))
    return faults


def content_faults(transaction: Transaction, head: Head | None) -> Iterator[str]:
    yield from transaction.trail.faults(head)
    yield from (fault.message for fault in record_faults(transaction))
    yield from (fault.message for fault in inventory_faults(transaction))
    for owner in transaction.trail.erased_owners() - transaction.erased_owners():
        yield f"the erasure or revocation of {owner} is damaged or was undone"


def record_faults(transaction: Transaction) -> Iterator[Fault]:
    for row in stream_records(transaction.connection, WITH_KEYS):
        if fault := record_fault(transaction, row):
            yield fault


def record_fault(transaction: Transaction, row: Sequence[Any]) -> Fault | None:
    """What is wrong with a row of WITH_KEYS, if anything."""
    try:
        transaction.unseal(row)
    except Damaged:
        name, kind, owner, *_, sealed, _ = row
        whose = f" of {owner}" if owner else ""
        message = f"a {kind} record{whose} was damaged, edited or swapped"
        return Fault(message, str(kind), str(name), owner, version_tag(kind, sealed))
    return None
