import logging
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from kiosk.counter.errors import StoreError
from kiosk.formats.reading import MAX_BYTES
from kiosk.settings import Settings, TellerSettings
from kiosk.teller import body_limits
from tests.counter.rig import Clock
from tests.pace import HANG_SECONDS
from tests.teller.rig import ID, NAME, client, signed, upload


def test_every_route_of_the_schema_needs_a_token(branch):
    paths = branch.stranger.get(f"{branch.url}/openapi.json").json()["paths"]
    assert len(paths) > 10
    for path, methods in paths.items():
        for method in methods:
            url = branch.url + re.sub("{.*}", ID, path)
            assert branch.stranger.request(method, url, content="{").status_code == 401


def test_a_revoked_token_stops_at_once(branch):
    assert branch.teller.get("/me").json() == {"name": "Teller 1", "role": "teller"}
    branch.counter.tokens.revoke("Teller 1", by="test")
    assert branch.teller.get("/me").status_code == 401


@pytest.mark.parametrize("settings", [Settings(teller=TellerSettings(requests_per_minute=3))])
def test_each_token_has_its_own_rate_and_strangers_use_up_nobody_s(branch, monkeypatch):
    for module in ("limits.storage.memory", "kiosk.teller.auth"):
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(time=Clock()))
    assert [branch.teller.get("/me").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert 0 < int(branch.teller.get("/me").headers["Retry-After"]) <= 60
    with client(branch.url, "kiosk_mistyped") as stranger:
        assert {stranger.get("/me").status_code for _ in range(70)} == {401}
    assert branch.admin.get("/me").status_code == 200
    branch.counter.tokens.revoke("Teller 1", by="test")
    assert branch.teller.get("/me").status_code == 401


def test_a_body_past_the_limit_is_refused_whether_or_not_it_is_announced(branch):
    for body in (b" " * 20_000, iter([b" " * 1000] * 20)):
        refused = branch.teller.post("/requests", content=body)
        assert (refused.status_code, refused.json()["code"]) == (413, "too_large")
        assert "16 KiB" in refused.json()["detail"]
    url, token = branch.teller.base_url, branch.tokens["Teller 1"]
    with socket.create_connection((url.host, url.port), HANG_SECONDS) as caller:
        caller.sendall(
            f"POST /api/identify HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n"
            "Content-Type: multipart/form-data; boundary=b\r\n"
            f"Content-Length: {MAX_BYTES + 1}\r\n\r\n".encode()
        )
        assert caller.recv(12) == b"HTTP/1.1 413"


def test_uploads_that_wait_together_have_a_limit_which_frees_itself(branch, monkeypatch):
    name, content = upload(signed(5))[1][:2]
    files = [("file", (name, content.ljust(300_000, b"\n")))]
    monkeypatch.setattr(body_limits, "MAX_HELD_BYTES", 450_000)
    examine, entered, released = branch.counter.tries.examine, threading.Event(), threading.Event()

    def held_up(*arguments, **options):
        entered.set()
        released.wait(HANG_SECONDS)
        return examine(*arguments, **options)

    monkeypatch.setattr(branch.counter.tries, "examine", held_up)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(branch.admin.post, f"/people/{ID}/verify", files=files)
        assert entered.wait(HANG_SECONDS)
        refused = branch.teller.post("/identify", files=files)
        small = branch.teller.post("/identify", files=[upload(signed(6))])
        released.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert "uploads at once" in refused.json()["detail"]
    assert first.result().status_code == small.status_code == 200
    assert branch.teller.post("/identify", files=files).status_code == 200


def test_nothing_is_cached_framed_or_loaded_from_elsewhere(branch):
    for url in (branch.url, f"{branch.url}/docs", f"{branch.url}/api/me", f"{branch.url}/none"):
        headers = branch.stranger.get(url).headers
        assert headers["Cache-Control"] == "no-store"
        assert re.match(
            "default-src 'self'.*frame-ancestors 'none'", headers["Content-Security-Policy"]
        )
        assert "Server" not in headers


@pytest.mark.parametrize(
    ("error", "status"), [(KeyError(NAME), 500), (StoreError("the database is locked"), 503)]
)
def test_a_failure_is_no_accept_and_logs_no_customer(branch, caplog, monkeypatch, error, status):
    def fail(*_, **__):
        raise error

    caplog.set_level(logging.INFO)
    caplog.set_level(logging.WARNING, logger="httpx")
    monkeypatch.setattr(branch.counter.tries, "examine", fail)
    failed = branch.teller.post(f"/people/{ID}/verify", files=[upload(signed(5))])
    assert failed.status_code == status
    assert caplog.records
    for secret in (ID, NAME, branch.tokens["Teller 1"]):
        assert secret not in caplog.text + failed.text
