"""Transactions on a database. Writers take turns, so the audit trail can never fork."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from typing import Any

from sqlalchemy import Connection, Engine, exc

from templates_store.errors import Damaged, Unavailable
from templates_store.pipeline import Pipeline, Statement

PATIENCE_SECONDS = 10
# How long one call to a database server may take. It is longer than the wait for a lock.
call_seconds: ContextVar[float] = ContextVar("call_seconds", default=PATIENCE_SECONDS + 2)
_LONG_CALL_SECONDS = 300
_COMMIT = Statement("COMMIT")


@contextmanager
def long_calls() -> Iterator[None]:
    """Allow for statements that rewrite a whole table, as a restore's do."""
    usual = call_seconds.set(_LONG_CALL_SECONDS)
    try:
        yield
    finally:
        call_seconds.reset(usual)


class Database(ABC):
    clock: str  # The SQL for the time that every user of this database agrees on.

    def __init__(self, engine: Engine, label: str) -> None:
        self.label = label
        self._engine = engine
        # Threads queue here, fairly, rather than in the database's sleep-and-retry loop.
        self._turn = threading.Lock()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        """A reader gets a snapshot. A writer gets the one write lock, and commits at the end."""
        with self.pipelined(write=write) as (pipeline, _):
            pipeline.connection.begin()  # Otherwise Alembic would commit by itself.
            yield pipeline.connection

    @contextmanager
    def pipelined(
        self, *queries: Statement, write: bool
    ) -> Iterator[tuple[Pipeline, list[list[Any]]]]:
        """A transaction, and the rows of these queries, which take no round trip of their own."""
        with self._waiting_our_turn() if write else nullcontext(), self._connection() as connection:
            pipeline, rows = self._first_trip(
                connection, partial(self._begin, write=write), queries
            )
            yield pipeline, rows
            if write:
                pipeline.send(_COMMIT)
            else:
                self._end_reading(pipeline)

    def fetch(self, query: Statement) -> list[Any]:
        """Run one statement as a transaction of its own. It must be harmless to run twice."""
        with self._connection() as connection:
            _, [rows] = self._first_trip(connection, lambda _: None, [query])
            return rows

    def close(self) -> None:
        self._engine.dispose()

    def now(self, connection: Connection) -> float:
        return float(connection.exec_driver_sql(f"SELECT {self.clock}").scalar_one())

    @abstractmethod
    def scrub(self) -> bool:
        """Clear erased keys out of the files. False, at once, if a reader still needs them."""

    @abstractmethod
    def faults(self, connection: Connection) -> list[str]:
        """The faults that the database's own integrity check finds."""

    @abstractmethod
    def _begin(self, pipeline: Pipeline, *, write: bool) -> None: ...

    @abstractmethod
    def _end_reading(self, pipeline: Pipeline) -> None: ...

    def _first_trip(
        self,
        connection: Connection,
        begin: Callable[[Pipeline], None],
        queries: Sequence[Statement],
    ) -> tuple[Pipeline, list[list[Any]]]:
        def attempt() -> tuple[Pipeline, list[list[Any]]]:
            begin(pipeline := Pipeline(connection))
            return pipeline, pipeline.fetch(*queries)

        try:
            return attempt()
        except exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
        # The server may have restarted while this connection, and all the others, lay idle.
        self._engine.dispose()
        return attempt()

    @contextmanager
    def _waiting_our_turn(self) -> Iterator[None]:
        if not self._turn.acquire(timeout=PATIENCE_SECONDS):
            raise Unavailable(f"{self.label}: the database is locked")
        try:
            yield
        finally:
            self._turn.release()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except exc.TimeoutError:
            raise Unavailable(f"{self.label}: every connection is in use") from None
        except exc.DBAPIError as error:
            self._engine.dispose()  # so that the next try sees a repaired or restarted database
            passing = isinstance(error, exc.OperationalError) or error.connection_invalidated
            cause = str(error.orig).partition("\n")[0]
            raise (Unavailable if passing else Damaged)(f"{self.label}: {cause}") from None
