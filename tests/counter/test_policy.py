"""Retention, lock-out and strictness belong to the store."""

import json

import pytest

from kiosk.counter.admin import maintenance, policy
from kiosk.counter.admin.policy import ConfirmShortening
from kiosk.counter.counter import throwaway_counter
from kiosk.counter.errors import CounterError
from kiosk.counter.visits.customer import Reply
from kiosk.settings import Settings
from templates_store.paths import StorePaths
from tests.counter.conftest import only_postgres, only_sqlite
from tests.counter.rig import TABLET, back_up, counter_at, enrol, genuine, run_for, sign, stranger


def configured(strictness="balanced", **counter):
    return Settings.model_validate({"counter": counter, "matching": {"strictness": strictness}})


def forget_policy(counter):
    """Leave the store as format 0001 did."""
    with counter.store.write() as transaction:
        transaction.delete("policy", "")


def test_the_first_settings_become_the_policy_of_every_counter(place):
    with counter_at(place, settings=configured("strict", max_failures=1)) as first:
        enrol(first)
        threshold = first.tries.verify("1001", genuine(5), by="teller").threshold
        assert first.policy.warnings() == []
    with counter_at(place, settings=configured("lenient", max_failures=9)) as second:
        assert second.tries.verify("1001", genuine(6), by="teller").threshold == threshold
        assert sign(second, stranger(0)).reply == Reply.SEE_STAFF
        assert len(second.policy.warnings()) == 2


def test_a_change_holds_at_once_at_a_running_counter(counter, place):
    enrol(counter)
    visit = counter.visits.walk_up("1001")
    visit.prepare()
    before = counter.tries.verify("1001", genuine(5), by="teller").threshold
    with counter_at(place) as other:
        other.policy.set({"strictness": "Strict"}, by="admin")
    visit.sign(genuine(6), TABLET)
    assert counter.people.tries("1001")[0].threshold > before


@only_sqlite
def test_shortening_retention_says_what_goes_and_the_purge_is_audited(counter, clock):
    enrol(counter)
    sign(counter, stranger(0))
    run_for(counter, clock, 20)
    with pytest.raises(ConfirmShortening, match="1 today"):
        counter.policy.set({"keep_tries_days": 10}, by="admin")
    run_for(counter, clock, 1)
    assert len(counter.people.tries("1001")) == 1
    counter.policy.set({"keep_tries_days": 10}, by="admin", shorten=True)
    run_for(counter, clock, 2)
    assert counter.people.tries("1001") == []
    change, purge = counter.audit.entries(last=2)
    assert (change["action"], change["by"], change["keep_tries_days"]) == ("policy", "admin", 10)
    assert (purge["action"], purge["records"] > 0) == ("purge", True)


@only_sqlite
@pytest.mark.parametrize("change", [{"max_failures": "0"}, {"strictness": "x"}, {"keep": 1}])
def test_a_bad_change_names_its_key_and_changes_nothing(counter, change):
    with pytest.raises(CounterError, match=next(iter(change))):
        counter.policy.set({"lock_minutes": 9, **change}, by="admin")
    assert counter.policy.get().lock_minutes == 5


@only_sqlite
@pytest.mark.parametrize("has_policy", [True, False], ids=["format 0002", "format 0001"])
def test_a_new_machine_never_purges_by_its_defaults(place, clock, tmp_path, has_policy):
    with counter_at(place, clock, configured(keep_tries_days=2555)) as counter:
        enrol(counter)
        sign(counter, stranger(0))
        run_for(counter, clock, 100)
        if not has_policy:
            forget_policy(counter)
        backup = back_up(counter, tmp_path, by="admin")
    new = StorePaths(tmp_path / "new", tmp_path / "new")
    maintenance.restore(new, Settings(), backup, key_copy=place.key_file, replace=False, by="admin")
    for _ in range(2):
        with counter_at(new, clock) as restored:
            run_for(restored, clock, 2)
            assert len(restored.people.tries("1001")) == 1
            assert bool(restored.policy.warnings()) != has_policy


@only_postgres
def test_a_shared_store_waits_for_a_counter_that_states_its_retention(counter, place):
    enrol(counter)
    forget_policy(counter)
    with counter_at(place) as bare:
        assert bare.policy.get().keep_tries_days == 36_500
    with counter_at(place, settings=configured(keep_tries_days=2555)):
        assert counter.policy.get().keep_tries_days == 2555


@only_sqlite
def test_a_store_upgraded_in_place_keeps_the_defaults_that_it_ran_under(counter, place):
    enrol(counter)
    forget_policy(counter)
    with counter_at(place) as upgraded:
        assert upgraded.policy.get().keep_tries_days == 90


@only_sqlite
def test_merging_keeps_the_longer_retention_and_the_targets_other_rules(counter):
    with throwaway_counter(configured("lenient", keep_tries_days=2555)) as desk:
        enrol(desk)
        sign(desk, stranger(0))
        with counter.store.write() as target, desk.store.read() as incoming:
            policy.merge(target, incoming)
    merged = counter.policy.get()
    assert (merged.keep_tries_days, merged.strictness) == (2555, "balanced")


def test_a_longer_retention_that_no_try_needs_is_named_as_overruled(counter):
    with (
        throwaway_counter(configured(keep_tries_days=200)) as desk,
        counter.store.write() as target,
        desk.store.read() as incoming,
    ):
        [told] = policy.overruled(target, incoming)
        policy.merge(target, incoming)
    assert told == "this store has keep_tries_days = 200, but the shared store's 90 holds"
    assert counter.policy.get().keep_tries_days == 90


@only_sqlite
def test_merging_tries_of_unknown_retention_stops_purging_until_it_is_decided(counter, place):
    with throwaway_counter(Settings()) as desk:
        enrol(desk)
        sign(desk, stranger(0))
        forget_policy(desk)
        with counter.store.write() as target, desk.store.read() as incoming:
            policy.merge(target, incoming)
    with counter_at(place, settings=configured(keep_tries_days=30)) as other:
        assert other.policy.get().keep_tries_days == 36_500
        assert "none is purged" in other.policy.warnings()[0]


def test_the_commands_show_set_and_report_a_disagreement(cli, home):
    (home / "config.toml").write_text("[counter]\nkeep_tries_days = 400")
    assert json.loads(cli("policy", "show", "--json").out)["keep_tries_days"] == 400
    assert cli("policy", "set", "max-failures=4", "keep_tries_days", "500").status == 0
    assert "keep_tries_days = 400, but the store's policy of 500" in cli("people", "list").err
    assert "instead of 500" in cli("policy", "set", "keep_tries_days", "400", "--yes").err
    shown = cli("policy", "show")
    assert ("max_failures = 4" in shown.out, shown.err) == (True, "")
    assert cli("policy", "set", "max_failures").status == 2


def test_a_clones_own_config_file_is_no_disagreement(cli):
    assert cli("policy", "set", "keep_tries_days", "500").err == ""
