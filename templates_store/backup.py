"""A backup is a SQLite file of the same sealed rows, whichever database they came from."""

from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection, Table, select

from templates_store.errors import StoreError
from templates_store.migrating import migrate
from templates_store.private_files import replacing
from templates_store.schema import metadata
from templates_store.sqlite import SqliteDatabase
from templates_store.store import Store


def back_up(store: Store, target: Path, note: bytes) -> None:
    """Copy one moment of a store that may be in use."""
    if target.exists():
        raise StoreError(f"{target} already exists: a backup never replaces a file")
    with replacing(target) as draft:
        copy = SqliteDatabase(draft)
        try:
            with copy.transaction(write=True) as connection:
                migrate(connection)
                with store.read() as transaction:
                    for table in metadata.sorted_tables:
                        for rows in batches(transaction.connection, table):
                            connection.execute(table.insert(), rows)
        finally:
            copy.close()
    with store.write() as transaction:
        transaction.trail.append("backup", None, note)


def batches(connection: Connection, table: Table) -> Iterator[list[dict[str, object]]]:
    names = table.columns.keys()
    for rows in connection.execute(select(table).execution_options(yield_per=500)).partitions():
        yield [dict(zip(names, row, strict=True)) for row in rows]
