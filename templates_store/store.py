"""An open store."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from sqlalchemy import Connection, select, true

from templates_store.database import Database
from templates_store.errors import Damaged
from templates_store.key_file import read_own_keys
from templates_store.keys import Keys
from templates_store.migrating import known_format, version
from templates_store.place import Place
from templates_store.schema import root
from templates_store.transaction import Transaction
from templates_store.witness import Witness

Clock = Callable[[], float]

_ROOT = select(root.c.sealed, version.c.version_num).join(version, true())


class Store:
    """Safe to share between threads. Time is the database's unless a clock is passed in."""

    def __init__(self, place: Place, database: Database, clock: Clock | None = None) -> None:
        self.place = place
        self.database = database
        self.witness = Witness(place.data_folder)
        self._clock = clock
        self._unlocked: tuple[bytes, Keys] | None = None

    def read(self) -> AbstractContextManager[Transaction]:
        """A snapshot that waits for no writer."""
        return self._transaction(write=False)

    def write(self) -> AbstractContextManager[Transaction]:
        """All or nothing, durable, and with every other writer locked out."""
        return self._transaction(write=True)

    def scrub(self) -> None:
        self.database.scrub()

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[Transaction]:
        with self.database.transaction(write=write) as connection:
            keys = self._keys(connection)
            now = self._clock() if self._clock else self.database.now(connection)
            transaction = Transaction(connection, keys, now, self.witness)
            yield transaction
        # The work is committed, so it must not be reported as failed.
        with suppress(OSError):
            if transaction.erased:
                self.witness.save_erasures(transaction.erased)
            if head := transaction.trail.new_head:
                self.witness.save_head(keys, head)

    def _keys(self, connection: Connection) -> Keys:
        """Looked at every time, since another process may have rotated, restored or upgraded."""
        sealed = sealed_root(connection)
        unlocked = self._unlocked
        if unlocked is None or unlocked[0] != sealed:
            masters = read_own_keys(self.place.key_file)
            self._unlocked = unlocked = sealed, Keys.unlock(sealed, masters)
        return unlocked[1]


def sealed_root(connection: Connection) -> bytes:
    row = connection.execute(_ROOT).first()
    if row is None:
        raise Damaged("the store has lost its root key: restore a backup")
    known_format(row.version_num)
    sealed: bytes = row.sealed
    return sealed
