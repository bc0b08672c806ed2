import logging
import mimetypes
import re
import subprocess
import sys

import pytest
from PIL import Image

from kiosk.counter.errors import StoreError
from kiosk.settings import Settings, TellerSettings
from kiosk.teller.routes.branding import logo_png

BANK = "https://bank.example"


def unavailable(*_, **__):
    raise StoreError("the database is locked")


def test_health_needs_no_token_and_a_fault_is_logged_once_and_then_as_cleared(branch, caplog):
    def health():
        answer = branch.stranger.get(f"{branch.url}/health")
        return answer.status_code, answer.json()

    caplog.set_level(logging.INFO, logger="kiosk")
    assert health() == (200, {"status": "up"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(branch.counter.store, "read", unavailable)
        assert health() == health() == (503, {"status": "down"})
        assert branch.teller.get("/me").status_code == 503
        assert branch.stranger.get(branch.url).is_success
        assert caplog.messages == ["the store cannot be read: the database is locked"]
    assert health() == health() == (200, {"status": "up"})
    assert caplog.messages[1:] == ["cleared: the store can be read again"]


def test_reading_does_not_clear_a_fault_in_writing(branch, caplog):
    caplog.set_level(logging.INFO, logger="kiosk")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(branch.counter.store, "write", unavailable)
        assert branch.ask().status_code == 503
        assert branch.teller.get("/me").is_success
        assert "cleared" not in caplog.text
    assert branch.ask().is_success
    assert "cleared" in caplog.text


def preflight(branch, origin):
    headers = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type,idempotency-key",
    }
    answer = branch.stranger.options("/requests", headers=headers)
    return answer.headers.get("Access-Control-Allow-Origin")


def test_by_default_no_other_origin_may_call(branch):
    assert preflight(branch, BANK) is None


@pytest.mark.parametrize("settings", [Settings(teller=TellerSettings(allowed_origins=[BANK]))])
def test_only_a_named_origin_may_call_and_it_can_read_errors(branch):
    assert preflight(branch, BANK) == BANK
    assert preflight(branch, f"{BANK}.other.example") is None
    refused = branch.stranger.get("/me", headers={"Origin": BANK})
    assert (refused.status_code, refused.headers["Access-Control-Allow-Origin"]) == (401, BANK)


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(request):
    mimetypes.add_type("text/plain", ".js")
    branch = request.getfixturevalue("branch")
    served = branch.stranger.get(f"{branch.url}/page/main.js")
    assert served.headers["Content-Type"].startswith("text/javascript")


def test_log_lines_are_dated():
    script = "from kiosk.cli.logs import start_logging; start_logging(); import logging; "
    script += "logging.getLogger('kiosk.teller').info('cleared')"
    logged = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr
    assert re.fullmatch(rb"\d{4}-\d\d-\d\dT[\d:]{8}[+-]\d{4} INFO cleared\s+", logged)


def test_the_server_refuses_a_logo_past_the_limit(tmp_path):
    Image.new("1", (6000, 5000)).save(logo := tmp_path / "logo.png")
    with pytest.raises(ValueError, match=r"branch\.logo.*limit"):
        logo_png(logo)


def test_a_library_s_warning_is_logged_once_however_many_bad_requests_cause_it():
    script = (
        "from kiosk.cli.logs import start_logging; start_logging(); import logging\n"
        "for name in 3 * ['uvicorn.error', 'kiosk.teller']: logging.getLogger(name).warning(name)"
    )
    log = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert (log.count("uvicorn.error"), log.count("kiosk.teller")) == (1, 3)
