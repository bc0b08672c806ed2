"""Putting a machine on a shared store, together with whatever its own store holds."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from templates_store.anchor import AuditAnchor
from templates_store.copying import copy_store
from templates_store.database import long_calls
from templates_store.errors import Fault, WrongKey
from templates_store.key_file import keys_at_hand, write_keys
from templates_store.migrating import stored_format
from templates_store.opening import format_of, initialise, unlock_and_migrate
from templates_store.paths import Membership, StorePaths
from templates_store.postgres import PostgresDatabase
from templates_store.private_files import make_folder
from templates_store.salvage import Salvaged, salvage
from templates_store.sealing import new_key
from templates_store.sqlite import SqliteDatabase
from templates_store.trail import SHARE
from templates_store.transaction import Transaction
from templates_store.undo import UndoCopies


def join(
    place: StorePaths,
    membership: Membership,
    key_copy: Path | None,
    *,
    adopt: Callable[[Transaction, list[Fault]], None],
    merge: Callable[[Salvaged, Transaction], None],
    note: bytes,
) -> Path | None:
    """In an empty database this machine's store becomes the shared one; otherwise it is merged in.

    `adopt` finishes the first case and `merge` does the second. If either raises, nothing is
    changed. Returns the undo copy of this machine's store, if it had one.
    """
    masters = keys_at_hand(place.key_file, key_copy)
    anchor, local = AuditAnchor(place.data_folder), SqliteDatabase(place.database_file)
    own = undo_copy = None
    with long_calls(), closing(PostgresDatabase(membership.url)) as database, ExitStack() as stack:
        stack.callback(local.close)
        if format_of(local):
            # The write lock keeps a running kiosk from adding anything that the merge would miss.
            # The membership is saved under it too, and from then on `Store` refuses to write here.
            stack.enter_context(local.transaction(write=True))
            own = stack.enter_context(salvage(local.path, masters, place.data_folder))
        with database.transaction(write=True) as connection:
            is_empty = stored_format(connection) is None
            if is_empty and own:
                copy_store(own.transaction.connection, connection)
            elif is_empty:
                masters = masters or [new_key()]
                initialise(connection, masters[-1])
            elif not masters:
                raise WrongKey(f"{database.label} holds a store: give its key with --key")
            keys = unlock_and_migrate(connection, masters)
            # Only a machine that has been on this store has an anchor to check its trail against.
            rejoins = own is None and anchor.head(keys) is not None
            now = database.now(connection)
            shared = Transaction(connection, keys, now, anchor if rejoins else None)
            if own and is_empty:
                shared.trail.append(SHARE, None, note)
                adopt(shared, own.faults)
            elif own and own.transaction.trail.length():
                merge(own, shared)
            if own and own.transaction.trail.length():
                copies = UndoCopies(place)
                undo_copy = copies.keep(own.transaction.connection, "own-store-before-join")
            shared.trail.append("join", None, note)
            shared.finish()
            write_keys(place.key_file, masters)
        make_folder(place.data_folder)
        if head := shared.trail.new_head:
            anchor.save_head(shared.keys, head)
        place.save_membership(membership)
    with suppress(PermissionError):  # on Windows, while another program has it open
        local.delete()
    return undo_copy
