"""A record may be a PDF of 25 MiB, so a pass over the whole store must hold only a few at once."""

import os
import tracemalloc

import pytest

from tests.counter.conftest import only_postgres
from tests.counter.rig import back_up, enrol
from tests.counter.test_backups import restore
from tests.counter.test_joining import join

COUNT, SIZE = 40, 2**20


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr("templates_store.batching.MOST_BYTES", 2 * SIZE)


def fill(counter):
    with counter.store.write() as transaction:
        owner = transaction.add_owner()
        for n in range(COUNT):
            transaction.put("note", str(n), os.urandom(SIZE), owner=owner)


def share_held_by(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / (COUNT * SIZE)
    finally:
        tracemalloc.stop()


def sizes(counter):
    with counter.store.read() as transaction:
        return [len(record.content) for record in transaction.scan("note")]


def test_a_check_a_backup_and_a_restore_hold_few_large_records(counter, place, tmp_path):
    enrol(counter)
    fill(counter)
    backup = back_up(counter, tmp_path / "first", by="operator")
    assert share_held_by(lambda: list(counter.maintenance.faults())) < 0.5
    assert share_held_by(lambda: back_up(counter, tmp_path / "second", by="operator")) < 0.5
    assert share_held_by(lambda: restore(place, backup, replace=True)) < 0.5
    assert sizes(counter) == [SIZE] * COUNT


@only_postgres
def test_a_merge_holds_few_large_records(counter, desk, place):
    fill(desk)
    assert share_held_by(lambda: join(desk, place)) < 0.5
    assert sizes(counter) == [SIZE] * COUNT
