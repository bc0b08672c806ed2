"""Reading all that is sound in a backup or a store file, and naming the rest."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, Table

from templates_store.anchor import is_handle
from templates_store.batching import MOST_ROWS, batches, sealed_size
from templates_store.checking import record_fault
from templates_store.copying import Row, insert
from templates_store.errors import Damaged, Fault, StoreError
from templates_store.inventory import inventory_faults, take_inventory
from templates_store.keys import ERASED, Keys
from templates_store.migrating import FORMATS, migrate, stored_format
from templates_store.private_files import make_folder
from templates_store.schema import audit, owners, records
from templates_store.sqlite import ReadOnlySqlite, scratch_database
from templates_store.store import sealed_root
from templates_store.trail import ENTRY_LOST, ERASING, AuditRow, new_row
from templates_store.transaction import Transaction

# An entry's note that it removed one version of a lock or a replay digest: see inventory.py.
_REMOVAL = re.compile(r"(?<!\S)-[a-z-]+:[0-9a-f]{16}")
_LONGEST_GAP = 100_000  # rows to skip in search of the next one that can be read


@dataclass(frozen=True)
class Salvaged:
    """A temporary store in today's format, with the sound part of a file."""

    transaction: Transaction
    faults: list[Fault]


@contextmanager
def salvage(file: Path, masters: Sequence[bytes], scratch_folder: Path) -> Iterator[Salvaged]:
    """The file is only read, and is closed before the block begins."""
    make_folder(scratch_folder)
    with ExitStack() as stack:
        with closing(ReadOnlySqlite(file)) as database, database.transaction(write=False) as source:
            if (found := stored_format(source)) is None:
                raise StoreError(f"{file} is not a backup of a store")
            keys = Keys.unlock(sealed_root(source), masters)
            connection, _ = stack.enter_context(scratch_database(scratch_folder))
            migrate(connection)
            copy = Transaction(connection, keys, now=0)
            copy.save_keys(keys)
            reader = _Reader(source, copy)
            insert(connection, audit, (row._asdict() for row in reader.audit_rows()))
            insert(connection, owners, reader.owner_rows())
            insert(connection, records, reader.record_rows())
        faults = reader.faults
        if faults and reader.living and not reader.owned_records:
            raise Damaged(f"{file} is damaged, and nothing in it is sound: {faults[0].message}")
        if found == FORMATS[-1]:
            named = {fault.version for fault in faults}
            faults += [
                fault
                for fault in inventory_faults(copy)
                if fault.version not in named and fault.owner not in reader.erased
            ]
        take_inventory(copy)
        yield Salvaged(copy, faults)


class _Reader:
    """Call the three methods in order: each relies on what the one before it has found."""

    def __init__(self, source: Connection, copy: Transaction) -> None:
        self._file = source.connection.dbapi_connection
        self._copy = copy
        self.faults: list[Fault] = []
        self.erased: set[str] = set()
        self.living: dict[str, bytes] = {}
        self.owned_records = 0

    def audit_rows(self) -> Iterator[AuditRow]:
        """The trail, chained anew, with a placeholder for each entry that is lost."""
        keys = self._copy.keys
        last = AuditRow(0, 0, "", None, b"")
        stored_mac = computed_mac = b""
        for row in (AuditRow(**columns) for columns in self._rows(audit)):
            if row.action in ERASING and is_handle(row.owner):
                self.erased.add(str(row.owner))  # even a damaged entry counts as an erasure
            # If only the previous entry's MAC is damaged, this one fits the MAC it should have had.
            computed = row.mac_after(stored_mac, keys)
            sound = row.mac == computed or row.mac == row.mac_after(computed_mac, keys)
            stored_mac, computed_mac = row.mac, computed
            # The number may be the damaged part, so a damaged entry counts only in the next place.
            furthest = last.number + (_LONGEST_GAP if sound else 1)
            if not last.number < row.number <= furthest:
                continue
            last_lost = row.number - 1 if sound else row.number
            for number in range(last.number + 1, last_lost + 1):
                self.faults.append(Fault(f"audit entry {number} is damaged or missing", audit.name))
                lost = new_row(keys, number, last.at_ms, ENTRY_LOST, None, b"")
                if number == row.number:
                    # Without its removals, each lock that this entry replaced would look deleted.
                    lost = lost._replace(changes=" ".join(_REMOVAL.findall(str(row.changes))))
                yield (last := lost.chained_to(last.mac, keys))
            if sound:
                yield (last := row.chained_to(last.mac, keys))

    def owner_rows(self) -> Iterator[Row]:
        for row in self._rows(owners):
            handle, wrapped = row["handle"], row["wrapped_key"]
            if isinstance(wrapped, bytes) and wrapped.count(0) > len(ERASED) // 2:
                self.erased.add(handle)  # a blanked key counts even with a few bits flipped
            elif handle not in self.erased:
                with suppress(Damaged):  # each of this owner's records will be named instead
                    self._copy.keys.unwrap(handle, wrapped)
                    self.living[handle] = wrapped
        blanks = dict.fromkeys(filter(is_handle, self.erased), ERASED)
        for handle, wrapped in (self.living | blanks).items():
            yield {"handle": handle, "wrapped_key": wrapped}

    def record_rows(self) -> Iterator[Row]:
        for row in self._rows(records):
            if row["owner"] in self.erased:
                continue
            wrapped = self.living.get(row["owner"], ERASED)
            if fault := record_fault(self._copy, [*row.values(), wrapped]):
                self.faults.append(fault)
            else:
                self.owned_records += row["owner"] is not None
                yield row

    def _rows(self, table: Table) -> Iterator[Row]:
        """Steps over the pages that SQLite cannot read."""
        assert self._file is not None
        cursor, names = self._file.cursor(), table.columns.keys()
        query = f"SELECT rowid, * FROM {table.name} WHERE rowid >= ? ORDER BY rowid LIMIT ?"
        position, size, skipped = 0, MOST_ROWS, 0
        while skipped < _LONGEST_GAP:
            try:
                found = (
                    row for row in cursor.execute(query, (position, size)) if row[0] >= position
                )
                # Format 0001 has fewer columns.
                named = ((row[0], dict(zip(names, row[1:], strict=False))) for row in found)
                rows = next(batches(named, lambda it: sealed_size(it[1])), [])
            except sqlite3.DatabaseError:
                if size > 1:
                    size = 1  # Try again row by row, so that no readable row is skipped.
                    continue
                if skipped == 0:
                    self.faults.append(Fault(f"a part of the table `{table.name}` is unreadable"))
                position, skipped = position + 1, skipped + 1
                continue
            if not rows:
                return
            yield from (columns for _, columns in rows)
            position, size, skipped = rows[-1][0] + 1, min(2 * size, MOST_ROWS), 0
