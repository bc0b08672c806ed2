"""Signing a stored document, from the upload to its deletion."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest
from PIL import Image, ImageChops

from kiosk import documents
from kiosk.counter.errors import BadText, Conflict, CounterError, NotFound, NotSealedYet, SealFailed
from kiosk.counter.storage import document_repository, holds
from kiosk.counter.storage.record_kinds import RecordKind
from kiosk.counter.storage.records import Readiness, State
from kiosk.counter.visits.sealing import Sealing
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
    stranger,
)
from tests.counter.test_backups import restore
from tests.counter.test_joining import join
from tests.counter.test_released_stores import STORES
from tests.documents.samples import letter, names_receipt, with_fields
from tests.documents.test_sealing import site_file, time_stamp_server


@pytest.fixture
def contract(counter):
    enrol(counter, "1001", signer=1, name="First holder")
    enrol(counter, "1002", signer=2, name="Second holder")
    return counter.documents.add(with_fields(letter(), "First", "Second"), by="teller").id


@pytest.fixture
def no_background(monkeypatch):
    """As if the process died after each accept."""
    monkeypatch.setattr(Sealing, "start", lambda _: None)


def seals(counter, document):
    pdf = counter.documents.signed_pdf(document, by="teller")
    return documents.check(pdf, counter.receipts.public_keys())


def is_stored(counter):
    with counter.store.read() as transaction:
        return transaction.holds(RecordKind.DOCUMENT_PDF)


def both_sign(counter, contract):
    return [
        request_and_sign(counter, genuine(5, signer), f"100{signer}", document=contract)
        for signer in (1, 2)
    ]


def test_two_people_sign_in_turn_and_each_seal_names_its_receipt(counter, contract):
    visits = both_sign(counter, contract)
    found = seals(counter, contract)
    assert [(seal.field, seal.signer) for seal in found] == [
        ("First", "First holder"),
        ("Second", "Second holder"),
    ]
    for seal, visit in zip(found, visits, strict=True):
        assert names_receipt(seal, counter.receipts.receipt(visit.id))
        assert seal.document_sha256 == counter.documents.get(contract).sha256
    assert list(counter.maintenance.faults()) == []


def test_an_accept_is_sealed_without_anybody_asking(counter, contract):
    request_and_sign(counter, genuine(5), document=contract)
    counter._sealing._thread.submit(int).result()
    assert len(counter.documents.get(contract).sealed) == 1


def test_only_an_accept_leaves_a_mark(counter, contract, clock):
    counter.policy.set({"max_failures": 1}, by="admin")
    counter.requests.cancel(ask(counter, document=contract).id, by="teller")
    late = counter.visits.answer(ask(counter, document=contract))
    shown = late.document()
    clock.now += 120
    late.sign(genuine(5), TABLET)
    refused = request_and_sign(counter, stranger(0), document=contract)
    counter.visits.decide(refused.id, accept=False, by="teller")
    with pytest.raises(Conflict, match="no signature"):
        seals(counter, contract)
    assert counter.documents.pdf(contract) == shown


def test_staff_accept_a_card_holder_and_a_visitor(counter, contract):
    counter.enrolments.from_files("3001", {"card.png": scan(0)}, by="admin")
    visits = [
        request_and_sign(counter, genuine(n), who, document=contract, unverified=True, name="Guest")
        for n, who in enumerate(["3001", ""], 7)
    ]
    for visit in reversed(visits):
        counter.visits.decide(visit.id, accept=True, by="colleague")
    assert [(seal.field, seal.signer, seal.decided_by) for seal in seals(counter, contract)] == [
        ("Second", "Guest (not on file)", "colleague"),
        ("First", "ID 3001", "colleague"),
    ]
    counter.visits.erase(visits[1].id, by="admin")
    assert not is_stored(counter)
    assert list(counter.maintenance.faults()) == []


def test_somebody_asked_again_gets_the_same_field(counter, contract):
    counter.standing.suspend("1001", by="admin")
    visits = [request_and_sign(counter, genuine(n), document=contract) for n in (5, 6)]
    assert [visit.request.place.field for visit in visits] == ["First", "First"]


def test_a_bad_request_reaches_no_counter(counter, contract):
    with pytest.raises(documents.DocumentError, match="'First', 'Second'"):
        ask(counter, document=contract, field="Third")
    with pytest.raises(Conflict, match="not this document's"):
        ask(counter, document=contract, document_sha256=sha256(b"").hexdigest())
    with pytest.raises(BadText):
        ask(counter, field="First")
    for unknown in ("0" * 24, "", "\ud800"):
        with pytest.raises(NotFound):
            ask(counter, document=unknown)
    assert counter.requests.waiting() is None
    again = {"document": contract, "field": "Second", "idempotency_key": "once"}
    assert ask(counter, **again).id == ask(counter, **again).id


def test_turning_pages_holds_off_expiry_but_not_for_ever(counter, contract, clock):
    visit, turns = counter.visits.answer(asked := ask(counter, document=contract)), 0
    while visit.hold_open():
        clock.now += 100
        counter.presence.beat(Readiness.BUSY)
        turns += 1
    assert (turns, counter.visits.get(asked.id).state) == (72, State.EXPIRED)


def test_a_seal_that_loses_a_race_is_made_again(
    counter, place, clock, contract, no_background, monkeypatch
):
    both_sign(counter, contract)
    real = documents.seal

    def overtaken(*arguments):
        monkeypatch.setattr(documents, "seal", real)
        with counter_at(place, clock) as other:
            other.documents.signed_pdf(contract, by="colleague")
        return real(*arguments)

    monkeypatch.setattr(documents, "seal", overtaken)
    assert [seal.signer for seal in seals(counter, contract)] == ["First holder", "Second holder"]


@only_sqlite
def test_two_counters_at_once_give_each_signer_a_place(counter, place, clock, contract):
    document = counter.documents.add(letter(), by="teller").id
    with counter_at(place, clock, Settings(counter={"name": "second"})) as second:

        def serve(desk, signer):
            return request_and_sign(desk, genuine(5, signer), f"100{signer}", document=document)

        with ThreadPoolExecutor(2) as pool:
            one, other = pool.map(serve, (counter, second), (1, 2))
        assert not one.request.place.overlaps(other.request.place)
        assert {seal.request for seal in seals(second, document)} == {one.id, other.id}


@only_sqlite
def test_somebody_from_the_released_store_consents_again_and_signs(place, home, clock):
    shutil.copytree(STORES[0], home, dirs_exist_ok=True)
    with counter_at(place, clock) as counter:
        document = counter.documents.add(letter(), by="teller").id
        counter.standing.suspend("1001", by="admin")
        visit = request_and_sign(counter, genuine(20), document=document)
        counter.visits.decide(visit.id, accept=True, by="teller")
        assert counter.people.get("1001").person.consent.wording == "Agreed: renewal"
        assert seals(counter, document)[0].outcome == "staff_accepted"
        assert list(counter.maintenance.faults()) == []


@only_sqlite
def test_a_seal_that_is_held_up_is_logged_once_and_again_when_it_is_made(
    counter, contract, no_background, monkeypatch, caplog
):
    def down(*_):
        raise CounterError("the server is down")

    request_and_sign(counter, genuine(5), document=contract)
    with caplog.at_level("INFO"):
        with monkeypatch.context() as patch:
            patch.setattr(counter._sealing, "_seal_one", down)
            counter._sealing._seal_waiting()
            counter._sealing._seal_waiting()
        counter._sealing._seal_waiting()
    warning, cleared = [it.message for it in caplog.records if it.name.endswith("visits.sealing")]
    assert "the server is down" in warning
    assert cleared.startswith("cleared")


@only_sqlite
def test_a_failed_time_stamp_server_only_delays_the_sites_seal(
    counter, place, clock, contract, no_background, tmp_path
):
    (tmp_path / "site.p12").write_bytes(site_file())
    (password := tmp_path / "password").write_text("secret\r\n", "utf-16")

    def site(url):
        values = {"pkcs12": tmp_path / "site.p12", "pkcs12_password_file": password}
        return counter_at(place, clock, Settings(documents=values | {"timestamp_url": url}))

    request_and_sign(counter, genuine(5), document=contract)
    with time_stamp_server("error") as server, site(server.timestamp_url) as down:
        run_for(down, clock, 12)
        with pytest.raises(NotSealedYet, match="time-stamp"):
            seals(down, contract)
    with time_stamp_server("sound") as server, site(server.timestamp_url) as up:
        assert [(seal.trusted, seal.time_stamped) for seal in seals(up, contract)] == [(True, True)]
        password.write_text("wrong")
        with pytest.raises(CounterError, match="password is wrong"):
            up.documents.add(letter(), by="teller")
        password.write_text("sécret", "cp1252")
        with pytest.raises(CounterError, match=r"pkcs12_password_file .* save it as UTF-8"):
            up.documents.add(letter(), by="teller")


def refuse_seals(monkeypatch, error, signer):
    real = documents.seal

    def seal(pdf, place, ink, name, *rest):
        if name == signer:
            raise error
        return real(pdf, place, ink, name, *rest)

    monkeypatch.setattr(documents, "seal", seal)


def test_a_seal_that_the_pdf_refuses_holds_up_nothing_else(counter, contract, clock, monkeypatch):
    refuse_seals(monkeypatch, documents.DocumentError("no room"), "First holder")
    first, second = both_sign(counter, contract)
    with pytest.raises(SealFailed, match=f"{first.id}.*no room"):
        seals(counter, contract)
    pdf = counter.documents.signed_pdf(contract, by="teller", incomplete=True)
    assert [s.request for s in documents.check(pdf, counter.receipts.public_key())] == [second.id]
    assert [entry["action"] for entry in counter.audit.entries()].count("seal-failed") == 1
    run_for(counter, clock, 8)
    assert not is_stored(counter)


@only_sqlite
def test_each_download_tries_a_refused_seal_again(counter, contract, no_background, monkeypatch):
    with monkeypatch.context() as patch:
        refuse_seals(patch, documents.DocumentError("it took too long"), "First holder")
        both_sign(counter, contract)
        with pytest.raises(SealFailed):
            seals(counter, contract)
    assert [seal.field for seal in seals(counter, contract)] == ["Second", "First"]


@only_sqlite
def test_a_document_does_not_wait_for_a_seal_for_ever(counter, contract, clock, no_background):
    request_and_sign(counter, genuine(5), document=contract)
    run_for(counter, clock, 36)
    assert is_stored(counter)
    run_for(counter, clock, 2)
    assert not is_stored(counter)


@only_sqlite
def test_a_field_is_free_until_it_is_promised_or_signed(counter, contract):
    counter.standing.suspend("1001", by="admin")
    visit = request_and_sign(counter, genuine(5), document=contract)
    assert counter.documents.free_fields(contract, "1002") == ["Second"]
    assert counter.documents.free_fields(contract, "1001") == ["First", "Second"]
    counter.visits.decide(visit.id, accept=True, by="teller")
    seals(counter, contract)
    assert counter.documents.free_fields(contract, "1001") == ["Second"]


@only_sqlite
def test_a_signature_is_sealed_where_the_teller_pointed(counter, contract):
    document = counter.documents.add(letter(), by="teller").id
    blank = counter.documents.pdf(document)
    point = documents.PagePoint(0, 0.7, 0.6)
    request_and_sign(counter, genuine(5), document=document, point=point)
    signed = counter.documents.signed_pdf(document, by="teller")
    pages = [documents.render_page(pdf, 0, 400) for pdf in (blank, signed)]
    images = [Image.frombytes("RGB", (page.width, page.height), page.rgb) for page in pages]
    left, top, right, bottom = ImageChops.difference(*images).getbbox()
    assert 0.5 < left / 400 < 0.7 and right / 400 < 0.9
    assert 0.5 < top / pages[0].height < 0.6 < bottom / pages[0].height < 0.7


def test_a_document_is_deleted_after_a_day_or_seven_once_signed(counter, contract, clock):
    unsigned = counter.documents.add(letter(), by="teller").id
    request_and_sign(counter, genuine(5), document=contract)
    seals(counter, contract)
    run_for(counter, clock, 1)
    with pytest.raises(NotFound):
        counter.documents.get(unsigned)
    clock.now += 400 * DAY  # A wrong date, which is then put right.
    counter.presence.beat(Readiness.READY)
    clock.now -= 400 * DAY
    run_for(counter, clock, 5)
    assert seals(counter, contract)
    run_for(counter, clock, 1)
    assert not is_stored(counter)


def test_a_decision_may_take_days_and_a_hold_keeps_the_document(counter, contract, clock):
    handle = counter.standing.suspend("1001", by="admin").handle
    visit = request_and_sign(counter, genuine(5), document=contract)
    run_for(counter, clock, 3)
    counter.visits.decide(visit.id, accept=True, by="teller")
    seals(counter, contract)
    with counter.store.write() as transaction:
        holds.place(transaction, handle)
    run_for(counter, clock, 10)
    assert seals(counter, contract)


def a_days_work(counter):
    counter.policy.set({"enrol_in_passing": True}, by="admin")
    counter.enrolments.from_files("3001", {"card.png": scan(0)}, by="admin")
    document = counter.documents.add(letter(), by="teller").id
    for who in ("3001", ""):
        visit = request_and_sign(counter, genuine(9), who, document=document, unverified=True)
        counter.visits.decide(visit.id, accept=True, by="teller", identity_check="photo_id")
    counter.standing.suspend("3001", by="admin")
    return document


def assert_whole(counter, document):
    assert len(seals(counter, document)) == 2
    assert counter.in_passing.progress("3001") == (1, 5)
    assert counter.standing.resume("3001", by="admin").consent.wording == "Agreed: in_passing"
    assert list(counter.maintenance.faults()) == []


def test_a_days_work_survives_a_backup(counter, place, clock, tmp_path, no_background):
    document = a_days_work(counter)
    empty = StorePaths(tmp_path / "new", tmp_path / "new")
    restore(empty, back_up(counter, tmp_path, by="operator"), place.key_file)
    with counter_at(empty, clock) as restored:
        assert_whole(restored, document)


@only_postgres
def test_a_days_work_survives_a_join(counter, place, clock, tmp_path, no_background):
    enrol(counter, signer=2)
    with counter_at(StorePaths(tmp_path / "desk", tmp_path / "desk"), clock) as desk:
        document = a_days_work(desk)
        seals(desk, document)
        join(desk, place)
    assert not counter.policy.get().enrol_in_passing  # One desk does not change everybody's rules.
    counter.policy.set({"enrol_in_passing": True}, by="admin")
    assert_whole(counter, document)


def test_erasure_reaches_the_document_of_somebody_whom_a_restore_removed(
    counter, place, contract, tmp_path
):
    backup = back_up(counter, tmp_path, by="operator")
    enrol(counter, "1003", signer=3)
    request_and_sign(counter, genuine(5, signer=3), "1003", document=contract)
    seals(counter, contract)
    restore(place, backup, replace=True)
    assert seals(counter, contract)
    counter.people.erase("1003", by="admin")
    assert not is_stored(counter)


@only_sqlite
def test_an_unverified_visit_is_held_by_its_id(counter, contract, clock):
    visit = request_and_sign(counter, genuine(5), "", document=contract, unverified=True)
    counter.visits.decide(visit.id, accept=True, by="teller")
    seals(counter, contract)
    counter.people.hold(visit.id, by="admin")
    run_for(counter, clock, 10)
    with pytest.raises(holds.OnHold):
        counter.visits.erase(visit.id, by="admin")
    assert seals(counter, contract)
    counter.people.release(visit.id, by="admin")
    counter.visits.erase(visit.id, by="admin")
    assert not is_stored(counter)


def test_erasure_reaches_a_signed_document_even_in_a_backup(counter, place, contract, tmp_path):
    counter.requests.cancel(ask(counter, "1002", document=contract).id, by="teller")
    request_and_sign(counter, genuine(5), document=contract)
    signed = counter.documents.signed_pdf(contract, by="teller")
    with counter.store.read() as transaction:
        handle = counter.people.get("1001").person.handle
        assert document_repository.signed_by(transaction, handle) == {contract: signed}
    backup = back_up(counter, tmp_path, by="operator")
    counter.people.erase("1002", by="admin")
    assert seals(counter, contract)
    counter.people.erase("1001", by="admin")
    restore(place, backup, replace=True)
    assert not is_stored(counter)
