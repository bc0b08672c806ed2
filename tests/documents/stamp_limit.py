"""Changes the limit on a time-stamp server for one job, inside the child that does it."""

from pkgutil import resolve_name
from unittest.mock import patch


def within(seconds, job, *arguments):
    with patch("kiosk.documents.sealing.TIME_STAMP_SECONDS", seconds):
        return resolve_name(job)(*arguments)
