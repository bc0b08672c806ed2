"""Noticing that a lock or a replay digest was deleted, or put back to an earlier version.

Each audit entry lists the versions of such records that its transaction added (+) and removed (-).
One sealed record lists the versions that were there when the store was made, migrated or restored.
Together they give the versions that must be in the database now.
"""

from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, select

from templates_store.errors import Damaged, Fault
from templates_store.schema import records
from templates_store.transaction import INVENTORIED, Transaction, version_tag

KIND = "inventory"


def take_inventory(transaction: Transaction) -> None:
    """Accept the locks and replay digests as they are now. Call it last in a transaction."""
    transaction.finish()
    content = " ".join(versions_present(transaction)).encode()
    transaction.put(KIND, "", content, rank=transaction.trail.length())


def strike_off(transaction: Transaction, owners: Sequence[str]) -> None:
    """Call before these owners' records are deleted without an audit entry, as in an undo copy."""
    if start := transaction.get(KIND, ""):
        theirs = versions_present(transaction, records.c.owner.in_(owners))
        content = " ".join(tag for tag in start.content.decode().split() if tag not in theirs)
        transaction.put(KIND, "", content.encode(), rank=start.rank)


def versions_present(transaction: Transaction, *conditions: ColumnElement[bool]) -> set[str]:
    rows = select(records.c.kind, records.c.sealed).where(INVENTORIED, *conditions)
    stream = transaction.connection.execute(rows.execution_options(yield_per=2000))
    return {version_tag(kind, sealed) for kind, sealed in stream}


def inventory_faults(transaction: Transaction) -> Iterator[Fault]:
    try:
        start = transaction.get(KIND, "")
    except Damaged:
        start = None
    if start is None:
        yield Fault("the inventory of locks and replay digests is missing", KIND)
        return
    expected: dict[str, tuple[int, str | None]]
    expected = dict.fromkeys(start.content.decode().split(), (0, None))
    for row in transaction.trail.rows(after=start.rank):
        for change in str(row.changes or "").split():
            if change[0] == "+":
                expected[change[1:]] = row.number, row.owner
            else:
                expected.pop(change[1:], None)
    present = versions_present(transaction)
    for tag, (number, owner) in expected.items():
        if tag not in present:
            kind = tag.partition(":")[0]
            what = "replay digest (fingerprint)" if kind == "fingerprint" else kind
            whose = f" of {owner}" if owner else ""
            source = f", written with audit entry {number}," if number else ""
            message = f"a {what} record{whose}{source} was deleted or put back to an older value"
            yield Fault(message, kind, owner=owner, version=tag)
