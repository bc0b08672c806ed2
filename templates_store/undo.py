"""Encrypted copies of a store as it was before a restore or a join, kept for 30 days."""

import time
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection, select

from templates_store import inventory
from templates_store.batching import batches
from templates_store.copying import write_copy
from templates_store.errors import StoreError
from templates_store.key_file import read_own_keys
from templates_store.keys import ERASED, Keys
from templates_store.paths import StorePaths
from templates_store.private_files import make_folder
from templates_store.schema import owners, records, root
from templates_store.sqlite import SqliteDatabase
from templates_store.transaction import Transaction

KEEP_DAYS = 30


class UndoCopies:
    """Each is a backup, whose name ends with the time at which it was made."""

    def __init__(self, place: StorePaths) -> None:
        self._folder, self._key_file = place.data_folder / "undo", place.key_file

    def keep(self, source: Connection, label: str) -> Path:
        write_copy(source, path := self._new_path(label))
        return path

    def keep_unreadable(self, database: SqliteDatabase) -> Path:
        database.move_to(path := self._new_path("unreadable"))
        return path

    def databases(self) -> list[SqliteDatabase]:
        return [SqliteDatabase(path) for path in self._folder.glob("*.backup")]

    def erase(self, handles: set[str], *, delete_unreadable: bool) -> None:
        """Erase these owners from every copy. A copy that cannot be edited has to go whole."""
        for copy in self.databases() if handles else ():
            try:
                with closing(copy), copy.transaction(write=True) as connection:
                    _erase(connection, handles, self._key_file)
            except StoreError:
                if delete_unreadable:
                    _delete_unless_open(copy)

    def expire(self) -> None:
        for copy in self.databases():
            made = copy.path.stem.rpartition("-")[2]
            # A copy dated far ahead was made under a wrong clock, and must not stay for ever.
            if made.isdecimal() and abs(time.time() - int(made) / 1e6) > KEEP_DAYS * 86_400:
                _delete_unless_open(copy)

    def _new_path(self, label: str) -> Path:
        make_folder(self._folder)
        return self._folder / f"{label}-{time.time() * 1e6:.0f}.backup"


def _delete_unless_open(copy: SqliteDatabase) -> None:
    """Windows cannot delete a file that is open. That must not spare the other copies."""
    with suppress(PermissionError):
        copy.delete()


def _erase(connection: Connection, handles: set[str], key_file: Path) -> None:
    for batch in batches(handles):
        present = owners.c.handle.in_(batch), owners.c.wrapped_key != ERASED
        if living := connection.scalars(select(owners.c.handle).where(*present)).all():
            with suppress(StoreError):  # A copy that the key does not open is erased all the same.
                sealed_root = connection.scalar(select(root.c.sealed)) or b""
                keys = Keys.unlock(sealed_root, read_own_keys(key_file))
                inventory.strike_off(Transaction(connection, keys, now=0), living)
            connection.execute(records.delete().where(records.c.owner.in_(living)))
            connection.execute(owners.update().where(*present).values(wrapped_key=ERASED))
