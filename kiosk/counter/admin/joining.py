"""Merging a counter's own store into a shared one."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kiosk.counter.admin import policy
from kiosk.counter.admin.admins import admins_in
from kiosk.counter.admin.mending import PERSONAL_LOCKS, mend
from kiosk.counter.admin.tokens import tokens_in
from kiosk.counter.context import audit_note
from kiosk.counter.errors import Conflict
from kiosk.counter.storage import holds, name_index, person_repository, visit_index
from kiosk.counter.storage.audit_actions import AuditAction
from kiosk.counter.storage.record_kinds import LASTING, RecordKind
from kiosk.counter.storage.records import PersonRecord
from kiosk.counter.storage.retention import service_time
from kiosk.counter.storage.tables import LOCKS
from kiosk.counter.storage.visit_repository import HEARTBEATS
from kiosk.counter.texts import MAX_ID, checked, folded
from kiosk.settings import Settings
from templates_store import joining
from templates_store.errors import Fault
from templates_store.merging import Merge
from templates_store.paths import Membership, StorePaths
from templates_store.salvage import Salvaged
from templates_store.transaction import Header, Transaction

# These describe one store or one running counter, and mean nothing in another store.
_LEFT_BEHIND = {
    RecordKind.DECOY,
    RecordKind.KEY_SAVED,
    RecordKind.LAST_BACKUP,
    RecordKind.POLICY,
    RecordKind.PRESENCE,
    RecordKind.SERVICE_CLOCK,
    RecordKind.WAITING,
}
_RANKED_BY_AUDIT_NUMBER = {RecordKind.TRY, RecordKind.VISIT, RecordKind.REPLAY_DIGEST}


@dataclass(frozen=True)
class Incoming:
    """What a merge is about to do to the shared store."""

    people: int
    audit_entries: int
    erasures: int  # of people, tokens and admins that the shared store still has
    staff: list[str]  # the admins and tokens that would come in, in words
    warnings: list[str]

    def __str__(self) -> str:
        words = f"people to add: {self.people}; audit entries to add: {self.audit_entries}"
        return f"{words}; erasures and revocations to repeat: {self.erasures}"


# Raises to stop the merge. Its answer says whether the incoming admins and tokens come too.
Approval = Callable[[Incoming], bool]


@dataclass(frozen=True)
class Joined:
    undo_copy: Path | None  # of this machine's own store, if it had one
    faults: list[str]


def join(
    place: StorePaths,
    url: str,
    name: str,
    *,
    key_copy: Path | None,
    by: str,
    settings: Settings | None = None,
    approve: Approval = lambda _: False,
) -> Joined:
    name = checked(name, "counter's name", MAX_ID)
    note, faults = audit_note(by, name), []
    was_alone = place.membership() is None

    def seed_policy(own: Transaction) -> None:
        policy.seed(own, settings or Settings(), ran_under_them=was_alone)

    def adopt(shared: Transaction, damage: list[Fault]) -> None:
        seed_policy(shared)
        faults.extend(mend(shared, damage))
        # This machine's earlier name would stay on the tellers' list as a dead counter.
        for beat in list(HEARTBEATS.scan(shared)):
            if folded(beat.counter) != folded(name):
                HEARTBEATS.delete(shared, folded(beat.counter))

    def merge_own(own: Salvaged, shared: Transaction) -> None:
        seed_policy(own.transaction)
        faults.extend(merge(place, own, shared, approve, note))

    membership = Membership(url, name)
    undo_copy = joining.join(place, membership, key_copy, adopt=adopt, merge=merge_own, note=note)
    return Joined(undo_copy, faults)


def merge(
    place: StorePaths,
    own: Salvaged,
    shared: Transaction,
    approve: Approval,
    note: bytes,
) -> list[str]:
    """Merge `own` into `shared`, and return what was damaged in it. IDs must not clash."""
    source = own.transaction
    source.now = shared.now
    faults = mend(source, own.faults)
    plan = Merge(source, shared, place)
    people = person_repository.PEOPLE.scan(source)
    newcomers = [person for person in people if person.handle in plan.new_owners]
    _refuse_clashes(newcomers, plan, shared)
    _refuse_erasing_the_held(plan, source, shared)

    taken = {folded(admin.name) for admin in admins_in(shared) if admin.handle not in plan.erased}
    admins = [admin for admin in admins_in(source) if admin.handle in plan.new_owners]
    twins = {admin.handle: admin.name for admin in admins if folded(admin.name) in taken}
    staff = {a.handle: f"admin {a.name}" for a in admins if a.handle not in twins} | {
        token.handle: f"{token.role} token {token.name}"
        for token in tokens_in(source)
        if token.handle in plan.new_owners
    }
    warnings = [*_warnings(source, plan, twins.values()), *policy.overruled(shared, source)]
    entries, erasures = len(plan.new_entries), len(plan.owners_to_erase)
    with_staff = approve(Incoming(len(newcomers), entries, erasures, [*staff.values()], warnings))
    if not (newcomers or entries or erasures or (staff and with_staff)):
        return faults

    plan.keep_undo_copy()
    policy.merge(shared, source)
    for person in newcomers:  # failures counted here, while the ID was unknown, are not theirs
        for kind in PERSONAL_LOCKS:
            LOCKS[kind].delete(shared, folded(person.id))
    age_shift = service_time(shared) - service_time(source)

    def adapt(header: Header) -> Header | None:
        if header.kind in _LEFT_BEHIND or header.kind.startswith(f"{RecordKind.WORD}-"):
            return None
        if header.kind not in LASTING and header.owner not in plan.new_owners:
            return None  # the shared store's enrolment of this person holds
        if header.kind == RecordKind.VISIT and header.rank not in visit_index.UNINDEXED:
            header = header._replace(rank=0)  # The first search indexes it under this store's key.
        elif header.kind in _RANKED_BY_AUDIT_NUMBER:
            header = header._replace(rank=header.rank + plan.entry_shift)
        if header.service_time is not None:
            header = header._replace(service_time=header.service_time + age_shift)
        return header

    def relabel(content: bytes) -> bytes:
        details = {"merged_from": source.keys.store_id.hex(), **json.loads(content or b"{}")}
        # A verdict's `of` is the number of its try's entry, which the merge renumbers.
        if details.get("of", 0) >= plan.first_new_entry:
            details["of"] += plan.entry_shift
        return json.dumps(details).encode()

    left_out = {*twins} if with_staff else {*twins, *staff}
    plan.carry_out(left_out=left_out, adapt=adapt, relabel=relabel, note=note)
    for person in newcomers:  # the name index is keyed differently in each store
        name_index.add(shared, person)
    return faults


def _warnings(source: Transaction, plan: Merge, twin_admins: Iterable[str]) -> Iterator[str]:
    for name in twin_admins:
        yield f"both stores have an admin {name}: the shared store's PIN holds"
    # Two stores restored from one backup hold the same people, so that is no clash of IDs.
    news = source.trail.entries(after=plan.first_new_entry - 1, actions=[AuditAction.ENROL])
    for handle in {entry.owner for entry in news} - plan.new_owners - plan.erased:
        for person in person_repository.PEOPLE.scan(source, owner=handle):
            yield f"ID {person.id} was enrolled again here, but the shared store's enrolment holds"


def _refuse_erasing_the_held(plan: Merge, *stores: Transaction) -> None:
    for store in stores:
        for handle in holds.held_owners(store) & plan.erased:
            ids = [person.id for person in person_repository.PEOPLE.scan(store, owner=handle)]
            raise Conflict(
                f"nothing was merged, as one store has erased {ids[0] if ids else 'records'} "
                "that the other has on hold: `kiosk people release` ends a hold"
            )


def _refuse_clashes(people: list[PersonRecord], plan: Merge, shared: Transaction) -> None:
    clashes = [
        person.id
        for person in people
        if (other := person_repository.find(shared, person.id)) and other.handle not in plan.erased
    ]
    if clashes:
        raise Conflict(
            f"nothing was merged, as both stores have these IDs: {', '.join(sorted(clashes))}. "
            "Erase each from one of the stores with `kiosk people erase`, then try again"
        )
