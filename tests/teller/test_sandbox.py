import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from kiosk.counter.counter import throwaway_counter
from kiosk.settings import Settings
from kiosk.teller.sandbox import open_sandbox
from tests.counter.rig import Clock
from tests.pace import HANG_SECONDS, ROOT
from tests.teller.rig import by_another, client, pdf, upload


@contextmanager
def running(settings):
    """A sandbox in which time stands still."""
    on_a_clock = partial(throwaway_counter, clock=Clock(time.time()))
    with (
        patch("kiosk.teller.sandbox.throwaway_counter", on_a_clock),
        open_sandbox(settings, 0) as opened,
    ):
        thread = threading.Thread(target=opened.server.run)
        thread.start()
        try:
            yield opened
        finally:
            opened.server.stop()
            thread.join()


@pytest.fixture(scope="module")
def sandbox():
    with running(Settings()) as opened:
        yield opened


@pytest.fixture
def teller(sandbox):
    with client(sandbox.server.url, sandbox.teller_token) as teller:
        yield teller


def ask(teller, person, wait=HANG_SECONDS, **fields):
    body = {"counter": "counter", "person": person, "purpose": "A test", **fields}
    return teller.post(f"/requests?wait={wait}", json=body).raise_for_status().json()


def ending(teller, request):
    return teller.get(f"/requests/{request['id']}?wait={HANG_SECONDS}").json()["state"]


@pytest.mark.parametrize(
    ("person", "state"),
    [
        ("1001", "accepted"),
        ("1002", "accepted"),
        ("2001", "see_staff"),
        ("2002", "cancelled"),
        ("3001", "see_staff"),
    ],
)
def test_each_id_ends_its_requests_in_the_same_way_every_time(teller, person, state):
    for _ in range(3):
        visit = ask(teller, person)
        assert visit["state"] == state
        assert (visit["last_try"] or {}).get("outcome") not in ("locked", "replay")
    assert teller.get(f"/requests/{visit['id']}/receipt").json()["statement"]["test"] is True


def test_uploads_lock_no_id(teller):
    for n in range(5):
        tried = teller.post("/people/1002/verify", files=[upload(by_another(n))]).json()
        assert (tried["outcome"], teller.get("/people/1002").json()["status"]) == (
            "refused",
            "ready",
        )


def test_its_pdfs_say_that_they_are_tests(sandbox, teller, tmp_path, cli):
    document = teller.post("/documents", files={"file": ("loan.pdf", pdf())}).json()["id"]
    visit = ask(teller, "1001", document=document)["id"]
    (key := tmp_path / "key.pem").write_bytes(teller.get("/receipt-key").content)
    with client(sandbox.server.url, sandbox.admin_token) as admin:
        for path in (f"/documents/{document}/signed.pdf", f"/visits/{visit}/evidence.pdf"):
            (file := tmp_path / "sealed.pdf").write_bytes(admin.get(path).content)
            checked = cli("receipt", "check", file, "--key", key)
            assert (checked.status, "TEST" in checked.out, checked.err) == (0, True, "")
            if shutil.which("pdftotext"):
                assert b"TEST from a sandbox" in subprocess.check_output(["pdftotext", file, "-"])


def test_the_examples_in_the_openapi_page_work_and_consent_is_not_preset(page, sandbox):
    page.goto(f"{sandbox.server.url}/docs")
    page.get_by_role("button", name="Authorize").first.click()
    page.get_by_label("auth-bearer-value").fill(sandbox.admin_token)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Close", exact=True).last.click()

    def try_out(name):
        block = page.locator(f".opblock[id$='-{name}']")
        block.locator(".opblock-summary-control").first.click()
        block.get_by_role("button", name="Try it out").click()
        return block

    for name in ("ask_for_a_signature", "get_person", "unlock", "search_visits", "follow_events"):
        block = try_out(name)
        block.get_by_role("button", name="Execute").click()
        status = block.locator(".live-responses-table tbody .response-col_status")
        expect(status).to_contain_text("20")
    enrol = try_out("enrol_from_files")
    expect(enrol.locator("[data-property-name=consent] select")).to_have_value("false")
    expect(enrol.locator("[data-property-name=name] input[type=text]")).to_have_value("")


def test_the_command_never_opens_the_real_store_and_leaves_nothing_behind(
    home, tmp_path, shared_clock
):
    (home / "config.toml").write_text("[teller]\nrequest_seconds = 5\n")
    command = shared_clock.command("sandbox", "--port", "0", "--json")
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, env=environment) as process:
        try:
            started = json.loads(process.stdout.readline())
            assert started["url"].startswith("http://127.0.0.1:")
            with client(started["url"], started["admin_token"]) as admin:
                request = ask(admin, "2003", wait=0.2)
                assert request["state"] == "waiting"
                shared_clock.skip(6)
                assert ending(admin, request) == "expired"
            assert list(tmp_path.iterdir())
        finally:
            process.terminate()
    assert [file.name for file in home.iterdir()] == ["config.toml"]
    assert sys.platform == "win32" or not list(tmp_path.iterdir())


def test_a_stranger_signs_and_is_then_enrolled_in_two_styles(sandbox, teller):
    assert ask(teller, "4001", unverified=True)["state"] == "see_staff"
    with client(sandbox.server.url, sandbox.admin_token) as admin:
        for fields in ({}, {"style": "initials", "add": True}):
            sent = admin.post("/enrolments", json={"counter": "counter", "person": "4001"} | fields)
            assert ending(admin, sent.json()) == "enrolled"
    assert ask(teller, "4001")["state"] == "accepted"
    assert ask(teller, "4001", style="initials")["state"] == "accepted"
    drop = {"url": "/people/4001/drop-style", "json": {"style": "initials"}}
    assert teller.post(**drop).status_code == 403
    with client(sandbox.server.url, sandbox.admin_token) as admin:
        assert admin.post(**drop).json()["styles"] == ["main"]
