"""Adding one store's owners, records and audit entries to another."""

import math
from collections.abc import Callable, Collection, Iterator

from sqlalchemy import select

from templates_store import inventory
from templates_store.anchor import AuditAnchor
from templates_store.batching import batches, stream_records
from templates_store.copying import insert
from templates_store.paths import StorePaths
from templates_store.schema import owners, records
from templates_store.trail import ERASE, MERGE, AuditRow
from templates_store.transaction import WITH_KEYS, Header, Transaction
from templates_store.undo import UndoCopies


class Merge:
    """What the source has and the target lacks. Merging the same source again adds nothing."""

    def __init__(self, source: Transaction, target: Transaction, place: StorePaths) -> None:
        self._source, self._target = source, target
        self._present = target.living_owners()
        self._undo_copies = UndoCopies(place)
        self.erased = source.erased_owners() | target.erased_owners()
        self.erased |= AuditAnchor(place.data_folder).erased_among(
            [*self._present, *source.living_owners()]
        )
        self.new_owners = source.living_owners().keys() - self._present.keys() - self.erased
        self.owners_to_erase = self.erased & self._present.keys()
        unseen = {row.identity: row.number for row in source.trail.rows()}
        for row in target.trail.rows():
            unseen.pop(row.identity, None)
        self.new_entries = set(unseen.values())
        self.first_new_entry = min(self.new_entries, default=source.trail.length() + 1)
        # Added to the number of a new entry in the source, this gives its number in the target.
        self.entry_shift = 0

    def keep_undo_copy(self) -> None:
        self._undo_copies.keep(self._target.connection, "shared-store-before-merge")

    def carry_out(
        self,
        *,
        left_out: Collection[str],
        adapt: Callable[[Header], Header | None],
        relabel: Callable[[bytes], bytes],
        note: bytes,
    ) -> None:
        """Merge in every new owner but those who are `left_out`.

        `adapt` gives a record its header in the target, or None to leave it behind. `relabel`
        rewrites the details of each audit entry.
        """
        target = self._target
        target.save_keys(target.keys.including(self._source.keys))
        self.entry_shift = target.trail.append(MERGE, None, note) + 1 - self.first_new_entry
        for entries in batches(self._new_entries(relabel)):
            target.trail.append_merged(entries)
        for owner in self.erased - target.erased_owners():
            target.erase(owner)
            if owner in self.owners_to_erase:
                target.trail.append(ERASE, owner, note)
        incoming = self.new_owners - set(left_out)
        self._add_owners(incoming)
        for batch in batches(self._new_records(incoming, adapt), lambda record: len(record[1])):
            target.write(batch)

    def _new_entries(self, relabel: Callable[[bytes], bytes]) -> Iterator[tuple[AuditRow, bytes]]:
        for row in self._source.trail.rows(after=self.first_new_entry - 1):
            if row.number in self.new_entries:
                yield row, relabel(row.details(self._source.keys))

    def _add_owners(self, incoming: set[str]) -> None:
        source, target = self._source, self._target
        rows = (
            {"handle": handle, "wrapped_key": target.keys.rewrap(handle, key, old=source.keys)}
            for handle, key in source.living_owners().items()
            if handle in incoming
        )
        insert(target.connection, owners, rows)

    def _new_records(
        self, incoming: set[str], adapt: Callable[[Header], Header | None]
    ) -> Iterator[tuple[Header, bytes]]:
        source = self._source
        shared = {None, *self._present} - self.erased
        # Two stores from one backup start alike. A record from that time which the target lacks
        # was deleted there, so it must not come back. Unrelated stores have no such time.
        new_since = source.trail.entries(after=self.first_new_entry - 1, limit=1)
        parted_at = min(
            (int(entry.at) if entry.number > 1 else 0 for entry in new_since), default=math.inf
        )
        for row in stream_records(source.connection, WITH_KEYS.order_by(records.c.owner)):
            header = Header(*row[:-2])
            is_new = header.owner in incoming or (
                header.owner in shared and header.written >= parted_at and not self._has(header)
            )
            if is_new and header.kind != inventory.KIND and (adapted := adapt(header)):
                yield adapted, source.unseal(row).content

    def _has(self, header: Header) -> bool:
        named = select(records.c.rank).where(records.c.name == header.name)
        return self._target.connection.scalar(named) is not None
