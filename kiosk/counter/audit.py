"""Reading the audit trail."""

import json
from collections.abc import Iterator

from kiosk.counter import dossier
from kiosk.counter.dates import iso_time
from kiosk.counter.desk import Desk
from templates_store.trail import Entry


def described(entry: Entry) -> dict[str, object]:
    return {
        "number": entry.number,
        "at": iso_time(entry.at),
        "action": entry.action,
        "handle": entry.owner,
        **json.loads(entry.details or b"{}"),
    }


class Audit:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def entries(
        self, *, person_id: str | None = None, last: int | None = None
    ) -> Iterator[dict[str, object]]:
        """Oldest first."""
        with self._desk.store.read() as transaction:
            if person_id is None:
                after = 0 if last is None else transaction.trail.length() - last
                yield from map(described, transaction.trail.entries(after=after))
            else:
                handle = dossier.require(transaction, person_id).handle
                own = list(transaction.trail.entries(owner=handle))
                yield from map(described, own[-last:] if last else own)
