"""Reading and writing records. Each is bound to its name, kind, owner, rank and age."""

import secrets
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, select, text

from templates_store.keys import ERASED, Keys
from templates_store.schema import owners, records
from templates_store.sealing import new_key, seal, unseal
from templates_store.trail import Trail
from templates_store.witness import Witness

WITH_KEYS = select(records, owners.c.wrapped_key).outerjoin(
    owners, owners.c.handle == records.c.owner
)
INSERT = (
    "INSERT INTO records (name, kind, owner, rank, written, service_time, sealed)"
    " VALUES (:name, :kind, :owner, :rank, :written, :service_time, :sealed)"
)
_PUT = text(
    f"{INSERT} ON CONFLICT (name) DO UPDATE SET kind = excluded.kind, owner = excluded.owner,"
    " rank = excluded.rank, written = excluded.written, service_time = excluded.service_time,"
    " sealed = excluded.sealed"
)
_GET = WITH_KEYS.where(records.c.name == bindparam("name"))
_DELETE = records.delete().where(records.c.name == bindparam("blinded"))
_OF_KIND = WITH_KEYS.where(records.c.kind == bindparam("kind")).order_by(records.c.rank.desc())
_OF_OWNER = _OF_KIND.where(records.c.owner == bindparam("owner"))
_OF_ANYONE = _OF_KIND.execution_options(yield_per=200)
_WRAPPED_KEY = select(owners.c.wrapped_key).where(owners.c.handle == bindparam("owner"))


class Record(NamedTuple):
    content: bytes
    owner: str | None
    rank: int


class Transaction:
    def __init__(
        self, connection: Connection, keys: Keys, now: float, witness: Witness | None = None
    ) -> None:
        self.connection = connection
        self.keys = keys
        self.now = now
        self.trail = Trail(connection, keys, now, witness)
        self.erased: list[str] = []
        self._last_owner: tuple[str, bytes] | None = None

    def add_owner(self) -> str:
        """A random handle, with a key of its own."""
        handle, key = secrets.token_hex(12), new_key()
        row = {"handle": handle, "wrapped_key": self.keys.wrap(handle, key)}
        self.connection.execute(owners.insert(), row)
        self._last_owner = handle, key
        return handle

    def erase(self, owner: str) -> None:
        """Destroy an owner's key and records. `Store.scrub` then clears the journal of them."""
        self.connection.execute(records.delete().where(records.c.owner == owner))
        blank = owners.update().where(owners.c.handle == owner).values(wrapped_key=ERASED)
        self.connection.execute(blank)
        self._last_owner = None
        self.erased.append(owner)

    def put(
        self,
        kind: str,
        name: str,
        content: bytes,
        *,
        owner: str | None = None,
        rank: int = 0,
        service_time: int | None = None,
    ) -> None:
        """Add or replace a record. One with a `service_time` can be purged."""
        row = {
            "name": self.keys.blind(kind, name),
            "kind": kind,
            "owner": owner,
            "rank": rank,
            "written": int(self.now),
            "service_time": service_time,
        }
        sealed = seal(self._key(owner), content, _binding(*row.values()))
        self.connection.execute(_PUT, {**row, "sealed": sealed})

    def get(self, kind: str, name: str) -> Record | None:
        row = self.connection.execute(_GET, {"name": self.keys.blind(kind, name)}).first()
        return None if row is None else self.unseal(row)

    def delete(self, kind: str, name: str) -> None:
        self.connection.execute(_DELETE, {"blinded": self.keys.blind(kind, name)})

    def scan(self, kind: str, *, owner: str | None = None) -> Iterator[Record]:
        """One owner's records of a kind, or everybody's: highest rank first, read as needed."""
        query = _OF_ANYONE if owner is None else _OF_OWNER
        with self.connection.execute(query, {"kind": kind, "owner": owner}) as rows:
            yield from map(self.unseal, rows)

    def holds(self, kind: str) -> bool:
        first = select(records.c.rank).where(records.c.kind == kind).limit(1)
        return self.connection.scalar(first) is not None

    def purge(self, *, written_before: float, service_time_before: float) -> int:
        old = records.delete().where(
            records.c.service_time < int(service_time_before),
            records.c.written < int(written_before),
        )
        return self.connection.execute(old).rowcount

    def unseal(self, row: Row[*tuple[Any, ...]]) -> Record:
        """Open a row of WITH_KEYS."""
        name, kind, owner, rank, written, service_time, sealed, wrapped_key = row
        binding = _binding(name, kind, owner, rank, written, service_time)
        return Record(unseal(self._key(owner, wrapped_key), sealed, binding), owner, rank)

    def _key(self, owner: str | None, wrapped: bytes | None = None) -> bytes:
        if owner is None:
            return self.keys.common
        if self._last_owner is None or self._last_owner[0] != owner:
            wrapped = wrapped or self.connection.scalar(_WRAPPED_KEY, {"owner": owner}) or ERASED
            self._last_owner = owner, self.keys.unwrap(owner, wrapped)
        return self._last_owner[1]


def _binding(*columns: object) -> str:
    return "\0".join(map(str, columns))
