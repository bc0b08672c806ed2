"""Bringing a backup back, without undoing what must not be undone."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from sqlalchemy import func, select

from templates_store.anchor import AuditAnchor
from templates_store.copying import copy_store
from templates_store.database import Database, long_calls
from templates_store.errors import Damaged, Fault, StoreError, WrongKey
from templates_store.inventory import take_inventory
from templates_store.key_file import write_keys
from templates_store.keys import Keys
from templates_store.migrating import migrate
from templates_store.opening import format_of, unlock_and_migrate
from templates_store.paths import StorePaths
from templates_store.restore_plan import Loss, RestorePlan
from templates_store.salvage import Salvaged, salvage
from templates_store.schema import audit
from templates_store.sqlite import SqliteDatabase
from templates_store.store import sealed_root
from templates_store.trail import RESTORE, SHARE
from templates_store.transaction import Transaction
from templates_store.undo import UndoCopies


class _Condition(Enum):
    """What a restore finds in the store's place."""

    ABSENT = auto()
    READABLE = auto()
    UNREADABLE = auto()  # It is damaged, or none of the keys opens it.


@dataclass
class Restored:
    kept_history: bool = False  # the same store was still readable, so its lasting records stayed
    undo_copy: Path | None = None
    set_aside: Path | None = None  # an unreadable store
    faults: list[Fault] = field(default_factory=list)  # what was damaged and is not brought back


@dataclass(frozen=True)
class RestoreRules:
    """What the caller, who knows the meaning of the records, adds to a restore."""

    lasting: Collection[str]  # the kinds of record that keep their present state
    held: Callable[[Transaction], set[str]]  # the owners who stay even if the backup lacks them
    approve: Callable[[Loss | None], None]  # raises to stop; None stands for an unreadable store
    mend: Callable[[Transaction, list[Fault]], None]  # makes up for damaged records
    note: bytes  # for the audit entry


def restore(
    place: StorePaths, saved: Salvaged, masters: Sequence[bytes], rules: RestoreRules
) -> Restored:
    """Restore in one transaction. Erasures, a sound audit trail and lasting records stay."""
    anchor, copies = AuditAnchor(place.data_folder), UndoCopies(place)
    result = Restored()
    with long_calls(), closing(place.database()) as database, ExitStack() as stack:
        found = _condition(database, masters)
        rescued = None  # The sound part of an unreadable file, which stands in for the live store.
        if found is _Condition.UNREADABLE:
            rules.approve(None)
        if isinstance(database, SqliteDatabase) and found is not _Condition.READABLE:
            write_keys(place.key_file, masters)
            if found is _Condition.UNREADABLE:
                with suppress(StoreError):
                    rescued = stack.enter_context(
                        salvage(database.path, masters, place.data_folder)
                    )
                result.set_aside = copies.keep_unreadable(database)
            database.create()
        with database.transaction(write=True) as connection:
            now, live = database.now(connection), None
            if rescued:
                copy_store(rescued.transaction.connection, connection)
            if found is _Condition.READABLE or rescued:
                live = Transaction(connection, unlock_and_migrate(connection, masters), now)
            elif found is _Condition.UNREADABLE and not result.set_aside:
                result.set_aside = copies.keep(connection, "unreadable")
            migrate(connection)
            plan = RestorePlan(saved, live, anchor, rules.lasting, rules.held)
            if live and live.living_owners():
                rules.approve(plan.loss(live))
            if live and live.trail.length():
                result.undo_copy = copies.keep(connection, "before-restore")
            write_keys(place.key_file, masters)

            # A store that is replaced may be under a key that nobody has saved, as on a new PC.
            # A shared one keeps its key all the same, because the other counters have no other.
            keeps_master = plan.same_store or place.membership()
            master = live.keys.master if live and keeps_master else masters[-1]
            target = Transaction(connection, plan.keys(master, now), now)
            result.kept_history = plan.same_store is not None
            result.faults = plan.carry_out(target, rescued.faults if rescued else [])
            target.trail.append(RESTORE, None, rules.note)
            rules.mend(target, result.faults)
            take_inventory(target)
        if head := target.trail.new_head:
            anchor.save_head(target.keys, head)
        anchor.add_erasures(plan.erased)
        copies.erase(plan.erased, delete_unreadable=False)
    return result


def must_merge(
    place: StorePaths, saved: Salvaged, masters: Sequence[bytes], *, is_own_store: bool
) -> bool:
    """True if the backup is of one counter's own store, and this is a shared store with data.

    Going back to such a backup would destroy what all the other counters have stored.
    """
    with closing(place.database()) as database:
        if not place.membership() or _condition(database, masters) is not _Condition.READABLE:
            return False
        with long_calls(), database.transaction(write=False) as connection:
            live = Transaction(connection, Keys.unlock(sealed_root(connection), masters), now=0)
            sharing = select(func.min(audit.c.number)).where(audit.c.action == SHARE)
            return bool(live.living_owners()) and (
                is_own_store
                or live.keys.root != saved.transaction.keys.root
                or saved.transaction.trail.length() < (connection.scalar(sharing) or 0)
            )


def _condition(database: Database, masters: Sequence[bytes]) -> _Condition:
    try:
        if format_of(database) is None:
            return _Condition.ABSENT
        with database.transaction(write=False) as connection:
            Keys.unlock(sealed_root(connection), masters)
            return _Condition.UNREADABLE if database.faults(connection) else _Condition.READABLE
    except Damaged:
        return _Condition.UNREADABLE
    except WrongKey:
        if isinstance(database, SqliteDatabase):
            return _Condition.UNREADABLE
        raise  # a counter with an outdated key must not overwrite the other counters' store
