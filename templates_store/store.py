"""An open store."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any

from sqlalchemy import Connection, select

from templates_store.anchor import AuditAnchor
from templates_store.database import Database
from templates_store.errors import Damaged, StoreError, Unavailable
from templates_store.key_file import read_own_keys
from templates_store.keys import Keys
from templates_store.local_cache import LocalCache
from templates_store.lookups import lookup
from templates_store.migrating import known_format
from templates_store.paths import StorePaths
from templates_store.pipeline import Statement
from templates_store.schema import records
from templates_store.sqlite import SqliteDatabase
from templates_store.trail import ERASE, end_queries
from templates_store.transaction import BY_NAME, OwnerRange, Transaction
from templates_store.undo import UndoCopies

Clock = Callable[[], float]
Wanted = tuple[str, str] | OwnerRange  # A pair is one record's kind and name.

_ROOT = "SELECT sealed, version_num, {} FROM root, alembic_version"
_EXPIRE_EVERY_SECONDS = 3600
_SCRUB_TRIES, _SCRUB_PAUSE_SECONDS = 10, 0.02


class Store:
    """Safe to share between threads. Time is the database's unless a clock is passed in."""

    def __init__(self, place: StorePaths, database: Database, clock: Clock | None = None) -> None:
        self.place = place
        self.database = database
        self.anchor = AuditAnchor(place.data_folder)
        self.undo_copies = UndoCopies(place)
        self.local_cache = LocalCache(place.data_folder)
        # Whoever keeps records in memory is told here when some of them may have been erased.
        self.on_erasure: list[Callable[[], None]] = []
        self._clock = clock
        self._unlocked: tuple[bytes, Keys] | None = None
        # The keys as they were when this machine last compared its erasures with the store's.
        self._erasures_shared_at: Keys | None = None
        self._scrub_due = place.data_folder / "scrub.due"
        self._copies_expired_at = float("-inf")
        self._last_head = 0  # A guess at the number in the anchor, which saves a round trip.

    def read(self, ahead: Sequence[Wanted] = ()) -> AbstractContextManager[Transaction]:
        """A consistent snapshot. Reading never waits for a writer.

        The records named in `ahead` are fetched in the round trip that begins the transaction.
        """
        return self._transaction(ahead, write=False)

    def write(self, ahead: Sequence[Wanted] = ()) -> AbstractContextManager[Transaction]:
        """All or nothing, durable, and with every other writer locked out."""
        return self._transaction(ahead, write=True)

    def has(self, kind: str, name: str) -> bool:
        """Whether a record exists. This takes one round trip, so it is cheap enough to poll."""
        if (keys := self._erasures_shared_at) is not None:
            names = keys.blind_all(kind, name)
            query, _ = lookup("SELECT 1 FROM records WHERE name", names)
            rows = self.database.fetch(Statement(_ROOT.format(f"EXISTS ({query})"), names))
            if self._keys(_sealed_root(rows)) is keys:
                return bool(rows[0][-1])
        with self.read() as transaction:
            return transaction.get(kind, name) is not None

    def swap(self, replacement: Statement) -> bool:
        """Carry out a `Transaction.replacement`, without the write lock or an audit entry.

        False, with nothing changed, if the record was deleted or written again in between.
        """
        swapped = bool(self.database.fetch(replacement))
        with suppress(OSError):
            self._scrub_if_due()
        return swapped

    def scrub(self) -> bool:
        """Clear erased keys out of the database's files, without holding anybody up.

        False if a long reader is in the way. Each later write at this counter then tries again.
        """
        for _ in range(_SCRUB_TRIES):
            if self._scrub_if_due():
                return True
            time.sleep(_SCRUB_PAUSE_SECONDS)
        return False

    def owners_in_undo_copies(self, kind: str, name: str) -> set[str]:
        """Who owns that record in this machine's undo copies. A restore may have dropped them."""
        found: set[str] = set()
        for copy in self.undo_copies.databases():
            with suppress(StoreError), closing(copy), copy.transaction(write=False) as connection:
                keys = Keys.unlock(sealed_root(connection), read_own_keys(self.place.key_file))
                named = records.c.name.in_(keys.blind_all(kind, name))
                found.update(connection.scalars(select(records.c.owner).where(named)))
        return found

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def _transaction(self, ahead: Sequence[Wanted], *, write: bool) -> Iterator[Transaction]:
        with self._plain_transaction(ahead, write=write) as transaction:
            if transaction.keys is self._erasures_shared_at:
                yield transaction
                return
        # The sealed root has changed, as it does with every erasure and every restore.
        self._share_erasures()
        with self._plain_transaction(write=write) as transaction:
            yield transaction

    @contextmanager
    def _begin(self, ahead: Sequence[Wanted], *, write: bool) -> Iterator[Transaction]:
        """One round trip takes the lock, and reads the keys, the time and what is needed first."""
        ranges = [each for each in ahead if isinstance(each, OwnerRange)]
        names: set[str] = set()
        if last_keys := self._erasures_shared_at:
            names.update(*(last_keys.blind_all(*each) for each in ahead if len(each) == 2))
        queries = [Statement(_ROOT.format(self.database.clock))]
        queries += [each.query for each in ranges]
        queries += [lookup(BY_NAME, names)] if names else []
        queries += end_queries(self._last_head) if write else []
        with self.database.pipelined(*queries, write=write) as (pipeline, (root, *answers)):
            if write and isinstance(self.database, SqliteDatabase) and self.place.membership():
                # A join may have held the lock until now. Whatever is written here would be lost.
                raise Unavailable("this machine has joined a shared store: restart the program")
            keys = self._keys(_sealed_root(root))
            now = self._clock() if self._clock else root[0][-1]
            transaction = Transaction(pipeline, keys, now, self.anchor)
            transaction.ranges = {each: answers.pop(0) for each in ranges}
            if names:
                transaction.records.note_fetched(names, answers.pop(0))
            if write:
                transaction.trail.note_end(answers)
            yield transaction

    @contextmanager
    def _plain_transaction(
        self, ahead: Sequence[Wanted] = (), *, write: bool
    ) -> Iterator[Transaction]:
        with self._begin(ahead, write=write) as transaction:
            yield transaction
            transaction.finish()
            if transaction.erased:
                with suppress(OSError):  # marked first, in case the program is killed
                    self._scrub_due.touch(0o600)
        # The work is committed, so nothing below may make it look as if it had failed.
        with suppress(OSError):
            if head := transaction.trail.new_head:
                self._last_head = head.number
                self.anchor.save_head(transaction.keys, head)
        with suppress(OSError):
            if transaction.erased:
                self._note_erasures(transaction.erased)
                self._scrub_due.touch(0o600)  # another thread may have cleared the first mark
        with suppress(OSError):
            if write:
                self._scrub_if_due()
            if abs(time.time() - self._copies_expired_at) > _EXPIRE_EVERY_SECONDS:
                self._copies_expired_at = time.time()
                self.undo_copies.expire()

    def _share_erasures(self) -> None:
        """Learn the store's erasures, and repeat those that a restore elsewhere has undone."""
        known_here = self.anchor.erasures()
        with self._plain_transaction(write=False) as snapshot:
            in_store = snapshot.erased_owners()
        if undone := known_here - in_store:
            with self._plain_transaction(write=True) as transaction:
                living = transaction.living_owners()
                for owner in undone:
                    transaction.erase(owner)
                    if owner in living:
                        transaction.trail.append(ERASE, owner, b"")
        with suppress(OSError):
            self._note_erasures(in_store)
        self._erasures_shared_at = snapshot.keys

    def _note_erasures(self, owners: set[str]) -> None:
        for forget in self.on_erasure:
            forget()
        if are_new := not owners <= self.anchor.erasures():
            self.local_cache.clear()
        try:
            self.anchor.add_erasures(owners)
        finally:
            self.undo_copies.erase(owners, delete_unreadable=are_new)

    def _scrub_if_due(self) -> bool:
        if not self._scrub_due.exists():
            return True
        with suppress(StoreError):
            if self.database.scrub():
                self._scrub_due.unlink(missing_ok=True)
                return True
        return False

    def _keys(self, sealed: bytes) -> Keys:
        """Read every time, since another process may have rotated, restored or upgraded."""
        unlocked = self._unlocked
        if unlocked is None or unlocked[0] != sealed:
            masters = read_own_keys(self.place.key_file)
            self._unlocked = unlocked = sealed, Keys.unlock(sealed, masters)
        return unlocked[1]


def cache_key(transaction: Transaction) -> bytes:
    """The key of the `LocalCache` files that are good for the store as this transaction sees it."""
    return transaction.keys.derive(f"cache {sealed_root(transaction.connection).hex()}")


def sealed_root(connection: Connection) -> bytes:
    return _sealed_root(connection.exec_driver_sql(_ROOT.format("NULL")).all())


def _sealed_root(rows: Sequence[Any]) -> bytes:
    if not rows:
        raise Damaged("the store has lost its root key: restore a backup")
    known_format(rows[0][1])
    sealed: bytes = rows[0][0]
    return sealed
