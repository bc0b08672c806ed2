"""Bringing a backup back, without undoing what must not be undone."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, bindparam, select, text

from templates_store.backup import batches
from templates_store.checking import record_faults
from templates_store.database import Database
from templates_store.errors import Damaged, StoreError, WrongKey
from templates_store.key_file import keys_at_hand, write_keys
from templates_store.keys import ERASED, Keys
from templates_store.migrating import migrate, stored_format
from templates_store.opening import format_of
from templates_store.place import Place
from templates_store.schema import audit, owners, records, root
from templates_store.sqlite import SqliteDatabase
from templates_store.store import sealed_root
from templates_store.trail import RESTORE
from templates_store.transaction import INSERT, Transaction
from templates_store.witness import Witness

_ADD_IF_ABSENT = text(f"{INSERT} ON CONFLICT (name) DO NOTHING")


class HoldsData(StoreError):
    """Restoring would replace something, and was not told to."""


@dataclass(frozen=True)
class Restored:
    merged: bool  # the store was still readable, so its lasting records stayed
    set_aside: Path | None


def restore(
    place: Place,
    backup: Path,
    *,
    key_copy: Path | None,
    replace: bool,
    lasting: Collection[str],
    note: bytes,
) -> Restored:
    """In one transaction. Erasures, a sound audit trail and `lasting` kinds of record stay."""
    masters = keys_at_hand(place.key_file, key_copy)
    if not masters:
        raise WrongKey("this machine has no key: give your saved copy with --key")
    with (
        closing(SqliteDatabase(backup)) as file,
        closing(place.database()) as database,
        file.transaction(write=False) as source,
    ):
        if isinstance(database, SqliteDatabase) and database.path.resolve() == backup.resolve():
            raise StoreError(f"{backup} is the store itself, not a backup")
        saved = _open_backup(source, masters, backup)
        present, holds_data = _look_at(database, masters)
        if holds_data and not replace:
            raise HoldsData(f"the store at {database.label} holds data: --force replaces it")
        write_keys(place.key_file, masters)
        set_aside = None
        if isinstance(database, SqliteDatabase) and present is None:
            set_aside = database.set_aside() if holds_data else None
            database.create()
        place.data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        witness = Witness(place.data_folder)
        keys = Keys(present.master if present else masters[-1], saved.keys.root)
        merged = present is not None and present.root == keys.root
        with database.transaction(write=True) as connection:
            migrate(connection)
            target = Transaction(connection, keys, database.now(connection))
            if not merged:
                connection.execute(records.delete())
                connection.execute(owners.delete())
            _restore_records(saved, target, lasting, witness.erasures())
            _restore_trail(saved, target, witness)
            connection.execute(root.delete())
            connection.execute(root.insert(), {"sealed": keys.sealed_root()})
            target.trail.append(RESTORE, None, note)
        if head := target.trail.new_head:
            witness.save_head(keys, head)
    return Restored(merged, set_aside)


def _open_backup(source: Connection, masters: Sequence[bytes], path: Path) -> Transaction:
    if stored_format(source) is None:
        raise StoreError(f"{path} is not a backup of a store")
    migrate(source)  # rolled back afterwards, so the file stays as it is
    saved = Transaction(source, Keys.unlock(sealed_root(source), masters), now=0)
    for _, fault in record_faults(saved):
        raise Damaged(f"{path} is damaged, so nothing was restored: {fault}")
    return saved


def _look_at(database: Database, masters: Sequence[bytes]) -> tuple[Keys | None, bool]:
    """The keys of the store that is there, if it is readable, and whether it may hold data."""
    try:
        if format_of(database) is None:
            return None, False
        with database.transaction(write=False) as connection:
            if database.faults(connection):
                return None, True
            keys = Keys.unlock(sealed_root(connection), masters)
            return keys, connection.scalar(select(owners.c.serial).limit(1)) is not None
    except (Damaged, WrongKey):
        return None, True


def _restore_records(
    saved: Transaction, target: Transaction, lasting: Collection[str], erasures: set[str]
) -> None:
    connection = target.connection
    if spoilt := [{"spoilt": name} for name, _ in record_faults(target)]:
        connection.execute(records.delete().where(records.c.name == bindparam("spoilt")), spoilt)
    present = _wrapped_keys(connection)
    erased = erasures | {handle for handle, wrapped in present.items() if wrapped == ERASED}

    # Whoever was added since the backup goes, unless all of their records are of lasting kinds.
    rolled_back = records.c.kind.not_in(lasting)
    losing = set(connection.scalars(select(records.c.owner).where(rolled_back).distinct()))
    connection.execute(records.delete().where(rolled_back))
    final = {handle: wrapped for handle, wrapped in present.items() if handle not in losing}
    for handle, wrapped in _wrapped_keys(saved.connection).items():
        final[handle] = target.keys.rewrap(handle, wrapped, old=saved.keys)
    final |= dict.fromkeys(erased, ERASED)
    connection.execute(owners.delete())
    if final:
        rows = [{"handle": handle, "wrapped_key": wrapped} for handle, wrapped in final.items()]
        connection.execute(owners.insert(), rows)
    living = select(owners.c.handle).where(
        owners.c.handle == records.c.owner, owners.c.wrapped_key != ERASED
    )
    connection.execute(records.delete().where(records.c.owner.is_not(None), ~living.exists()))

    for batch in batches(saved.connection, records):
        if kept := [row for row in batch if row["owner"] not in erased]:
            connection.execute(_ADD_IF_ABSENT, kept)


def _wrapped_keys(connection: Connection) -> dict[str, bytes]:
    return {row.handle: row.wrapped_key for row in connection.execute(select(owners))}


def _restore_trail(saved: Transaction, target: Transaction, witness: Witness) -> None:
    """A sound trail that runs past the backup's is the better record, and stays."""
    sound = not list(target.trail.faults(witness.head(target.keys)))
    if sound and target.trail.length() >= saved.trail.length():
        return
    target.connection.execute(audit.delete())
    for rows in batches(saved.connection, audit):
        target.connection.execute(audit.insert(), rows)
