"""Keeps the machine's pace out of the tests.

The product gives up on a store, a client or a job after some seconds of real time, and a machine
that stalls would set that off. So tests lift these limits, and the test of a limit sets its own.

`python -m tests.pace CLOCK_FILE ARGUMENT...` is `kiosk ARGUMENT...` under the same conditions.
"""

import os
import re
import sys
import time
from contextvars import ContextVar
from pathlib import Path
from unittest.mock import patch

# Only a hang lasts this long.
HANG_SECONDS = 300
ROOT = Path(__file__).parents[1]


def wait_until(reached, what="the awaited event"):
    """Gives the first true result of `reached`."""
    deadline = time.monotonic() + HANG_SECONDS
    while not (result := reached()):
        assert time.monotonic() < deadline, f"{what} never came"
        time.sleep(0.01)
    return result


def lift_store_limits():
    for module in ("database", "sqlite", "postgres"):
        patch(f"templates_store.{module}.PATIENCE_SECONDS", HANG_SECONDS).start()


def lift_postgres_limits():
    from templates_store import postgres, postgres_connection

    connect = postgres._connect_with_deadline

    def connect_patiently(dialect, record, arguments, options):
        session = re.sub(r"_timeout=\d+s", f"_timeout={HANG_SECONDS}s", options["options"])
        lifted = {"connect_timeout": HANG_SECONDS, "options": session}
        return connect(dialect, record, arguments, options | lifted)

    patch.object(postgres, "_connect_with_deadline", connect_patiently).start()
    call_seconds = ContextVar("call_seconds", default=HANG_SECONDS)
    patch.object(postgres_connection, "call_seconds", call_seconds).start()


def lift_server_limits():
    patch("kiosk.teller.connections.monotonic", lambda: 0.0).start()
    patch("kiosk.teller.server._SECONDS_TO_FINISH", HANG_SECONDS).start()
    # Uvicorn would close an idle connection just as its client uses it again.
    patch("kiosk.teller.connections._Connection.timeout_keep_alive_handler", lambda _: None).start()


def lift_pdf_limits():
    from kiosk.documents import worker

    patch.dict(worker.run.__kwdefaults__, seconds=HANG_SECONDS).start()
    patch.object(worker, "_MAX_START_SECONDS", HANG_SECONDS).start()
    patch("kiosk.formats.pdf.MAX_PAGE_SECONDS", HANG_SECONDS).start()


def lift_screen_limits():
    for limit in ("LONGEST_JOB_SECONDS", "_LONGEST_LOOK_SECONDS", "_CLOSING_SECONDS"):
        patch(f"kiosk.screens.worker.{limit}", HANG_SECONDS).start()
    patch("kiosk.screens.controller.LONGEST_JOB_SECONDS", HANG_SECONDS).start()


def store_time(clock):
    """A context in which every SQLite store takes its time from `clock`, whoever opens it."""
    return patch("templates_store.sqlite.time", clock)


class SharedClock:
    """A clock for several processes. Its time is the date of a file."""

    def __init__(self, file):
        self.file = Path(file)

    def __call__(self):
        return self.file.stat().st_mtime

    def skip(self, seconds):
        os.utime(self.file, (self() + seconds,) * 2)

    def command(self, *arguments):
        """The `kiosk` command on this clock. Start it in ROOT."""
        return [sys.executable, "-m", __name__, self.file, *arguments]


if __name__ == "__main__":
    from kiosk.cli.app import main

    lift_store_limits()
    lift_server_limits()
    lift_pdf_limits()
    with store_time(SharedClock(sys.argv[1])):
        main(sys.argv[2:])
