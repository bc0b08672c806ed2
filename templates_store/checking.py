"""Finding what is not as it was written."""

from collections.abc import Iterator

from templates_store.errors import Damaged
from templates_store.store import Store
from templates_store.transaction import WITH_KEYS, Transaction


def store_faults(store: Store) -> Iterator[str]:
    """Nothing, for a sound store."""
    try:
        with store.read() as transaction:
            head = store.witness.head(transaction.keys)
        if head is None:
            yield f"{store.witness.head_file} is missing, so a cut audit trail would go unseen"
        with store.read() as transaction:
            yield from store.database.faults(transaction.connection)
            yield from transaction.trail.faults(head)
            yield from (fault for _, fault in record_faults(transaction))
    except Damaged as error:
        yield str(error)


def record_faults(transaction: Transaction) -> Iterator[tuple[str, str]]:
    """The blinded name of each record that does not open, with the fault in words."""
    for row in transaction.connection.execute(WITH_KEYS.execution_options(yield_per=200)):
        try:
            transaction.unseal(row)
        except Damaged:
            whose = f" of {row.owner}" if row.owner else ""
            yield row.name, f"a {row.kind} record{whose} was edited or swapped"
