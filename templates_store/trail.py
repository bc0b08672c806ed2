"""The audit trail: each entry's HMAC covers the one before it."""

import hmac
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import select

from templates_store.anchor import AuditAnchor, Head
from templates_store.keys import Keys
from templates_store.pipeline import Pipeline, Statement
from templates_store.schema import audit
from templates_store.sealing import NONCE_BYTES, seal, unseal

CUT = "trail-cut"  # the newest entry that this machine wrote was no longer there
HEAD_LOST = "head-lost"  # `audit.head` was missing or damaged
ENTRY_LOST = "entry-lost"  # stands in for an entry that was damaged in a backup
LOCK_CHANGE = "lock-change"  # carries the inventory changes of a transaction with no other entry
ERASE = "erase"
MERGE = "merge"
RESTORE = "restore"
SHARE = "share"  # a counter's own store became a shared one
# The owner of an entry with one of these actions was erased.
ERASING = (ERASE, "token-revoke", "admin-remove", "admin-reset")

_ALL = select(audit).order_by(audit.c.number).execution_options(yield_per=2000)
_NEWEST = "SELECT number, mac FROM audit ORDER BY number DESC LIMIT 1"
_NUMBERED = "SELECT number, mac FROM audit WHERE number = ?"
_APPEND = f"INSERT INTO audit ({', '.join(audit.c.keys())}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
_AMEND = "UPDATE audit SET changes = ?, mac = ? WHERE number = ?"


class Entry(NamedTuple):
    number: int
    at: float
    action: str
    owner: str | None
    details: bytes


class AuditRow(NamedTuple):
    """An entry as it is stored."""

    number: int
    at_ms: int
    action: str
    owner: str | None
    sealed: bytes
    mac: bytes = b""
    origin: bytes | None = None
    changes: str | None = None

    @property
    def identity(self) -> bytes:
        """The random nonce that the entry was first sealed with, which survives a merge."""
        return self.origin or _bytes(self.sealed)[:NONCE_BYTES]

    def details(self, keys: Keys) -> bytes:
        return unseal(keys.common, self.sealed, f"audit {self.number}")

    def mac_after(self, previous_mac: bytes, keys: Keys) -> bytes:
        fields = f"\0{self.number}\0{self.at_ms}\0{self.action}\0{self.owner}\0"
        if (self.origin, self.changes) != (None, None):
            fields += f"{_bytes(self.origin).hex()}\0{self.changes}\0"
        message = _bytes(previous_mac) + fields.encode(errors="replace") + _bytes(self.sealed)
        return hmac.digest(keys.chain, message, "sha256")

    def chained_to(self, previous_mac: bytes, keys: Keys) -> "AuditRow":
        return self._replace(mac=self.mac_after(previous_mac, keys))


def new_row(
    keys: Keys, number: int, at_ms: int, action: str, owner: str | None, details: bytes
) -> AuditRow:
    return AuditRow(number, at_ms, action, owner, seal(keys.common, details, f"audit {number}"))


def end_queries(last_head: int) -> list[Statement]:
    """What a writer needs before it can append. `last_head` is the number in the anchor."""
    return [Statement(_NEWEST), Statement(_NUMBERED, [last_head])]


class Trail:
    """The trail, within one transaction. Without an anchor, missing last entries go unnoticed."""

    def __init__(
        self, pipeline: Pipeline, keys: Keys, now: float, anchor: AuditAnchor | None
    ) -> None:
        self._pipeline = pipeline
        self._keys = keys
        self._now = now
        self._anchor = anchor
        self._last_written: AuditRow | None = None
        self._appended = 0
        self._mac_before_last = b""
        self._known_macs: dict[int, bytes] = {}  # If there are any, the newest is among them.

    def note_end(self, answers: Iterable[list[tuple[int, bytes]]]) -> None:
        """Take the rows of `end_queries`, which were read under this transaction's lock."""
        self._known_macs = {0: b""} | {n: _bytes(mac) for rows in answers for n, mac in rows}

    @property
    def new_head(self) -> Head | None:
        """To be saved in the anchor once the transaction is committed."""
        last = self._last_written
        return last and Head.of(self._keys, last.number, last.mac)

    def append(self, action: str, owner: str | None, details: bytes) -> int:
        # This entry will move the head on, so anything wrong with the old head is recorded first.
        if anchor := self._anchor:
            self._anchor = None
            if alarm := self._alarm(anchor.head(self._keys)):
                self.append(alarm, None, b"")
        row = self._next_row(round(self._now * 1000), action, owner, details)
        self._pipeline.add(Statement(_APPEND, row))
        return row.number

    def append_merged(self, entries: Iterable[tuple[AuditRow, bytes]]) -> None:
        """Add another store's entries, each with its details, under their original times."""
        for old, details in entries:
            row = self._next_row(old.at_ms, old.action, old.owner, details, old.identity)
            self._pipeline.add(Statement(_APPEND, row))

    def attach(self, changes: Iterable[str]) -> None:
        """Add inventory changes to this transaction's last entry, making one if need be."""
        if self._last_written is None:
            self.append(LOCK_CHANGE, None, b"")
        assert self._last_written is not None
        row = self._last_written._replace(changes=" ".join(changes))
        self._last_written = row = row.chained_to(self._mac_before_last, self._keys)
        self._pipeline.add(Statement(_AMEND, (row.changes, row.mac, row.number)))

    def length(self) -> int:
        return self._newest()[0]

    def committed_length(self) -> int:
        """Without this transaction's entries, whose numbers go to others if it is rolled back."""
        return self.length() - self._appended

    def rows(self, *, after: int = 0) -> Iterator[AuditRow]:
        with self._pipeline.connection.execute(_ALL.where(audit.c.number > after)) as rows:
            yield from map(AuditRow._make, rows)

    def entries(
        self,
        *,
        after: int = 0,
        owner: str | None = None,
        actions: Collection[str] = (),
        limit: int | None = None,
    ) -> Iterator[Entry]:
        """Oldest first."""
        query = _ALL.where(audit.c.number > after).limit(limit)
        if owner is not None:
            query = query.where(audit.c.owner == owner)
        if actions:
            query = query.where(audit.c.action.in_(actions))
        with self._pipeline.connection.execute(query) as rows:
            for row in map(AuditRow._make, rows):
                details = row.details(self._keys)
                yield Entry(row.number, row.at_ms / 1000, row.action, row.owner, details)

    def erased_owners(self) -> set[str]:
        erasing = audit.c.action.in_(ERASING), audit.c.owner.is_not(None)
        return set(self._pipeline.connection.scalars(select(audit.c.owner).where(*erasing)))

    def faults(self, head: Head | None) -> Iterator[str]:
        """`head` must have been read before this transaction began."""
        expected, previous_mac = 1, b""
        cuts: list[int] = []
        for row in map(AuditRow._make, self._pipeline.connection.execute(_ALL)):
            if row.number != expected:
                yield f"audit entries {expected} to {row.number - 1} were removed"
            elif row.mac != row.mac_after(previous_mac, self._keys):
                yield f"audit entry {row.number} was edited or reordered"
            elif row.action in (CUT, RESTORE) and row.origin is None:
                # A recorded cut is reported until a later restore has made the store sound again.
                cuts = [*cuts, row.number] if row.action == CUT else []
            expected, previous_mac = row.number + 1, row.mac
        yield from (f"the audit trail was cut short before entry {number}" for number in cuts)
        if head and self._alarm(head):
            yield f"the audit trail was cut short: it no longer holds entry {head.number}"

    def _next_row(
        self,
        at_ms: int,
        action: str,
        owner: str | None,
        details: bytes,
        origin: bytes | None = None,
    ) -> AuditRow:
        number, self._mac_before_last = self._newest()
        row = new_row(self._keys, number + 1, at_ms, action, owner, details)._replace(origin=origin)
        self._last_written = row = row.chained_to(self._mac_before_last, self._keys)
        self._appended += 1
        return row

    def _newest(self) -> tuple[int, bytes]:
        if last := self._last_written:
            return last.number, last.mac
        return max(self._known_macs.items()) if self._known_macs else self._read(Statement(_NEWEST))

    def _read(self, query: Statement) -> tuple[int, bytes]:
        [rows] = self._pipeline.fetch(query)
        return next(((number, _bytes(mac)) for number, mac in rows), (0, b""))

    def _alarm(self, head: Head | None) -> str | None:
        if head is None:
            return HEAD_LOST
        if (mac := self._known_macs.get(head.number)) is None:
            _, mac = self._read(Statement(_NUMBERED, [head.number]))
        return None if Head.of(self._keys, head.number, mac) == head else CUT


def _bytes(stored: object) -> bytes:
    """SQLite lets a hand edit put anything in any column; that must fail a check, not crash it."""
    return stored if isinstance(stored, bytes) else b""
