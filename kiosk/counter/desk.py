"""What every part of the counter works with."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from kiosk.counter.records import Reference
from kiosk.ink.kinds import Ink
from kiosk.matching.template import Template
from kiosk.settings import Settings
from templates_store.place import Place
from templates_store.store import Store
from templates_store.transaction import Transaction


def audit_note(by: str, where: str, **details: object) -> bytes:
    """Nothing of a customer goes in: the trail outlives their erasure."""
    return json.dumps({"by": by, "where": where, **details}).encode()


def counter_name(place: Place, settings: Settings) -> str:
    membership = place.membership()
    return membership.counter if membership else settings.counter.name


@dataclass(frozen=True)
class Desk:
    store: Store
    settings: Settings
    name: str

    def log(
        self, transaction: Transaction, action: str, handle: str | None, by: str, **details: object
    ) -> int:
        """Add to the audit trail. The entry's number also puts records in order."""
        return transaction.trail.append(action, handle, audit_note(by, self.name, **details))

    def template(self, references: Sequence[tuple[Reference, Ink]]) -> Template:
        return Template(
            [ink for reference, ink in references if not reference.learnt],
            learned=[ink for reference, ink in references if reference.learnt],
            strictness=self.settings.matching.strictness,
            weights=self.settings.matching.weights.model_dump(),
        )
