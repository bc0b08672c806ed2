"""A store on PostgreSQL, shared by many counters."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, create_engine, event, exc, make_url

from templates_store.database import PATIENCE_SECONDS, Database, call_seconds
from templates_store.errors import StoreError, Unavailable
from templates_store.pipeline import Pipeline, Statement

_WRITE_LOCK = int.from_bytes(b"kiosk")
_IDLE_SECONDS = 30
_SESSION = (
    f"-c lock_timeout={PATIENCE_SECONDS}s -c synchronous_commit=on"
    # A counter that hangs while it holds the write lock must not stop the others for long.
    f" -c idle_in_transaction_session_timeout={_IDLE_SECONDS}s"
    f" -c statement_timeout={PATIENCE_SECONDS + 1}s"
)
# A refused connection has no error code, only this text.
_SERVER_IS_FULL = re.compile("too many clients|remaining connection slots")
# Each erasure rewrites the root row, so a snapshot older than that row can see the erased key.
_OLDER_READERS = (
    "SELECT 1 FROM pg_stat_activity, root WHERE datname = current_database()"
    " AND pid <> pg_backend_pid() AND age(backend_xmin) >= age(root.xmin)"
)


class PostgresDatabase(Database):
    clock = "date_part('epoch', clock_timestamp())"

    def __init__(self, url: str) -> None:
        try:
            address = make_url(url)
        except (exc.ArgumentError, ValueError):
            address = None
        if address is None or address.get_backend_name() not in ("postgresql", "postgres"):
            raise StoreError("the store's URL must look like postgresql://user@host/database")
        try:
            engine = create_engine(
                address.set(drivername="postgresql+psycopg"),
                isolation_level="AUTOCOMMIT",  # `_begin` starts each transaction itself.
                pool_timeout=PATIENCE_SECONDS,
                hide_parameters=True,
                connect_args={"connect_timeout": 3, "tcp_user_timeout": 5000, "options": _SESSION},
            )
        except ImportError:
            raise StoreError(
                "the PostgreSQL driver is missing: install with the extra `postgres`"
            ) from None
        event.listen(engine, "do_connect", _connect_with_deadline)
        super().__init__(engine, address.set(query={}).render_as_string(hide_password=True))

    def scrub(self) -> bool:
        with self._connection() as connection:
            if connection.exec_driver_sql(_OLDER_READERS).first():
                return False
            # While VACUUM waits for its lock, every counter queues behind it.
            connection.exec_driver_sql("SET lock_timeout = '50ms'")
            try:
                connection.exec_driver_sql("VACUUM FULL owners")
            except exc.OperationalError:
                return False
            finally:
                connection.invalidate()  # so that no later transaction gets the short timeout
        return True

    def faults(self, connection: Connection) -> list[str]:
        return []  # the server raises on a damaged page as it reads it

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with super()._connection() as connection:
                yield connection
        except Unavailable as error:
            if _SERVER_IS_FULL.search(str(error)):
                remedy = "raise the server's max_connections to twice the counters, plus 50"
                raise Unavailable(f"{self.label}: no connection is free: {remedy}") from None
            raise

    def _begin(self, pipeline: Pipeline, *, write: bool) -> None:
        # At this level each of a writer's statements sees all that the lock's last holder wrote.
        begin = (
            ["BEGIN ISOLATION LEVEL READ COMMITTED", f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"]
            if write
            else ["BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"]
        )
        if (seconds := call_seconds.get()) > _IDLE_SECONDS:
            for limit in ("statement_timeout", "idle_in_transaction_session_timeout"):
                begin.append(f"SET LOCAL {limit} = '{seconds}s'")
        for sql in begin:
            pipeline.add(Statement(sql))

    def _end_reading(self, pipeline: Pipeline) -> None:
        # After a rollback, the driver would discard its prepared statements.
        pipeline.send(Statement("COMMIT"))


def _connect_with_deadline(_: Any, __: Any, arguments: Any, options: Any) -> Any:
    from templates_store.postgres_connection import DeadlineConnection  # needs the extra

    return DeadlineConnection.connect(*arguments, **options)
