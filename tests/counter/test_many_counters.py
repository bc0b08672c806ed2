import os
import shlex
import subprocess
import time
from unittest.mock import patch

import pytest

from kiosk.counter.errors import StoreError, Unavailable
from kiosk.counter.storage.records import Role
from kiosk.counter.visits.customer import Reply
from templates_store import postgres_connection
from templates_store.database import call_seconds
from templates_store.paths import StorePaths
from tests.counter.conftest import only_postgres
from tests.counter.crowd import run_crowd
from tests.counter.rig import back_up, counter_at, enrol, genuine, joined, sign, tamper
from tests.counter.test_backups import ids, restore

pytestmark = only_postgres


@pytest.fixture
def second(place, tmp_path):
    other = joined(tmp_path / "second", place.membership().url, "second", place.key_file)
    with counter_at(other) as counter:
        yield counter


def test_enrol_at_one_and_verify_at_another(counter, second):
    enrol(counter)
    assert sign(second, genuine(5)).reply == Reply.ACCEPTED
    assert sign(counter, genuine(5)).reply == Reply.TRY_AGAIN
    assert [past.counter for past in counter.people.tries("1001")] == ["counter", "second"]


def test_time_comes_from_the_database(second, monkeypatch):
    true_time = time.time()
    monkeypatch.setattr(time, "time", lambda: 0.0)
    with second.store.read() as transaction:
        assert transaction.now == pytest.approx(true_time, abs=600)


def test_a_counter_with_a_stale_key_stops_until_it_is_given_the_new_one(counter, place, second):
    enrol(counter)
    counter.maintenance.rotate_key(by="operator")
    assert sign(second, genuine(5)).reply == Reply.SEE_STAFF
    joined(second.store.place.key_folder, place.membership().url, "second", place.key_file)
    assert sign(second, genuine(5)).reply == Reply.ACCEPTED


def test_joining_without_the_key_changes_nothing(place, tmp_path):
    with pytest.raises(StoreError, match="--key"):
        joined(tmp_path, place.membership().url, "second")
    assert list(tmp_path.iterdir()) == []


def test_a_password_stays_out_of_errors(place, tmp_path):
    url = place.membership().url.replace("@", ":hunter2@") + "_absent"
    with pytest.raises(StoreError) as refused:
        joined(tmp_path, url, "second")
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("first_met", [False, True], ids=["unheard of", "heard of"])
def test_a_restore_at_one_counter_undoes_no_erasure_at_another(
    counter, place, second, tmp_path, first_met
):
    enrol(counter, "1001", signer=1)
    enrol(counter, "1002", signer=2)
    token = counter.tokens.create("desk", Role.ADMIN, by="operator")
    backup = back_up(counter, tmp_path, by="operator")
    second.people.erase("1002", by="admin")
    second.tokens.revoke("desk", by="operator")
    if first_met:
        counter.presence.counters()
    tamper(place, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
    restore(place, backup)
    if not first_met:
        second.presence.counters()
    assert (ids(counter), counter.tokens.find(token)) == (["1001"], None)
    assert list(counter.maintenance.faults()) == list(second.maintenance.faults()) == []


def test_a_counter_with_a_stale_key_cannot_restore_over_the_others(counter, second, tmp_path):
    backup = back_up(counter, tmp_path, by="operator")
    enrol(counter)
    counter.maintenance.rotate_key(by="operator")
    with pytest.raises(StoreError, match="rotated"):
        restore(second.store.place, backup, replace=True)
    assert ids(counter) == ["1001"]


def test_a_call_that_is_never_answered_ends_and_the_counter_recovers(counter):
    enrol(counter)
    with pytest.raises(Unavailable, match="in time"), counter.store.read() as transaction:
        transaction.connection.exec_driver_sql("SET statement_timeout = 0")
        usual = call_seconds.set(0.05)
        try:
            with patch.object(postgres_connection, "call_seconds", call_seconds):
                transaction.connection.exec_driver_sql("SELECT pg_sleep(600)")
        finally:
            call_seconds.reset(usual)
    assert sign(counter, genuine(5)).reply == Reply.ACCEPTED


def accepted_replays(counter):
    return sum(past.accepted for past in counter.people.tries("replayed", limit=100))


@pytest.mark.parametrize(
    "restart",
    [False, pytest.param(True, marks=pytest.mark.restarts_postgres)],
    ids=["steady", "across a restart"],
)
@pytest.mark.long
def test_twenty_racing_counters_never_exceed_the_allowed_tries(place, tmp_path, restart):
    restart_command = os.environ.get("KIOSK_TEST_POSTGRES_RESTART")
    if restart and not restart_command:
        pytest.skip("needs a command in KIOSK_TEST_POSTGRES_RESTART")
    homes = [tmp_path / f"counter-{n}" for n in range(20)]
    for home in homes:
        joined(home, place.membership().url, home.name, place.key_file)
    attacked = [f"attacked-{n}" for n in range(8)]
    with counter_at(place) as counter:
        for person_id in (*attacked, "replayed"):
            enrol(counter, person_id)
        with run_crowd("race", *homes) as crowd:
            if restart:
                while not (counter.people.tries(attacked[1]) and accepted_replays(counter)):
                    assert crowd.poll() is None
                    time.sleep(0.01)
                subprocess.run(shlex.split(restart_command), check=True, cwd="/")
            recovered = crowd.stdout.read().split()
        assert recovered == ["recovered"] * 20

        for person_id in attacked:
            tries = counter.people.tries(person_id, limit=100)
            assert sum(past.outcome != "locked" for past in tries) == 3
            assert counter.people.get(person_id).status == "locked"
        assert accepted_replays(counter) == 1
    for home in homes:
        with counter_at(StorePaths(home, home)) as counter:
            assert list(counter.maintenance.faults()) == []
