"""The counter's errors. Their messages are for staff, never for the customer."""

from templates_store.errors import StoreError, Unavailable

__all__ = [
    "BadText",
    "Conflict",
    "CounterError",
    "CounterNotReady",
    "Forbidden",
    "NewerRecord",
    "NotFound",
    "NotSealedYet",
    "SealFailed",
    "SecondPersonNeeded",
    "StoreError",
    "Unavailable",
]


class CounterError(Exception):
    """A rule does not allow this. The message names the cause."""


class BadText(CounterError, ValueError):
    """An ID, name, PIN or purpose that cannot be used."""


class NotFound(CounterError):
    """No such person, admin, token, visit or try."""


class Conflict(CounterError):
    """It exists already, or has been decided already."""


class Forbidden(CounterError):
    """The caller's role does not allow this."""


class SecondPersonNeeded(Conflict):
    """The policy wants another member of staff to accept this visit."""


class NotSealedYet(Conflict):
    """An accepted signature is safe in the store, but could not be put into its document yet."""


class SealFailed(Conflict):
    """A document cannot take an accepted signature, and waiting will not help."""


class CounterNotReady(Conflict):
    """The counter cannot take a request. `state` is "busy", "no_tablet" or "dead"."""

    def __init__(self, counter: str, state: str) -> None:
        words = {"busy": "is busy", "no_tablet": "has no tablet", "dead": "is not running"}
        super().__init__(f"counter {counter} {words[state]}")
        self.state = state


class NewerRecord(StoreError):
    """A record holds something unknown here. Ignoring it could break a rule, or lose it."""

    def __str__(self) -> str:
        return f"a {self.args[0]} record was stored by a newer version: upgrade kiosk"
