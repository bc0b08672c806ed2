"""A teller's whole job from the command line, with the sandbox's customers at the counter."""

import json

import pytest

from kiosk.counter.storage.records import Readiness
from kiosk.settings import Settings
from kiosk.teller.sandbox import CUSTOMERS, SimulatedKiosk
from templates_store.paths import StorePaths
from tests.counter.rig import ask, counter_at, enrol, genuine, request_and_sign
from tests.documents.samples import letter
from tests.documents.test_sealing import site_file


@pytest.fixture
def counter(home, shared_clock):
    with counter_at(StorePaths(home, home)) as opened:
        enrol(opened)
        yield opened


@pytest.fixture
def kiosk(counter):
    enrol(counter, signer=CUSTOMERS["1001"].seed, replace=True)
    counter.presence.beat(Readiness.READY)
    (simulated := SimulatedKiosk(counter)).start()
    yield
    simulated.stop()


def test_two_people_sign_a_pdf_and_its_files_are_saved(cli, kiosk, tmp_path):
    (loan := tmp_path / "loan.pdf").write_bytes(letter())
    assert cli("requests", "enrol", "4001", "--name", "New member").status == 0
    sent = cli("requests", "send", "1001", "Loan", "--pdf", loan, "--point", 1, 0.5, 0.5, "--json")
    first = json.loads(sent.out)
    assert (sent.status, first["state"]) == (0, "accepted")
    document = first["request"]["document"]
    assert cli("requests", "send", "4001", "Loan", "--document", document).status == 0
    for what in ("receipt", "pdf"):
        assert cli("requests", what, first["id"], "-o", tmp_path / what).status == 0
        assert "never replaced" in cli("requests", what, first["id"], "-o", tmp_path / what).err
        checked = cli("receipt", "check", tmp_path / what, "--document", loan)
        assert (checked.status, checked.err) == (0, "")
    assert "New member" in checked.out


def test_a_counter_without_the_sites_certificate_does_not_put_its_own_in_unasked(
    cli, counter, tmp_path
):
    (tmp_path / "site.p12").write_bytes(site_file())
    (tmp_path / "password").write_text("secret")
    values = {"pkcs12": tmp_path / "site.p12", "pkcs12_password_file": tmp_path / "password"}
    with counter_at(counter.store.place, settings=Settings(documents=values)) as server:
        document = server.documents.add(letter(), by="teller").id
    visit = request_and_sign(counter, genuine(5), document=document)
    fetch = "requests", "pdf", visit.id, "-o", tmp_path / "signed.pdf"
    refused = cli(*fetch)
    assert (refused.status, counter.documents.get(document).sealed) == (2, ())
    assert "[documents]" in refused.err
    assert cli(*fetch, "--own-certificate").status == 0


def test_a_request_that_is_not_accepted_exits_with_1(cli, kiosk):
    assert cli("requests", "send", "9", "Cash a cheque").status == 2
    sent = cli("requests", "send", "", "Cash a cheque", "--unverified", "--name", "Guest")
    assert (sent.status, "see_staff" in sent.out) == (1, True)


def test_cancelling_updating_and_following_events(cli, counter):
    assert "cancelled" in cli("requests", "cancel", ask(counter).id).out
    counter.standing.suspend("1001", by="admin")
    visit = request_and_sign(counter, genuine(5)).id
    accept = "visits", "accept", visit, "--identity-check", "photo_id", "--update"
    assert "suspended" in cli(*accept).err
    counter.standing.resume("1001", by="admin")
    assert cli(*accept).status == 0
    assert counter.people.get("1001").person.references[-1].learnt
    first, second = map(json.loads, cli("events", "--json").out.splitlines())
    assert (first["type"], second["person"]) == ("verdict", "1001")
    assert "staff_accepted" in cli("events", "--after", first["number"]).out
    assert cli("events", "--after", second["number"]).out == ""
