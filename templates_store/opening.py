"""Opening a store, and making or joining one. A key is never made for a store that exists."""

from pathlib import Path

from sqlalchemy import Connection

from templates_store.database import Database
from templates_store.errors import StoreError, WrongKey
from templates_store.key_file import keys_at_hand, read_keys, write_keys
from templates_store.keys import Keys
from templates_store.migrating import FORMATS, migrate, stored_format
from templates_store.place import Membership, Place
from templates_store.postgres import PostgresDatabase
from templates_store.private_files import move
from templates_store.schema import root
from templates_store.sealing import new_key
from templates_store.sqlite import SqliteDatabase
from templates_store.store import Clock, Store, sealed_root
from templates_store.witness import Head, Witness


def open_store(place: Place, *, create: bool = True, clock: Clock | None = None) -> Store:
    database = place.database()
    if isinstance(database, SqliteDatabase) and not place.key_file.exists():
        if not create and not database.path.exists():
            raise StoreError(f"nobody is enrolled yet: there is no store at {database.label}")
        _set_up(place, database)
    found = format_of(database)
    if found is None:
        raise StoreError(
            f"the store at {database.label} has vanished, though its key is still at "
            f"{place.key_file}: bring it back with `kiosk store restore BACKUP`"
        )
    store = Store(place, database, clock)
    with (store.read if found == FORMATS[-1] else store.write)() as transaction:
        if found != FORMATS[-1]:  # only now that the key has been found right
            migrate(transaction.connection)
    return store


def join(place: Place, membership: Membership, key_copy: Path | None, note: bytes) -> None:
    """Put this machine on a PostgreSQL store, which is made if the database is empty."""
    database = PostgresDatabase(membership.url)
    masters = keys_at_hand(place.key_file, key_copy)
    place.data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with database.transaction(write=True) as connection:
            if stored_format(connection) is None:
                masters = masters or [new_key()]
                keys = _initialise(connection, masters[-1])
            elif masters:
                keys = Keys.unlock(sealed_root(connection), masters)
            else:
                raise WrongKey(f"{database.label} holds a store: give its key with --key")
            write_keys(place.key_file, masters)
        witness = Witness(place.data_folder)
        if witness.head(keys) is None:
            witness.save_head(keys, Head.of(keys, 0, b""))
        with Store(place, database).write() as transaction:
            transaction.trail.append("join", None, note)
        place.save_membership(membership)
    finally:
        database.close()


def format_of(database: Database) -> str | None:
    """None where there is no store."""
    if isinstance(database, SqliteDatabase) and not database.path.exists():
        return None
    with database.transaction(write=False) as connection:
        return stored_format(connection)


def _set_up(place: Place, database: SqliteDatabase) -> None:
    """The key gets its real name last, so a crash here never looks like a lost key or store."""
    from filelock import FileLock

    place.data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = place.key_file.with_suffix(".new")
    with FileLock(place.data_folder / "set-up.lock"):
        if place.key_file.exists():
            return
        if format_of(database) is None:
            write_keys(draft, [new_key()])
            if not database.path.exists():
                database.create()
            with database.transaction(write=True) as connection:
                keys = _initialise(connection, read_keys(draft)[-1])
                Witness(place.data_folder).save_head(keys, Head.of(keys, 0, b""))
        if draft.exists():
            move(draft, place.key_file)


def _initialise(connection: Connection, master: bytes) -> Keys:
    keys = Keys(master, new_key())
    migrate(connection)
    connection.execute(root.insert(), {"sealed": keys.sealed_root()})
    return keys
