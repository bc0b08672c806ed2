"""The log of the store's faults."""

import logging

from kiosk.faults import FaultLog

_log = logging.getLogger(__name__)


def store_faults() -> FaultLog:
    begun, cleared = "the store cannot be %s: %s", "the store can be %s again"
    return FaultLog(_log, logging.ERROR, begun=begun, cleared=cleared)


def access_of(method: str) -> str:
    """Reading and writing are followed apart, because a full or locked store can still be read."""
    return "read" if method in ("GET", "HEAD") else "written"
