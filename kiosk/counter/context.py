"""What all the counter's services share: the store, the settings and the counter's name."""

import json
from dataclasses import dataclass

from kiosk.counter.admin.policy import in_force
from kiosk.counter.storage import person_repository, retention
from kiosk.counter.storage.audit_actions import AuditAction
from kiosk.counter.storage.record_kinds import RecordKind
from kiosk.counter.storage.records import PersonRecord
from kiosk.counter.verification.lockout import Lockout
from kiosk.settings import MatchingSettings, Policy, Settings
from templates_store.paths import StorePaths
from templates_store.store import Store
from templates_store.transaction import Transaction


def audit_note(by: str, where: str, **details: object) -> bytes:
    """An audit entry's details. Give no personal data, because erasure leaves the trail."""
    return json.dumps({"by": by, "where": where, **details}).encode()


def counter_name(place: StorePaths, settings: Settings) -> str:
    membership = place.membership()
    return membership.counter if membership else settings.counter.name


@dataclass(frozen=True)
class CounterContext:
    store: Store
    settings: Settings
    name: str
    test: bool = False  # Receipts say that they are tests.

    def log(
        self,
        transaction: Transaction,
        action: AuditAction,
        handle: str | None,
        by: str,
        **details: object,
    ) -> int:
        """Append an audit entry and return its number, which callers use to order records."""
        return transaction.trail.append(action, handle, audit_note(by, self.name, **details))

    def policy(self, transaction: Transaction) -> Policy:
        """Read afresh each time, so that a change holds at once at every counter."""
        return in_force(transaction, self.settings)

    def matching(self, transaction: Transaction) -> MatchingSettings:
        """This counter's weights and calibration, with the store's strictness."""
        strictness = self.policy(transaction).strictness
        return self.settings.matching.model_copy(update={"strictness": strictness})

    def lockout(self, transaction: Transaction, *, live: bool) -> Lockout:
        """Live ink and uploads are counted apart, so neither can lock or unlock the other."""
        policy = self.policy(transaction)
        kind = RecordKind.LOCK if live else RecordKind.UPLOAD_LOCK
        # In a sandbox, one test's uploads must not lock out the next test's.
        minutes = 0 if self.test and not live else policy.lock_minutes
        return Lockout(kind, policy.max_failures, minutes * 60)

    def unlock(self, transaction: Transaction, person: PersonRecord) -> None:
        for live in (True, False):
            lockout = self.lockout(transaction, live=live)
            lockout.clear(transaction, person_repository.stored_id(transaction, person.id))

    def purge_when_due(self, transaction: Transaction) -> None:
        if not retention.purge_is_due(transaction):
            return
        days = self.policy(transaction).keep_tries_days
        if purged := retention.purge(transaction, days):
            self.log(
                transaction, AuditAction.PURGE, None, "policy", keep_tries_days=days, records=purged
            )
