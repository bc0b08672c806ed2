"""A store in one SQLite file."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, QueuePool, create_engine

from templates_store.database import PATIENCE_SECONDS, Database
from templates_store.errors import Unavailable
from templates_store.private_files import move, replacing


class SqliteDatabase(Database):
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._inode = 0
        engine = create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            hide_parameters=True,
        )
        super().__init__(engine, str(path))

    def create(self) -> None:
        """Make the empty file, in WAL mode so that readers never hold up a customer."""
        for journal in self._files()[1:]:
            journal.unlink(missing_ok=True)  # or SQLite would replay it into the new file
        with replacing(self.path) as draft:
            connection = sqlite3.connect(draft)
            connection.execute("PRAGMA journal_mode = WAL")
            connection.close()

    def set_aside(self) -> Path:
        """Rename an unreadable store, so that nothing which might yet be saved is lost."""
        self.close()
        aside = self.path.with_name(f"unreadable-{time.time_ns()}.db")
        for file in self._files():
            if file.exists():
                move(file, file.with_name(file.name.replace(self.path.name, aside.name)))
        return aside

    def now(self, connection: Connection) -> float:
        return time.time()

    def scrub(self) -> None:
        with self._waiting_our_turn(), self._connection() as connection:
            # An open reader blocks the checkpoint without raising.
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise Unavailable(f"{self.label}: another program is reading the database")

    def faults(self, connection: Connection) -> list[str]:
        found = connection.exec_driver_sql("PRAGMA integrity_check(10)").scalars()
        return [f"the database file is damaged: {line}" for line in found if line != "ok"]

    def _files(self) -> list[Path]:
        return [Path(f"{self.path}{suffix}") for suffix in ("", "-wal", "-shm")]

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            uri=True,
            timeout=PATIENCE_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        for pragma in ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    def _begin(self, connection: Connection, *, write: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        # SQLite would go on writing to a file that was deleted or replaced under it.
        try:
            inode = self.path.stat().st_ino
        except OSError as error:
            raise Unavailable(f"{self.label}: {error.strerror}") from None
        if inode != self._inode:
            self.close()
            self._inode = inode
        with super()._connection() as connection:
            yield connection
