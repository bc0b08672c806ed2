"""What keeps many counters from queueing: few round trips, and heartbeats without the lock."""

from contextlib import closing

import pytest
from sqlalchemy import event

from kiosk.counter.errors import Unavailable
from kiosk.counter.storage.records import Readiness
from kiosk.counter.storage.visit_repository import HEARTBEATS
from kiosk.counter.visits.customer import Reply
from templates_store import database, sqlite
from templates_store.pipeline import Pipeline, Statement
from templates_store.transaction import OwnerRange
from tests.counter.conftest import only_postgres
from tests.counter.rig import TABLET, ask, enrol, genuine, sign, stranger, tamper


@pytest.fixture
def trips(counter, monkeypatch):
    made, execute = [], Pipeline._execute

    def counted(pipeline, statements):
        if statements or pipeline._held_back:
            made.append(statements)
        return execute(pipeline, statements)

    monkeypatch.setattr(Pipeline, "_execute", counted)
    # SQLite stands in for a server here, which takes the lock within the first round trip.
    monkeypatch.setattr(sqlite, "_take_write_lock", lambda it: it.add(Statement("BEGIN IMMEDIATE")))
    event.listen(counter.store.database._engine, "before_execute", lambda *args: made.append(args))
    return made


def test_a_verdict_takes_few_round_trips(counter, trips):
    enrol(counter)
    visit = counter.visits.answer(ask(counter))
    visit.prepare()
    trips.clear()
    assert visit.sign(genuine(5), TABLET).reply == Reply.ACCEPTED
    assert len(trips) == 4


@pytest.mark.parametrize("person_id", ["1001", "nobody"])
def test_a_slow_network_does_not_reveal_whether_an_id_is_known(counter, trips, person_id):
    enrol(counter)
    sign(counter, genuine(5))
    visit = counter.visits.walk_up(person_id)
    visit.prepare()
    trips.clear()
    assert (visit.sign(stranger(0), TABLET).reply, len(trips)) == (Reply.TRY_AGAIN, 4)


def test_an_idle_poll_is_one_round_trip(counter, trips):
    enrol(counter)
    trips.clear()
    assert (counter.requests.waiting(), len(trips)) == (None, 1)
    assert ask(counter) == counter.requests.waiting()


def test_only_a_change_of_readiness_needs_the_write_lock(counter, clock, monkeypatch):
    counter.presence.beat(Readiness.READY)
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.01)
    with counter.store.database._turn:
        for _ in range(30):
            clock.now += 3
            counter.presence.beat(Readiness.READY)
        with pytest.raises(Unavailable, match="locked"):
            counter.presence.beat(Readiness.BUSY)
    assert counter.presence.counters() == {"counter": Readiness.READY}
    assert list(counter.maintenance.faults()) == []


@only_postgres
def test_a_heartbeat_does_not_wait_for_another_counters_lock(counter, place, clock):
    counter.presence.beat(Readiness.READY)
    with closing(place.database()) as other, other.transaction(write=True):
        for _ in range(2):
            clock.now += 10
            counter.presence.beat(Readiness.READY)
    assert counter.presence.counters() == {"counter": Readiness.READY}


@pytest.mark.parametrize("meanwhile", [b"newer", None])
def test_a_swap_loses_to_any_writer_in_between(counter, meanwhile):
    store = counter.store
    with store.write() as transaction:
        transaction.put("note", "a", b"old")
    with store.read() as transaction:
        replacement = transaction.replacement("note", "a", b"late", 0)
    with store.write() as transaction:
        transaction.put("note", "a", meanwhile) if meanwhile else transaction.delete("note", "a")
    assert not store.swap(replacement)
    with store.read() as transaction:
        assert [record.content for record in transaction.scan("note")] == [b"newer"] * bool(
            meanwhile
        )


def test_a_heartbeat_that_was_removed_comes_back(counter):
    counter.presence.beat(Readiness.READY)
    with counter.store.write() as transaction:
        HEARTBEATS.delete(transaction, "counter")
    counter.presence.beat(Readiness.READY)
    assert counter.presence.counters() == {"counter": Readiness.READY}


def test_a_range_that_was_read_ahead_gives_way_to_a_write(counter):
    with counter.store.write() as transaction:
        owner = transaction.add_owner()
    with counter.store.write([OwnerRange("note", owner)]) as transaction:
        transaction.put("note", "a", b"a", owner=owner)
        assert [record.content for record in transaction.scan("note", owner=owner)] == [b"a"]


def test_a_transaction_reads_its_own_writes_and_erasures(counter):
    with counter.store.write([("note", "a"), ("note", "b")]) as transaction:
        owner = transaction.add_owner()
        for name in "ab":
            transaction.put("note", name, name.encode(), owner=owner)
        transaction.delete("note", "b")
        assert (transaction.get("note", "a").content, transaction.get("note", "b")) == (b"a", None)
        assert [record.content for record in transaction.scan("note", owner=owner)] == [b"a"]
        transaction.erase(owner)
        assert transaction.get("note", "a") is None


@pytest.mark.parametrize("count", [1, 1500], ids=["held back", "partly sent"])
def test_an_error_undoes_every_write(counter, count):
    with pytest.raises(ZeroDivisionError), counter.store.write() as transaction:
        for n in range(count):
            transaction.put("note", str(n), b"")
        assert transaction.get("note", "0")
        raise ZeroDivisionError
    with counter.store.write() as transaction:
        assert not transaction.holds("note")


@only_postgres
def test_a_write_that_fails_with_the_commit_is_no_accept(counter, place):
    enrol(counter)
    tamper(place, "ALTER TABLE records ADD CHECK (kind <> 'fingerprint') NOT VALID")
    assert sign(counter, genuine(5)).reply == Reply.SEE_STAFF
    assert [past.outcome for past in counter.people.tries("1001")] == ["interrupted"]


@only_postgres
def test_a_connection_that_died_while_idle_costs_no_customer(counter, place):
    enrol(counter)
    tamper(
        place,
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid()",
    )
    assert sign(counter, genuine(5)).reply == Reply.ACCEPTED
