"""A counter with a store of its own joins a shared one."""

import shutil

import pytest

from kiosk.counter.admin import joining
from kiosk.counter.errors import Conflict, StoreError
from kiosk.counter.storage.records import Outcome, Readiness, Role
from kiosk.counter.visits import receipt_file
from kiosk.counter.visits.customer import Reply
from templates_store.paths import Membership, StorePaths
from templates_store.sqlite import SqliteDatabase
from tests.counter.conftest import only_postgres
from tests.counter.rig import (
    TABLET,
    back_up,
    counter_at,
    empty_postgres,
    enrol,
    genuine,
    lock_out,
    sign,
)
from tests.counter.test_backups import ids, restore

pytestmark = only_postgres


def join(desk, place, approve=lambda _: True):
    url, own = place.membership().url, desk.store.place
    desk.close()
    return joining.join(own, url, "desk-2", key_copy=place.key_file, by="operator", approve=approve)


def accepted_request(counter, person_id, signature):
    counter.presence.beat(Readiness.READY)
    request = counter.requests.ask(counter.name, person_id, "Withdraw 500", by="teller")
    counter.visits.answer(counter.requests.waiting()).sign(signature, TABLET)
    return request.id


def actions(counter, **which):
    return [(entry["at"], entry["action"]) for entry in counter.audit.entries(**which)]


def test_joining_keeps_both_stores_people_trails_and_receipts(counter, desk, place):
    requests = accepted_request(counter, "1001", genuine(5))
    own_request = accepted_request(desk, "2001", genuine(5, signer=2))
    receipts = counter.receipts.receipt(requests), desk.receipts.receipt(own_request)
    enrol(desk, "2002", signer=3)
    lock_out(desk, "2002")
    shared_trail, own_trail = actions(counter), actions(desk, person_id="2001")
    assert counter.identification.identify(genuine(6), by="teller")[0][0] == "1001"

    assert join(desk, place).faults == []
    assert not desk.store.place.database_file.exists()
    assert ids(counter) == ["1001", "2001", "2002"]
    assert actions(counter)[: len(shared_trail)] == shared_trail
    assert actions(counter, person_id="2001") == own_trail
    *_, verdict = (e for e in counter.audit.entries(person_id="2001") if e["action"] == "verdict")
    assert actions(counter)[verdict["of"] - 1][1] == "try"
    for receipt in (*receipts, counter.receipts.receipt(own_request)):
        assert receipt_file.check(receipt, counter.receipts.public_keys())["outcome"] == "accepted"
    assert [found.person.id for found in counter.people.search("second")] == ["2001"]
    assert counter.identification.identify(genuine(7, signer=2), by="teller")[0][0] == "2001"
    assert counter.people.get("2002").status == "locked"
    assert counter.tries.verify("2001", genuine(5, signer=2), by="t").outcome == Outcome.REPLAY
    assert sign(counter, genuine(6, signer=2), "2001").reply == Reply.ACCEPTED
    enrol(counter, "2001", signer=4, replace=True)
    counter.people.erase("2002", by="admin")
    assert ids(counter) == ["1001", "2001"]
    with counter_at(desk.store.place) as second:
        assert list(counter.maintenance.faults()) == list(second.maintenance.faults()) == []


@pytest.mark.parametrize("longer", ["shared", "own"])
def test_the_longer_retention_holds_after_a_merge(counter, desk, place, longer):
    sign(counter, genuine(5))
    sign(desk, genuine(5, signer=2), "2001")
    (counter if longer == "shared" else desk).policy.set({"keep_tries_days": 2555}, by="admin")
    desk.policy.set({"max_failures": 9}, by="admin")
    counter.policy.set({"max_failures": 2}, by="admin")
    join(desk, place)
    assert (counter.policy.get().keep_tries_days, counter.policy.get().max_failures) == (2555, 2)


def test_a_clashing_id_stops_the_join_until_one_side_is_erased(counter, desk, place):
    enrol(desk, "1001", signer=3)
    trail = actions(counter)
    with pytest.raises(Conflict, match="1001"):
        join(desk, place)
    assert (actions(counter), desk.store.place.membership()) == (trail, None)
    desk.people.erase("1001", by="admin")
    join(desk, place)
    assert ids(counter) == ["1001", "2001"]
    assert sign(counter, genuine(5)).reply == Reply.ACCEPTED


@pytest.mark.parametrize("agreed", [True, False])
def test_incoming_admins_and_tokens_come_only_if_confirmed(counter, desk, place, agreed):
    counter.admins.add("manager", "111111", by="operator")
    desk.admins.add("Manager", "222222", by="operator")
    desk.admins.add("deputy", "333333", by="operator")
    token, asked = desk.tokens.create("till", Role.ADMIN, by="operator"), []
    join(desk, place, lambda incoming: asked.extend(incoming.staff) or agreed)
    assert asked == ["admin deputy", "admin token till"]
    assert counter.admins.names() == ["deputy", "manager"][not agreed :]
    assert (counter.tokens.find(token) is not None) == agreed
    assert counter.admins.sign_in("manager", "111111") == "manager"


def test_either_sides_erasures_win_between_stores_from_one_backup(counter, place, tmp_path):
    for signer, person_id in enumerate(("1001", "1002", "1003"), 1):
        enrol(counter, person_id, signer)
    token = counter.tokens.create("till", Role.TELLER, by="operator")
    clone = StorePaths(tmp_path / "clone", tmp_path / "clone")
    restore(clone, back_up(counter, tmp_path, by="operator"), place.key_file)
    counter.people.erase("1002", by="admin")
    with counter_at(clone) as desk:
        desk.people.erase("1003", by="admin")
        desk.tokens.revoke("till", by="operator")
        enrol(desk, "1001", signer=4, replace=True)
        warnings = []
        join(desk, place, lambda incoming: warnings.extend(incoming.warnings))
    assert "ID 1001 was enrolled again" in warnings[0]
    assert sign(counter, genuine(5)).reply == Reply.ACCEPTED
    assert (ids(counter), counter.tokens.find(token)) == (["1001"], None)
    assert [action for _, action in actions(counter)].count("enrol") == 4
    assert list(counter.maintenance.faults()) == []


def test_restoring_a_desks_own_store_after_joining_destroys_nothing(counter, desk, place, tmp_path):
    own, backup = desk.store.place, back_up(desk, tmp_path, by="operator")
    join(desk, place)
    counter.people.erase("2001", by="admin")
    trail = actions(counter)
    for file in (own.database_file, backup):
        assert restore(own, file, replace=True).merged
    assert (ids(counter), actions(counter)) == (["1001"], trail)


def test_a_store_left_behind_by_an_earlier_join_is_merged_by_restoring_it(counter, desk, place):
    own = desk.store.place
    desk.close()
    own.save_membership(Membership(place.membership().url, "desk-2"))
    with pytest.raises(StoreError, match=r"people to add: 1.*--force"):
        restore(own, own.database_file, place.key_file)
    restore(own, own.database_file, place.key_file, replace=True)
    assert ids(counter) == ["1001", "2001"]


def test_the_first_desks_store_becomes_the_shared_one(desk, tmp_path):
    own, key = desk.store.place, desk.receipts.public_key()
    backup = back_up(desk, tmp_path, by="operator")
    with empty_postgres() as url:
        desk.close()
        joining.join(own, url, "first", key_copy=None, by="operator")
        with counter_at(own) as first:
            enrol(first, "2002", signer=3)
            restore(own, backup, replace=True)
            assert (ids(first), first.receipts.public_key()) == (["2001", "2002"], key)
            assert list(first.maintenance.faults()) == []


def test_both_stores_can_go_back_to_before_the_join(counter, desk, place, tmp_path):
    own = desk.store.place
    own_copy = join(desk, place).undo_copy
    [shared_copy] = set(own_copy.parent.iterdir()) - {own_copy}
    restore(own, shared_copy, replace=True)
    assert ids(counter) == ["1001"]
    assert list(counter.maintenance.faults()) == []
    (own.key_folder / "joined.json").unlink()
    restore(own, shutil.copy(own_copy, tmp_path / "own.backup"))
    with counter_at(own) as alone:
        assert ids(alone) == ["2001"]


def test_a_join_names_the_rules_that_it_overrules(counter, desk, place):
    desk.policy.set({"second_person": True}, by="admin")
    warnings = []
    join(desk, place, lambda incoming: warnings.extend(incoming.warnings))
    assert warnings == ["this store has second_person = true, but the shared store's false holds"]


def test_a_kiosk_that_waited_out_a_join_cannot_write_to_the_retired_store(desk, place, monkeypatch):
    """The kiosk's write begins once the join has let go of the lock, but before the file goes."""
    delete, refusals = SqliteDatabase.delete, []

    def enrol_and_then_delete(database):
        with pytest.raises(StoreError, match="joined a shared store") as refusal:
            enrol(desk, "2002", signer=3)
        refusals.append(refusal)
        desk.close()
        delete(database)

    monkeypatch.setattr(SqliteDatabase, "delete", enrol_and_then_delete)
    join(desk, place)
    assert len(refusals) == 1
