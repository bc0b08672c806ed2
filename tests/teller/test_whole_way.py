"""From the teller's page, through a running kiosk and a simulated pen, to a receipt that checks."""

import json
import re
from hashlib import sha256
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from kiosk.screens import buttons
from tests.screens.rig import NAME, PERSON, SIGNER, enrol, running_kiosk
from tests.teller.rig import PURPOSE, headline, serve_command, sign_in


@pytest.fixture
def customer(monkeypatch, shared_clock):
    """At a kiosk whose store and time the commands use too."""
    with running_kiosk() as robot:
        shared_clock.skip(robot.clock.wall() - shared_clock())
        monkeypatch.setenv("KIOSK_HOME", str(robot.counter.store.place.data_folder))
        enrol(robot.counter)
        yield robot


def test_a_teller_asks_a_customer_signs_and_the_receipt_checks(
    page, customer, shared_clock, cli, tmp_path
):
    slip, receipt, key = (tmp_path / name for name in ("slip.pdf", "receipt.json", "key.pem"))
    slip.write_bytes(b"the slip")
    token = re.search(r"kiosk_\S+", cli("tokens", "create", "Teller 1").out)[0]
    key.write_text(cli("receipt", "key").out)

    # The kiosk and the server are two processes, which share nothing but the store.
    with serve_command(shared_clock) as (url, _):
        customer.catch_up()
        sign_in(page, url, "Teller 1", token)
        page.get_by_label("Customer ID").fill(PERSON)
        expect(page.locator("#standing")).to_contain_text(f"Ready {NAME}")
        page.get_by_label("What is being signed").fill(PURPOSE)
        page.get_by_label("Document").set_input_files(slip)
        page.get_by_role("button", name="Send").click()
        expect(headline(page)).to_have_text("Waiting")

        customer.until(lambda: customer.page.title == PURPOSE)
        customer.sign(SIGNER.genuine(20))
        customer.press(buttons.DONE)
        assert customer.page.title == "Signature accepted"

        expect(headline(page)).to_have_text("Accepted")
        expect(page.get_by_alt_text("This signature")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the receipt").click()
        download.value.save_as(receipt)

    checked = cli("receipt", "check", receipt, "--key", key, "--document", slip, "--json")
    statement = json.loads(checked.out)
    told = {"person": PERSON, "purpose": PURPOSE, "asked_by": "Teller 1", "outcome": "accepted"}
    assert checked.status == 0
    assert told.items() <= statement.items()
    assert cli("receipt", "check", receipt, "--key", key, "--document", key).status == 1

    cli("people", "export", PERSON, "-o", tmp_path / "export.zip")
    with ZipFile(tmp_path / "export.zip") as export:
        (ink,) = (export.read(name) for name in export.namelist() if name.startswith("tries/"))
    assert statement["ink_sha256"] == sha256(ink).hexdigest()
