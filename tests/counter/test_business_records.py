"""Business records, holds, erasure that keeps receipts, exports and evidence."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from kiosk import documents
from kiosk.counter.errors import Conflict, NotFound
from kiosk.counter.storage.holds import OnHold
from kiosk.counter.storage.records import Readiness
from kiosk.matching.pen.calibration import shipped
from kiosk.matching.pen.error_rates import ERROR_RATES
from kiosk.settings import Settings
from templates_store.paths import StorePaths
from tests.counter.conftest import only_postgres, only_sqlite
from tests.counter.rig import (
    DAY,
    TABLET,
    ask,
    back_up,
    counter_at,
    enrol,
    genuine,
    request_and_sign,
    run_for,
    scan,
    sign,
    stranger,
)
from tests.counter.test_backups import restore
from tests.counter.test_joining import join
from tests.counter.test_oversight import overridden
from tests.documents.samples import names_receipt

KEPT_KINDS = ("visit", "try-ink", "try-basis", "kept-reference", "kept-receipt", "receipt-holder")
RELEASED = Path(__file__).parent / "stores" / "0001"


def keep_for(counter, tries, evidence):
    periods = {"keep_tries_days": tries, "keep_evidence_days": evidence}
    counter.policy.set(periods, by="admin", shorten=True)


def left_over(counter):
    with counter.store.read() as transaction:
        return list(filter(transaction.holds, KEPT_KINDS))


def exported(counter, person_id, folder):
    counter.people.export(person_id, folder / "export.zip", by="admin")
    with zipfile.ZipFile(folder / "export.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def signed(counter):
    """An accepted request, in a store that keeps tries for 2 days and evidence for 20."""
    keep_for(counter, 2, 20)
    enrol(counter)
    return request_and_sign(counter, genuine(5), "1001")


@pytest.fixture
def released(home, clock):
    shutil.copytree(RELEASED, home, dirs_exist_ok=True)
    with counter_at(StorePaths(home, home), clock) as counter:
        yield counter, json.loads((RELEASED / "expected.json").read_text())["request"]


def test_a_request_outlasts_walk_ups_for_the_period_agreed(counter, clock, signed):
    receipt = counter.receipts.receipt(signed.id)
    sign(counter, genuine(6))  # This renews the copies of the references, for 2 days.
    keep_for(counter, 2, 5)
    run_for(counter, clock, 20)
    assert counter.people.tries("1001") == []
    assert [visit.id for visit in counter.visit_search.find().visits] == [signed.id]
    assert counter.receipts.receipt(signed.id) == receipt
    found = counter.people.comparison("1001", signed.last_try.id)
    assert found.template.verify(found.query).score == pytest.approx(signed.last_try.score)
    assert found.margin == signed.last_try.score - signed.last_try.threshold
    run_for(counter, clock, 4)
    assert left_over(counter) == []


@only_sqlite
def test_a_late_decision_keeps_the_ink_from_then_on(counter, clock, signed):
    counter.standing.suspend("1001", by="admin")
    visit = request_and_sign(counter, genuine(6), "1001")
    run_for(counter, clock, 10)
    counter.visits.decide(visit.id, accept=True, by="teller")
    run_for(counter, clock, 20)
    facts = counter.evidence.facts(visit.id, by="admin")
    assert facts.signature
    assert len(facts.references) >= 5


@only_sqlite
def test_a_clock_that_keeps_jumping_purges_no_business_record(counter, clock, signed):
    for step in [-1000, 1000] * 15:
        clock.now += step * DAY
        counter.presence.beat(Readiness.READY)
    assert counter.receipts.receipt(signed.id)


@pytest.mark.parametrize("agrees", [False, True])
def test_records_from_format_0001_keep_their_period_until_a_new_consent(released, clock, agrees):
    counter, request_id = released
    counter.policy.set({"ask_consent_again": True}, by="admin")
    keep_for(counter, 2, 20)
    assert counter.people.count_on_earlier_terms() == 2
    visit = counter.visits.answer(ask(counter, "1001"))
    if agrees:
        visit.agree(visit.consent_question(), "Kept for 20 days.")
    assert visit.sign(counter.people.references("1001")[0][1], TABLET).reply == "try_again"
    for n in range(2):
        visit.sign(stranger(n), TABLET)
    counter.visits.decide(counter.visit_search.find().visits[0].id, accept=True, by="teller")
    assert counter.people.count_on_earlier_terms() == 2 - agrees
    run_for(counter, clock, 10)
    assert len(counter.visit_search.find().visits) == 2 * agrees
    if agrees:
        assert len(counter.evidence.facts(request_id, by="admin").references) == 5
    run_for(counter, clock, 14)
    assert left_over(counter) == []


def test_a_hold_stops_purging_and_erasure(counter, clock, signed):
    enrol(counter, "1002", signer=2)
    sign(counter, genuine(5, signer=2), "1002")
    counter.people.hold("1001", by="admin")
    run_for(counter, clock, 30)
    assert (len(counter.people.tries("1001")), len(counter.people.tries("1002"))) == (1, 0)
    for keep_receipts in (False, True):
        with pytest.raises(OnHold):
            counter.people.erase("1001", by="admin", keep_receipts=keep_receipts)
    assert counter.receipts.receipt(signed.id)
    counter.people.release("1001", by="admin")
    run_for(counter, clock, 1)
    assert left_over(counter) == []


def test_a_restore_neither_ends_a_hold_nor_renews_one(counter, place, tmp_path):
    enrol(counter, "1001")
    enrol(counter, "1002", signer=2)
    counter.people.hold("1002", by="admin")
    backup = back_up(counter, tmp_path, by="operator")
    enrol(counter, "1003", signer=3)
    visit = request_and_sign(counter, genuine(5, signer=3), "1003")
    counter.people.release("1002", by="admin")
    for person_id in ("1001", "1003"):
        counter.people.hold(person_id, by="admin")
    restore(place, backup, replace=True)
    held = {each.person.id: each.held for each in counter.people.search()}
    assert held == {"1001": True, "1002": False, "1003": True}
    assert counter.receipts.receipt(visit.id)
    assert list(counter.maintenance.faults()) == []


@only_sqlite
def test_another_stores_backup_never_replaces_a_hold(counter, place, signed):
    counter.people.hold("1001", by="admin")
    with pytest.raises(Conflict, match=r"on hold \(1001\)"):
        restore(place, RELEASED / "store.db", RELEASED / "master.key", replace=True)


def test_kept_receipts_outlive_erasure_and_restore_until_their_time(
    counter, place, clock, signed, tmp_path
):
    receipt = counter.receipts.receipt(signed.id)
    backup = back_up(counter, tmp_path, by="operator")
    [line] = counter.people.describe_erasure("1001").receipts
    assert line.startswith(signed.id)
    assert counter.people.erase("1001", by="admin", keep_receipts=True) == 1
    restore(place, backup, replace=True)
    assert left_over(counter) == ["kept-receipt", "receipt-holder"]
    assert list(counter.people.search()) == list(counter.maintenance.faults()) == []
    run_for(counter, clock, 20)
    assert counter.receipts.receipt(signed.id) == receipt
    assert exported(counter, "1001", tmp_path) == {f"receipts/{signed.id}.json": receipt}
    run_for(counter, clock, 4)
    assert left_over(counter) == []


def test_kept_receipts_can_be_held_and_erased(counter, signed):
    counter.people.erase("1001", by="admin", keep_receipts=True)
    assert len(counter.people.describe_erasure("1001").receipts) == 1
    counter.people.hold("1001", by="admin")
    with pytest.raises(OnHold):
        counter.people.erase("1001", by="admin")
    counter.people.release("1001", by="admin")
    counter.people.erase("1001", by="admin")
    with pytest.raises(NotFound):
        counter.receipts.receipt(signed.id)


@only_postgres
def test_holds_receipts_and_periods_survive_a_join(counter, place, clock, tmp_path):
    keep_for(counter, 2, 20)
    run_for(counter, clock, 30)
    with counter_at(StorePaths(tmp_path / "desk", tmp_path / "desk"), clock) as desk:
        keep_for(desk, 2, 20)
        visits = []
        for signer in (1, 2, 3):
            enrol(desk, f"200{signer}", signer=signer)
            visits.append(request_and_sign(desk, genuine(5, signer), f"200{signer}").id)
        desk.people.hold("2001", by="admin")
        desk.people.erase("2002", by="admin", keep_receipts=True)
        join(desk, place)
    run_for(counter, clock, 20)
    assert all(map(counter.receipts.receipt, visits))
    assert len(counter.visit_search.find(teller="teller").visits) == 2
    assert [event["merged"] for event in counter.events.after().events] == [True] * 3
    run_for(counter, clock, 4)
    assert [visit.id for visit in counter.visit_search.find().visits] == visits[:1]
    assert "kept-receipt" not in left_over(counter)


@only_postgres
def test_a_join_never_repeats_an_erasure_on_somebody_held(counter, place, clock, tmp_path):
    enrol(counter)
    backup = back_up(counter, tmp_path, by="operator")
    own = StorePaths(tmp_path / "desk", tmp_path / "desk")
    restore(own, backup, place.key_file)
    counter.people.hold("1001", by="admin")
    with counter_at(own, clock) as desk:
        desk.people.erase("1001", by="admin")
        with pytest.raises(Conflict, match="erased 1001 that the other has on hold"):
            join(desk, place)
    assert counter.people.get("1001").held


@only_sqlite
def test_an_export_shows_a_person_their_records(counter, clock, signed, tmp_path):
    counter.standing.rename("1001", "<b>Demo</b>", by="admin")
    counter.standing.suspend("1001", by="admin")
    run_for(counter, clock, 10)
    files = exported(counter, "1001", tmp_path)
    page, data = files["index.html"].decode(), json.loads(files["person.json"])
    assert "Name: &lt;b&gt;Demo&lt;/b&gt;" in page
    assert page.count("<img") == sum(name.endswith(".csv") for name in files) >= 6
    assert {f"receipts/{signed.id}.json", f"tries/{signed.last_try.id}.csv"} <= files.keys()
    assert data["suspension"]["by"] == "admin"


@only_sqlite
def test_evidence_is_sealed_audited_and_complete(counter, clock):
    keep_for(counter, 2, 20)
    enrol(counter)
    visit = overridden(counter)
    enrol(counter, signer=2, replace=True)
    run_for(counter, clock, 10)
    counter.people.hold("1001", by="admin")
    facts = counter.evidence.facts(visit.id, by="admin")
    assert (facts.held, facts.kept_until) == (True, visit.updated + 20 * DAY)
    assert [each.outcome for each in facts.tries] == ["Did not match the signatures on file"] * 3
    assert (len(facts.references), len(facts.charts), facts.decided_by) == (5, 1, "supervisor")
    assert "a photo ID" in facts.reasons[1]
    assert [rate.frr for rate in facts.error_rates] == [r.refused["balanced"] for r in ERROR_RATES]
    pdf = counter.evidence.report(visit.id, by="auditor")
    [seal] = documents.check(pdf, counter.receipts.public_key())
    assert names_receipt(seal, counter.receipts.receipt(visit.id))
    [entry] = counter.audit.entries(last=1)
    assert (entry["action"], entry["by"], entry["visit"]) == ("evidence", "auditor", visit.id)


@only_sqlite
def test_evidence_against_a_card_has_speed_and_pressure_but_no_rates(counter):
    counter.enrolments.from_files("3001", {"card.png": scan(0)}, by="admin")
    facts = counter.evidence.facts(request_and_sign(counter, genuine(7), "3001").id, by="admin")
    assert (len(facts.references), len(facts.charts), facts.error_rates) == (1, 1, [])


def test_a_verdict_of_the_released_matcher_is_not_given_todays_rates(released):
    counter, request_id = released
    facts = counter.evidence.facts(request_id, by="admin")
    assert (facts.matcher_version, facts.error_rates) == ("Pen matcher, version 1", [])
    assert len(facts.tries) == 2


@only_sqlite
def test_a_verdict_under_a_sites_calibration_is_not_given_the_shipped_rates(place, clock, tmp_path):
    (file := tmp_path / "site.json").write_text(shipped().to_json())
    with counter_at(place, clock, Settings(matching={"calibration": file})) as counter:
        enrol(counter)
        facts = counter.evidence.facts(request_and_sign(counter, genuine(5)).id, by="admin")
    assert ("this site fitted" in facts.matcher_version, facts.error_rates) == (True, [])
