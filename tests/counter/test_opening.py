"""Keys, formats, and a database that fails."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import event

from kiosk.counter.visits.customer import Reply
from templates_store import migrations, opening, sqlite
from templates_store.errors import StoreError, WrongKey
from templates_store.key_file import write_keys
from templates_store.migrating import FORMATS
from templates_store.opening import open_store
from templates_store.schema import metadata
from tests.counter.conftest import only_sqlite
from tests.counter.rig import counter_at, enrol, genuine, sign, tamper
from tests.pace import ROOT


@pytest.fixture
def closed(place):
    with counter_at(place) as counter:
        enrol(counter)
    return place


def test_a_missing_key_stops_and_no_new_one_is_made(closed):
    closed.key_file.unlink()
    with pytest.raises(WrongKey, match="missing"):
        open_store(closed)
    assert not closed.key_file.exists()


def test_a_wrong_key_stops(closed):
    write_keys(closed.key_file, [bytes(32)])
    with pytest.raises(WrongKey, match="does not open this store"):
        open_store(closed)


@only_sqlite
@pytest.mark.parametrize("vanish", [Path.unlink, lambda file: file.write_bytes(b"")])
def test_a_key_whose_store_has_vanished_stops(closed, vanish):
    vanish(closed.database_file)
    with pytest.raises(StoreError, match="vanished"):
        open_store(closed)


@only_sqlite
def test_a_newer_store_is_refused_untouched(closed):
    tamper(closed, "UPDATE alembic_version SET version_num = '9999'")
    before = closed.database_file.read_bytes()
    with pytest.raises(StoreError, match="newer version"):
        open_store(closed)
    assert closed.database_file.read_bytes() == before


def test_the_migrations_build_the_schema_and_are_all_listed(counter):
    with counter.store.read() as transaction:
        assert compare_metadata(MigrationContext.configure(transaction.connection), metadata) == []
    scripts = ScriptDirectory(Path(migrations.__file__).parent).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == FORMATS


@only_sqlite
@pytest.mark.parametrize("step", ["initialise", "move"])
def test_an_interrupted_set_up_is_finished_by_the_next_start(place, monkeypatch, step):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(opening, step, lambda *_: 1 / 0)
        open_store(place)
    with counter_at(place) as counter:
        assert list(counter.maintenance.faults()) == []


@only_sqlite
def test_programs_that_start_together_make_one_store(place, shared_clock):
    command = shared_clock.command("tokens", "create")
    racers = [
        subprocess.Popen([*command, f"desk-{n}"], cwd=ROOT, stdout=subprocess.DEVNULL)
        for n in range(3)
    ]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    with counter_at(place) as counter:
        assert len(counter.tokens.all()) == 3


@only_sqlite
def test_a_locked_database_sends_the_customer_to_staff_and_recovers(closed, monkeypatch):
    monkeypatch.setattr(sqlite, "PATIENCE_SECONDS", 0.05)
    with counter_at(closed) as counter:
        with closing(sqlite3.connect(closed.database_file)) as other:
            other.execute("BEGIN IMMEDIATE")
            assert sign(counter, genuine(5)).reply == Reply.SEE_STAFF
        assert sign(counter, genuine(5)).reply == Reply.ACCEPTED


@only_sqlite
def test_a_waiting_writer_keeps_trying_often_enough_to_catch_a_brief_gap(closed, monkeypatch):
    pauses = []

    def pause(seconds):
        pauses.append(seconds)
        if 3.0 < sum(pauses) < 3.005:
            other.rollback()
        elif not other.in_transaction:
            other.execute("BEGIN IMMEDIATE")

    monkeypatch.setattr(sqlite, "PATIENCE_SECONDS", 4)
    monkeypatch.setattr(sqlite, "sleep", pause)
    monkeypatch.setattr(sqlite, "monotonic", lambda: sum(pauses))
    with counter_at(closed) as counter, closing(sqlite3.connect(closed.database_file)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert sign(counter, genuine(5)).reply == Reply.ACCEPTED
    assert sum(pauses) == pytest.approx(3, abs=0.005)


@only_sqlite
def test_a_full_disk_sends_the_customer_to_staff(closed, caplog):
    with counter_at(closed) as counter:
        counter.store.close()
        engine = counter.store.database._engine
        event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA max_page_count = 1"))
        assert sign(counter, genuine(5)).reply == Reply.SEE_STAFF
    assert "full" in caplog.text


@only_sqlite
@pytest.mark.parametrize("damage", ["overwritten", "deleted"])
def test_a_damaged_database_sends_the_customer_to_staff(closed, damage):
    with counter_at(closed) as counter:
        if damage == "deleted":
            if sys.platform == "win32":
                counter.store.close()  # Windows cannot delete a file that is open.
            shutil.rmtree(closed.data_folder)
        else:
            counter.store.close()
            content = closed.database_file.read_bytes()
            closed.database_file.write_bytes(content[:8192].ljust(len(content), b"\xaa"))
        assert sign(counter, genuine(5)).reply == Reply.SEE_STAFF
