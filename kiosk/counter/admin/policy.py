"""The policy: the rules that belong to the store, and so hold at every counter that shares it.

The store keeps only the keys that have been decided. config.toml decides the ones that are still
open, and after that the store wins. To add a key, add a field to `kiosk.settings.Policy`.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from kiosk.counter.errors import Conflict, CounterError, NewerRecord, StoreError
from kiosk.counter.storage import person_repository
from kiosk.counter.storage.audit_actions import AuditAction
from kiosk.counter.storage.retention import DAY
from kiosk.counter.storage.tables import POLICY
from kiosk.settings import LONGEST_RETENTION_DAYS, Policy, Settings
from templates_store.trail import RESTORE
from templates_store.transaction import Transaction

if TYPE_CHECKING:
    from kiosk.counter.context import CounterContext

_RETENTION = "keep_tries_days"


class ConfirmShortening(Conflict):
    """A shorter retention destroys records. Show staff the message, then repeat with `shorten`."""


class Policies:
    def __init__(self, context: "CounterContext") -> None:
        self._context = context

    def get(self) -> Policy:
        with self._context.store.read() as transaction:
            return self._context.policy(transaction)

    def set(self, changes: Mapping[str, object], *, by: str, shorten: bool = False) -> Policy:
        """Change all of these keys or none. Values may be text, as typed."""
        values = _validated(changes)
        days = values.get(_RETENTION, LONGEST_RETENTION_DAYS)
        with self._context.store.read() as transaction:
            if not shorten and days < (before := self._context.policy(transaction).keep_tries_days):
                oldest = transaction.now - days * DAY
                count = sum(past.at < oldest for past in person_repository.TRIES.scan(transaction))
                raise ConfirmShortening(
                    f"keeping tries for {days} days instead of {before} destroys each older try, "
                    f"with its ink, and any visit and receipt that is not kept as evidence: "
                    f"{count} today"
                )
        with self._context.store.write() as transaction:
            POLICY.put(transaction, "", _decided(transaction) | values)
            self._context.log(transaction, AuditAction.POLICY, None, by, **values)
            return self._context.policy(transaction)

    def adopt_settings(self) -> None:
        """Let config.toml decide the keys that the store has not decided yet."""
        # A damaged or read-only store must still open, to be checked and backed up. Nothing is
        # purged while no retention is stored.
        with suppress(StoreError):
            with self._context.store.read() as transaction:
                if not POLICY.is_empty(transaction) and not self._offered(transaction):
                    return
            with self._context.store.write() as transaction:
                POLICY.put(transaction, "", _decided(transaction) | self._offered(transaction))

    def warnings(self) -> list[str]:
        """Where this counter's config.toml disagrees with the store, or retention is undecided."""
        with self._context.store.read() as transaction:
            decided = _decided(transaction)
        found = [
            f"config.toml has {key} = {value}, but the store's policy of {decided[key]} holds: "
            "change it with `kiosk policy set`, or remove the line"
            for key, value in _configured(self._context.settings, stated_only=True).items()
            if decided.get(key) not in (None, value)
        ]
        if decided.get(_RETENTION) is None:
            found.append(
                "this store does not say how long to keep tries, so none is purged: "
                f"decide with `kiosk policy set {_RETENTION} DAYS`"
            )
        return found

    def _offered(self, transaction: Transaction) -> dict[str, Any]:
        """The undecided keys that this counter's settings decide.

        Defaults count only for a store that has run under no other machine's settings.
        """
        stated_only = not POLICY.is_empty(transaction) or self._is_inherited(transaction)
        configured = _configured(self._context.settings, stated_only=stated_only)
        return {key: configured[key] for key in configured.keys() - _decided(transaction).keys()}

    def _is_inherited(self, transaction: Transaction) -> bool:
        """Whether the store's people may have been enrolled on another machine."""
        shared = self._context.store.place.membership() is not None
        return not person_repository.PEOPLE.is_empty(transaction) and (
            shared or bool(list(transaction.trail.entries(actions=(RESTORE,))))
        )


def in_force(transaction: Transaction, settings: Settings) -> Policy:
    values = _configured(settings, stated_only=True) | (decided := _decided(transaction))
    values[_RETENTION] = decided.get(_RETENTION) or LONGEST_RETENTION_DAYS
    return Policy.model_validate(values)


def seed(transaction: Transaction, settings: Settings, *, ran_under_them: bool) -> None:
    """Give a store that has no policy one from these settings, before it is merged into another.

    Keys that config.toml leaves out get their defaults only if the store `ran_under_them`.
    """
    if POLICY.is_empty(transaction):
        POLICY.put(transaction, "", _configured(settings, stated_only=not ran_under_them))


def merge(target: Transaction, incoming: Transaction) -> None:
    """Combine two stores' policies, before the incoming records are copied.

    The target's keys win, except that nobody's tries may be kept for less time than before.
    """
    # A target that has a policy has chosen the default of every key that config.toml cannot set.
    # So the incoming store may fill in only the keys that config.toml can.
    open_keys = (
        Policy.model_fields
        if POLICY.is_empty(target)
        else _configured(Settings(), stated_only=False)
    )
    offered = {key: value for key, value in _decided(incoming).items() if key in open_keys}
    merged = offered | _decided(target)
    periods = [
        _decided(side).get(_RETENTION)
        for side in (target, incoming)
        if not person_repository.TRIES.is_empty(side)
    ]
    if None in periods:
        # One side's period is unknown. None stops purging until `kiosk policy set` decides.
        merged[_RETENTION] = None
    elif periods:
        merged[_RETENTION] = max(filter(None, [merged[_RETENTION], *periods]))
    if merged or periods:
        POLICY.put(target, "", merged)


def overruled(target: Transaction, incoming: Transaction) -> list[str]:
    """The incoming store's rules that a merge will not keep, in words."""
    if POLICY.is_empty(target):
        return []
    ruling = in_force(target, Settings()).model_dump(mode="json")
    rules = dict(_decided(incoming))
    days = rules.get(_RETENTION) or 0
    # A longer retention is lost only if there are no tries for it to protect.
    if days <= ruling[_RETENTION] or not person_repository.TRIES.is_empty(incoming):
        rules.pop(_RETENTION, None)
    return [
        f"this store has {key} = {str(value).lower()}, "
        f"but the shared store's {str(ruling[key]).lower()} holds"
        for key, value in rules.items()
        if value != ruling[key]
    ]


def _decided(transaction: Transaction) -> dict[str, Any]:
    decided = POLICY.get(transaction, "") or {}
    if decided.keys() - Policy.model_fields.keys():
        raise NewerRecord(POLICY.kind)
    return decided


def _configured(settings: Settings, *, stated_only: bool) -> dict[str, Any]:
    return {
        key: value
        for section in (settings.matching, settings.counter)
        for key, value in section.model_dump(exclude_unset=stated_only).items()
        if key in Policy.model_fields
    }


def _validated(changes: Mapping[str, object]) -> dict[str, Any]:
    if unknown := sorted(changes.keys() - Policy.model_fields.keys()):
        raise CounterError(
            f"the policy has no {unknown[0]}: it has {', '.join(Policy.model_fields)}"
        )
    try:
        return Policy.model_validate(changes).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        fault = error.errors()[0]
        raise CounterError(f"{fault['loc'][0]}: {fault['msg']}") from None
