"""Which owners, records and audit entries a restore keeps, and which it takes from the backup.

The *live* store is the one being restored over. If the backup is of that same store, records of the
*lasting* kinds keep their present state, and only the other kinds go back to the backup.
"""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from sqlalchemy import func, select, text

from templates_store.anchor import AuditAnchor
from templates_store.batching import batches, sealed_size
from templates_store.checking import record_faults
from templates_store.copying import insert, rows_of
from templates_store.errors import Fault
from templates_store.inventory import inventory_faults, versions_present
from templates_store.keys import ERASED, Keys
from templates_store.salvage import Salvaged
from templates_store.schema import audit, owners, records
from templates_store.transaction import Transaction, is_inventoried

_ADD_IF_ABSENT = text(
    "INSERT INTO records (name, kind, owner, rank, written, service_time, sealed)"
    " VALUES (:name, :kind, :owner, :rank, :written, :service_time, :sealed)"
    " ON CONFLICT (name) DO NOTHING"
)


@dataclass(frozen=True)
class Loss:
    """What a restore is about to take out of a store."""

    store: Transaction
    dropped: set[str]  # owners who are not in the backup
    dropped_records: Counter[str]  # how many of each kind go with them
    reverted: set[str]  # owners whose records go back to an earlier state
    audit_entries: int


class RestorePlan:
    """What stays and what goes, worked out before anything is changed."""

    def __init__(
        self,
        saved: Salvaged,
        live: Transaction | None,
        anchor: AuditAnchor,
        lasting: Collection[str],
        held: Callable[[Transaction], set[str]],
    ) -> None:
        self._backup = backup = saved.transaction
        self._backup_faults = saved.faults
        self._rolls_back = records.c.kind.not_in(lasting)
        self.same_store = same = live if live and live.keys.root == backup.keys.root else None
        self._saved_owners = backup.living_owners()
        self._live_owners = live.living_owners() if live else {}

        self.erased = anchor.erasures() | backup.erased_owners()
        self.erased |= anchor.erased_among([*self._saved_owners, *self._live_owners])
        if live:
            self.erased |= live.erased_owners() | live.trail.erased_owners()

        self._live_faults = [*record_faults(same), *inventory_faults(same)] if same else []
        self._live_versions = self._versions(live) if live else {}
        # The spared stay as the live store has them: whoever is damaged in the backup but sound in
        # the store, and whoever is on hold but missing from the backup.
        self._spared: set[str | None] = set()
        if same:
            self._spared = {f.owner for f in saved.faults if f.kind not in lasting}
            self._spared &= self._live_versions.keys()
            self._spared -= {f.owner for f in self._live_faults if f.kind not in lasting}
            self._spared |= held(same) - self._saved_owners.keys() - self.erased
        # Owners who have only lasting records, as admins and tokens do, are not dropped.
        at_risk = self._live_versions if same else self._live_owners
        self._dropped = at_risk.keys() - self._saved_owners.keys() - self._spared - self.erased

        self._keeps_trail = (
            same is not None
            and same.trail.length() >= backup.trail.length()
            and not list(same.trail.faults(anchor.head(same.keys)))
        )

    def loss(self, live: Transaction) -> Loss:
        counts = select(records.c.owner, records.c.kind, func.count()).group_by("owner", "kind")
        dropped_records: Counter[str] = Counter()
        for owner, kind, count in live.connection.execute(counts):
            dropped_records[kind] += count if owner in self._dropped else 0
        reverted = {
            owner
            for owner, versions in self._versions(self._backup).items()
            if self._live_versions.get(owner, versions) != versions and owner not in self._spared
        }
        lost_entries = set() if self._keeps_trail else {row.identity for row in live.trail.rows()}
        if lost_entries:
            lost_entries.difference_update(row.identity for row in self._backup.trail.rows())
        return Loss(live, self._dropped, dropped_records, reverted, len(lost_entries))

    def keys(self, master: bytes, now: float) -> Keys:
        """The restored store's keys. `restored_at` tells other counters if the trail went back."""
        keys = replace(self._backup.keys, master=master)
        if self.same_store:
            keys = self.same_store.keys.including(keys)
        if self._keeps_trail:
            return keys
        return replace(keys, restored_at=max(keys.restored_at + 1, round(now * 1000)))

    def carry_out(self, target: Transaction, earlier_faults: list[Fault]) -> list[Fault]:
        """Returns the damage that remains, because neither side has a sound copy of the record.

        `earlier_faults` were found while an unreadable live store was salvaged.
        """
        connection = target.connection
        if self.same_store:
            for names in batches(fault.name for fault in self._live_faults):
                connection.execute(records.delete().where(records.c.name.in_(names)))
            spared = func.coalesce(records.c.owner, "").in_(self._spared)
            connection.execute(records.delete().where(self._rolls_back, ~spared))
        else:
            connection.execute(records.delete())
        still_sound: set[str] = set()
        for names in batches(fault.name for fault in self._backup_faults):
            query = select(records.c.name).where(records.c.name.in_(names))
            still_sound.update(connection.scalars(query))
        self._restore_owners(target)
        self._restore_records(target)
        if not self._keeps_trail:
            connection.execute(audit.delete())
            insert(connection, audit, rows_of(self._backup.connection, audit))
        target.save_keys(target.keys)

        unmet = [fault for fault in self._backup_faults if fault.name not in still_sound]
        if self._keeps_trail:
            unmet = [fault for fault in unmet if fault.kind != audit.name]
        live_faults = [*earlier_faults, *self._live_faults]
        if lost := [fault for fault in live_faults if is_inventoried(fault.kind)]:
            present = versions_present(target)
            unmet += [fault for fault in lost if fault.version not in present]
        return unmet

    def _restore_owners(self, target: Transaction) -> None:
        kept = self._live_owners if self.same_store else {}
        final = {handle: key for handle, key in kept.items() if handle not in self._dropped}
        for handle, wrapped in self._saved_owners.items():
            final[handle] = target.keys.rewrap(handle, wrapped, old=self._backup.keys)
        final |= dict.fromkeys(self.erased, ERASED)
        target.connection.execute(owners.delete())
        rows = ({"handle": handle, "wrapped_key": key} for handle, key in final.items())
        insert(target.connection, owners, rows)
        for gone in batches(self._dropped | self.erased):
            target.connection.execute(records.delete().where(records.c.owner.in_(gone)))

    def _restore_records(self, target: Transaction) -> None:
        left_out = self.erased | self._spared
        rows = rows_of(self._backup.connection, records)
        for batch in batches((row for row in rows if row["owner"] not in left_out), sealed_size):
            target.connection.execute(_ADD_IF_ABSENT, batch)

    def _versions(self, store: Transaction) -> dict[str, int]:
        """For each owner, a checksum of their records of the kinds that a restore rolls back.

        Each write seals under a new nonce, so the nonces show a change without any decrypting.
        """
        sums: dict[str, int] = {}
        nonces = select(records.c.owner, func.substr(records.c.sealed, 1, 8)).where(
            self._rolls_back, records.c.owner.is_not(None)
        )
        for owner, nonce in store.connection.execute(nonces.execution_options(yield_per=2000)):
            sums[owner] = sums.get(owner, 0) ^ hash(nonce)
        return sums
