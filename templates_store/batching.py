"""Passing over many rows in little memory, although one record may be a PDF of 25 MiB."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, Select, func

from templates_store.schema import records

MOST_ROWS, MOST_BYTES = 500, 16 * 2**20
_LARGE_BYTES = 128 * 1024

T = TypeVar("T")


def batches(items: Iterable[T], size_of: Callable[[T], int] = lambda _: 0) -> Iterator[list[T]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) >= MOST_BYTES or len(batch) == MOST_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def sealed_size(row: Mapping[str, Any]) -> int:
    return len(sealed) if isinstance(sealed := row.get("sealed"), bytes) else 0


def stream_records(
    connection: Connection, query: Select[*tuple[Any, ...]]
) -> Iterator[Row[*tuple[Any, ...]]]:
    """The rows of a query on `records`: the small ones many at a time, then each large one."""
    is_large = func.coalesce(func.length(records.c.sealed), 0) > _LARGE_BYTES
    for which, at_once in ((~is_large, MOST_ROWS), (is_large, 1)):
        with connection.execute(query.where(which).execution_options(yield_per=at_once)) as rows:
            yield from rows
