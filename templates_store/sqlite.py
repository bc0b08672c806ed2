"""A store in one SQLite file."""

import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path, PurePath
from time import monotonic, sleep, time
from typing import BinaryIO

from sqlalchemy import Connection, QueuePool, StaticPool, create_engine, exc

from templates_store.database import PATIENCE_SECONDS, Database
from templates_store.errors import Unavailable
from templates_store.pipeline import Pipeline, Statement
from templates_store.private_files import (
    make_folder,
    move,
    new_draft_name,
    open_draft,
    write_private,
)

_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.0001, 0.002


class SqliteDatabase(Database):
    clock = "python_time()"

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._inode = 0
        engine = create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            pool_use_lifo=True,  # The connection that wrote last still has its pages in memory.
            max_overflow=-1,
            hide_parameters=True,
        )
        super().__init__(engine, str(path))

    def create(self) -> None:
        """Make the empty file, in WAL mode so that readers never hold up a customer."""
        self.delete()  # SQLite would replay an old journal into the new file
        write_private(self.path, b"")
        with self._connection() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def delete(self) -> None:
        self.close()
        for file in _files(self.path):
            file.unlink(missing_ok=True)

    def move_to(self, target: Path) -> None:
        self.close()
        for file, moved in zip(_files(self.path), _files(target), strict=True):
            if file.exists():
                move(file, moved)

    def scrub(self) -> bool:
        # A checkpoint shuts writers out for as long as it waits for readers.
        with self._connection() as connection, _without_waiting(Pipeline(connection)):
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def faults(self, connection: Connection) -> list[str]:
        found = connection.exec_driver_sql("PRAGMA integrity_check(10)").scalars()
        return [f"the database file is damaged: {line}" for line in found if line != "ok"]

    def _connect(self) -> sqlite3.Connection:
        return self._open("mode=rw", "synchronous = FULL", "fullfsync = ON", "secure_delete = ON")

    def _open(self, options: str, *pragmas: str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{sqlite_uri(self.path)}?{options}",
            uri=True,
            timeout=PATIENCE_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.text_factory = _lenient_text
        connection.create_function("python_time", 0, lambda: time())
        with ExitStack() as on_error:
            on_error.callback(connection.close)  # Windows cannot move a damaged file that is open.
            try:
                for pragma in pragmas:
                    connection.execute(f"PRAGMA {pragma}")
                connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
            except UnicodeDecodeError:  # SQLite's own message quotes the damaged bytes
                raise sqlite3.DatabaseError("malformed database schema") from None
            on_error.pop_all()
        return connection

    def _begin(self, pipeline: Pipeline, *, write: bool) -> None:
        if write:
            _take_write_lock(pipeline)
        else:
            pipeline.add(Statement("BEGIN"))

    def _end_reading(self, pipeline: Pipeline) -> None:
        pass  # The pool rolls back.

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


class ReadOnlySqlite(SqliteDatabase):
    """Reads a store or a backup, even on a disk that is full or read-only."""

    def _connect(self) -> sqlite3.Connection:
        try:
            # Only a writable connection tidies its journal away.
            return self._open("mode=rw", "query_only = ON")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise
        # WAL mode needs to make a file of shared memory. Since that cannot be done, nobody else
        # has the store open, and it is safe to read without locks.
        journal = _files(self.path)[1]
        if not journal.exists() or journal.stat().st_size == 0:
            return self._open("immutable=1")
        unlocked = "win32-none" if sys.platform == "win32" else "unix-none"
        return self._open(f"mode=ro&vfs={unlocked}", "locking_mode = EXCLUSIVE")


@contextmanager
def scratch_database(folder: Path) -> Iterator[tuple[Connection, BinaryIO]]:
    """An empty database and its file, which are gone afterwards even if the program is killed."""
    make_folder(folder, portable=True)
    draft = new_draft_name(folder)
    try:
        with open_draft(draft, portable=True) as file, closing(sqlite3.connect(draft)) as raw:
            raw.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            # Without this, a page that is split keeps stale rows, which no later erasure reaches.
            raw.execute("PRAGMA secure_delete = ON")
            with suppress(PermissionError):  # Windows cannot delete a file that is open
                draft.unlink()
            engine = create_engine(
                "sqlite://", creator=lambda: raw, poolclass=StaticPool, hide_parameters=True
            )
            with engine.connect() as connection:
                yield connection, file
    except exc.OperationalError as error:
        raise Unavailable(f"{folder}: {error.orig}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so a network share's server goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def _take_write_lock(pipeline: Pipeline) -> None:
    """SQLite's own pauses grow to 100 ms, and so miss the gaps between another program's writes."""
    start = monotonic()
    with _without_waiting(pipeline):
        while True:
            try:
                return pipeline.send(Statement("BEGIN IMMEDIATE"))
            except exc.OperationalError as error:
                is_busy = getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
                if not is_busy or (waited := monotonic() - start) > PATIENCE_SECONDS:
                    raise
            sleep(min(_SHORTEST_PAUSE_SECONDS + waited / 50, _LONGEST_PAUSE_SECONDS))


@contextmanager
def _without_waiting(pipeline: Pipeline) -> Iterator[None]:
    pipeline.send(Statement("PRAGMA busy_timeout = 0"))
    try:
        yield
    finally:
        pipeline.send(Statement(f"PRAGMA busy_timeout = {PATIENCE_SECONDS * 1000:.0f}"))


def _files(database: Path) -> list[Path]:
    return [Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm")]


def _lenient_text(stored: bytes) -> str:
    """A damaged text column must fail its record's check, and not stop the whole query."""
    return stored.decode(errors="replace")
