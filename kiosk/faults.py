"""Logs a fault once when it begins, and once when it has cleared."""

import logging


class FaultLog:
    """`begun` is formatted with a subject and a cause, and `cleared` with the subject."""

    def __init__(self, log: logging.Logger, level: int, *, begun: str, cleared: str) -> None:
        self._log, self._level, self._begun, self._cleared = log, level, begun, cleared
        self._causes: dict[str, str] = {}

    def failed(self, subject: str, cause: object) -> None:
        if self._causes.get(subject) != str(cause):
            self._causes[subject] = str(cause)
            self._log.log(self._level, self._begun, subject, cause)

    def worked(self, subject: str) -> None:
        if self._causes.pop(subject, None) is not None:
            self._log.info(f"cleared: {self._cleared}", subject)
