"""Copying sealed rows between databases. A backup is a SQLite file of such rows."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, select, text

from templates_store.batching import MOST_ROWS, batches, sealed_size, stream_records
from templates_store.migrating import known_format, migrate, stored_format
from templates_store.private_files import replacing
from templates_store.schema import metadata, records
from templates_store.sqlite import scratch_database

Row = dict[str, Any]


def rows_of(connection: Connection, table: Table) -> Iterator[Row]:
    """With whichever columns the database's format has."""
    query = select(text("*")).select_from(table)
    if table is records:
        yield from (row._asdict() for row in stream_records(connection, query))
        return
    with connection.execute(query.execution_options(yield_per=MOST_ROWS)) as rows:
        yield from (row._asdict() for row in rows)


def insert(connection: Connection, table: Table, rows: Iterable[Row]) -> None:
    for batch in batches(rows, sealed_size):
        connection.execute(table.insert(), batch)


def copy_store(source: Connection, target: Connection) -> None:
    """Into an empty database, in the source's own format."""
    migrate(target, to=known_format(stored_format(source)))
    for table in metadata.sorted_tables:
        # PostgreSQL must number the owners itself, or its sequence would fall behind.
        rows = ({n: v for n, v in row.items() if n != "serial"} for row in rows_of(source, table))
        insert(target, table, rows)


def write_copy(
    source: Connection, target: Path, inspect: Callable[[Connection], None] = lambda _: None
) -> None:
    """`inspect` is given the copy afterwards. Nothing that it changes reaches the file."""
    with scratch_database(target.parent) as (connection, scratch_file):
        copy_store(source, connection)
        connection.commit()
        with replacing(target, portable=True) as file:
            shutil.copyfileobj(scratch_file, file)
        inspect(connection)
