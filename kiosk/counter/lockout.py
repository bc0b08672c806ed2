"""Locking a name after failures in a row, for a time that doubles up to a day."""

from dataclasses import dataclass, replace

from kiosk.counter.retention import DAY, service_time
from kiosk.counter.shelves import RecordKind, Shelf
from kiosk.counter.texts import folded
from templates_store.transaction import Transaction


@dataclass(frozen=True)
class Lock:
    failures: int = 0
    since: float = 0.0
    seconds: float = 0.0  # of the latest lock, which the next one doubles

    def seconds_left(self, now: float) -> float:
        return max(0.0, self.seconds - max(now - self.since, 0.0))


class Lockout:
    """It knows names, not people, so an unknown name locks exactly like a known one."""

    def __init__(self, kind: RecordKind, max_failures: int, first_seconds: float) -> None:
        self._shelf = Shelf(kind, Lock)
        self._max_failures = max_failures
        self._first_seconds = first_seconds

    def get(self, transaction: Transaction, name: str) -> Lock:
        return self._shelf.get(transaction, folded(name)) or Lock()

    def seconds_left(self, transaction: Transaction, name: str) -> float:
        return self.get(transaction, name).seconds_left(transaction.now)

    def reserve(self, transaction: Transaction, name: str) -> bool:
        """Count a failure in advance, for `clear` to take back. False if the name is locked."""
        lock, now = self.get(transaction, name), transaction.now
        if lock.seconds_left(now):
            if lock.since > now:  # set under a clock that ran ahead: start it again from today
                self._put(transaction, name, replace(lock, since=now))
            return False
        if lock.failures + 1 < self._max_failures:
            self._put(transaction, name, replace(lock, failures=lock.failures + 1))
        else:
            seconds = min(max(2 * lock.seconds, self._first_seconds), DAY)
            self._put(transaction, name, Lock(0, now, seconds))
        return True

    def clear(self, transaction: Transaction, name: str) -> None:
        # Written rather than deleted, so that a restore does not bring an old lock back.
        self._put(transaction, name, Lock())

    def forget(self, transaction: Transaction, name: str) -> None:
        transaction.delete(self._shelf.kind, folded(name))

    def _put(self, transaction: Transaction, name: str, lock: Lock) -> None:
        self._shelf.put(transaction, folded(name), lock, service_time=service_time(transaction))
