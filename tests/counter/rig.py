"""A counter on a real store, SQLite or PostgreSQL, with a clock that the test moves."""

import atexit
import os
import secrets
import sqlite3
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import gettempdir
from zlib import crc32

import psycopg
import pytest
from filelock import ReadWriteLock

from drivers.events import DeviceInfo, DeviceKind
from kiosk.counter.admin import maintenance
from kiosk.counter.counter import Counter
from kiosk.counter.storage.records import Readiness
from kiosk.formats.reading import read_bytes
from kiosk.formats.writing import encode
from kiosk.settings import Settings
from kiosk.synthetic import Signer
from templates_store.opening import open_store
from templates_store.paths import StorePaths

TABLET = DeviceInfo("Test tablet", DeviceKind.TABLET, 150, 90, has_pressure=True)
MOUSE = DeviceInfo("Mouse", DeviceKind.MOUSE, 150, 90)
MINUTE, DAY = 60, 86_400

# Making and dropping a database takes longer than most tests do, so each is used again.
_emptied_databases = []
_EMPTY_THE_DATABASE = """
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid();
DROP SCHEMA IF EXISTS public CASCADE;
CREATE SCHEMA public
"""


class Clock:
    """It stands still until the test moves it, so a slow machine times nothing out."""

    def __init__(self, now=1_800_000_000.0):
        self.now = now

    def __call__(self):
        return self.now


@cache
def genuine(n, signer=1):
    return Signer(signer).genuine(n)


def stranger(n):
    return genuine(n, signer=99)


def files(signer=1):
    return {f"{n}.csv": genuine(n, signer) for n in range(5)}


@cache
def scan(n, signer=1):
    return read_bytes(encode(genuine(n, signer), "png"), "scan.png")


def scans():
    return {f"{n}.png": scan(n) for n in range(5)}


def enrol(counter, person_id="1001", signer=1, name="Demo signer", **options):
    return counter.enrolments.from_files(person_id, files(signer), by="admin", name=name, **options)


def sign(counter, signature, person_id="1001", device=TABLET):
    return counter.visits.walk_up(person_id).sign(signature, device)


def ask(counter, person_id="1001", **options):
    counter.presence.beat(Readiness.READY)
    return counter.requests.ask(counter.name, person_id, "Withdrawal", by="teller", **options)


def request_and_sign(counter, signature, person_id="1001", device=TABLET, agree=True, **options):
    visit = counter.visits.answer(asked := ask(counter, person_id, **options))
    if agree and (question := visit.consent_question()):
        visit.agree(question, f"Agreed: {question.topic}")
    visit.sign(signature, device)
    return counter.visits.get(asked.id)


def lock_out(counter, person_id="1001"):
    return [sign(counter, stranger(n), person_id).reply for n in range(3)]


def run_for(counter, clock, days):
    for _ in range(days):
        clock.now += DAY
        counter.presence.beat(Readiness.READY)


def counter_at(place, clock=None, settings=None):
    return closing(Counter(open_store(place, clock=clock), settings or Settings()))


def tamper(place, *statements):
    """Edit the database behind the store's back."""
    joined = place.membership()
    connection = psycopg.connect(joined.url) if joined else sqlite3.connect(place.database_file)
    with closing(connection):
        for statement in statements:
            connection.execute(statement)
        connection.commit()


@contextmanager
def empty_postgres(*, alone=False):
    """An empty database. With `alone`, every other worker keeps off the server meanwhile."""
    server = os.environ.get("KIOSK_TEST_POSTGRES")
    if not server:
        pytest.skip("needs a PostgreSQL server in KIOSK_TEST_POSTGRES")
    with _server_lock(server, alone=alone):
        url = _emptied_databases.pop() if _emptied_databases else _create_database(server)
        try:
            yield url
        finally:
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute(_EMPTY_THE_DATABASE)
            _emptied_databases.append(url)


def _server_lock(server, *, alone=False):
    lock = ReadWriteLock(Path(gettempdir(), f"kiosk-test-{crc32(server.encode()):08x}.lock"))
    return lock.write_lock() if alone else lock.read_lock()


def _create_database(server):
    name = f"kiosk_test_{secrets.token_hex(4)}"

    def execute(statement):
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(statement)

    @atexit.register
    def drop():
        with _server_lock(server):
            execute(f"DROP DATABASE {name} WITH (FORCE)")

    execute(f"CREATE DATABASE {name}")
    return f"{server.rpartition('/')[0]}/{name}"


def joined(folder, url, name, key=None):
    place = StorePaths(folder, folder)
    maintenance.join(place, url, name, key_copy=key, by="operator")
    return place


def back_up(counter, target, *, by):
    """A sound backup, made as `kiosk store backup` makes it."""
    file, faults = maintenance.back_up(counter.store.place, counter.settings, target, by=by)
    assert faults == []
    return file
