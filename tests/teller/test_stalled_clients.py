"""Clients that stop half-way, at a server of the test's own on loopback."""

import math
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count
from select import select

import httpx
import pytest

from kiosk.formats import images
from kiosk.teller import body_limits, connections
from kiosk.teller.connections import (
    MIN_BYTES_PER_SECOND,
    SECONDS_TO_READ,
    SECONDS_TO_SEND,
    WatchfulServer,
    _Connection,
)
from kiosk.teller.server import Tls
from tests.counter.rig import Clock
from tests.pace import HANG_SECONDS, wait_until
from tests.teller.rig import ID, client, self_signed, serving, signed, upload

HALF_A_REQUEST = b"GET /api/me HTTP/1.1\r\nHost: x\r\n"


class ServerClock(Clock):
    """The time by which the server judges its clients, and what it has seen of them."""

    def __init__(self):
        super().__init__()
        self.checks = self.bytes_received = 0

    def skip(self, seconds):
        """Returns when the server has checked every client at the new time."""
        self._await_a_whole_check()
        self.now += seconds
        self._await_a_whole_check()

    def await_bytes(self, total):
        wait_until(lambda: self.bytes_received >= total, f"byte {total}")

    def _await_a_whole_check(self):
        begun = self.checks
        wait_until(lambda: self.checks >= begun + 2, "a check of the clients")


@pytest.fixture
def clock(monkeypatch):
    """Name it before `branch`, so that it is there when the server starts."""
    clock = ServerClock()
    receive, check = _Connection.data_received, WatchfulServer._forget_closed

    def count_bytes(connection, data):
        receive(connection, data)
        clock.bytes_received += len(data)

    def count_checks(server):
        clock.checks += 1
        check(server)

    monkeypatch.setattr(_Connection, "data_received", count_bytes)
    monkeypatch.setattr(WatchfulServer, "_forget_closed", count_checks)
    monkeypatch.setattr(connections, "monotonic", clock)
    monkeypatch.setattr(connections, "_CHECK_SECONDS", 0.002)
    return clock


def connect(url, sent=b""):
    caller = socket.create_connection(("127.0.0.1", httpx.URL(url).port), 60)
    caller.sendall(sent)
    return caller


def read_until_closed(caller):
    received = b""
    with suppress(ConnectionError):
        while part := caller.recv(2**20):
            received += part
    return received


def upload_head(token, length):
    return (
        f"POST /api/identify HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {length}\r\n\r\n"
        '--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    ).encode()


def is_dropped(caller):
    """Only a write can notice this without reading."""
    try:
        caller.sendall(b"x")
    except ConnectionError:
        return True
    return False


def test_a_client_that_stops_sending_is_dropped(clock, branch):
    whole = HALF_A_REQUEST + b"\r\n"
    stalls = b"", HALF_A_REQUEST, whole + HALF_A_REQUEST, upload_head("unknown", 10**6)
    with ExitStack() as stack:
        callers = [stack.enter_context(connect(branch.url, sent)) for sent in stalls]
        for answered in callers[2:]:
            wait_until(lambda caller=answered: caller.recv(2**20, socket.MSG_PEEK).endswith(b"}"))
        clock.skip(SECONDS_TO_SEND - 1)
        assert select(callers[:2], [], [], 0)[0] == []
        clock.skip(2)
        answers = [read_until_closed(caller)[9:12] for caller in callers]
    assert answers == [b"", b"", b"401", b"401"]


def test_a_trickle_of_bytes_does_not_hold_a_connection(clock, branch):
    with connect(branch.url, head := HALF_A_REQUEST + b"X: ") as caller:
        for sent in range(1, SECONDS_TO_SEND + 2):
            caller.sendall(b"x")
            clock.await_bytes(len(head) + sent)
            clock.skip(1)
        assert read_until_closed(caller) == b""


def test_a_half_sent_upload_gives_its_memory_back(clock, branch, monkeypatch, caplog):
    monkeypatch.setattr(body_limits, "MAX_HELD_BYTES", 1_000_000)
    half = upload_head(branch.tokens["Teller 1"], 2_000_000) + b"\n" * 900_000
    with connect(branch.url, half) as caller:
        clock.await_bytes(len(half))
        # The time that the server takes to catch up is not counted against the client.
        wait_until(lambda: clock.skip(SECONDS_TO_SEND + 1) or select([caller], [], [], 0)[0])
        assert read_until_closed(caller) == b""
    name, content = upload(signed(5))[1]
    files = {"file": (name, content + (b" " * 999 + b"\n") * 500)}
    assert branch.teller.post("/identify", files=files).is_success
    assert not [record for record in caplog.records if record.levelname != "INFO"]


@pytest.mark.parametrize("answered_first", [False, True])
def test_a_broken_body_is_no_error_of_the_server(branch, tmp_path, caplog, answered_first):
    head = b"GET /nothing HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
    context = ssl.create_default_context(cafile=(pem := self_signed(tmp_path)))
    with (
        serving(branch.counter, Tls(pem, None)) as url,
        context.wrap_socket(connect(url), server_hostname="127.0.0.1") as caller,
    ):
        caller.sendall(head if answered_first else head + b"no chunk\r\n")
        assert caller.recv(12) == (b"HTTP/1.1 404" if answered_first else b"HTTP/1.1 400")
        if answered_first:
            caller.sendall(b"no chunk\r\n")
        read_until_closed(caller)
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


def test_a_client_that_does_not_read_is_dropped(clock, branch):
    large = b"GET /static-offline-docs/swagger-ui-bundle.js HTTP/1.1\r\nHost: x\r\n\r\n"
    with connect(branch.url, large * 30) as caller:
        assert caller.recv(12) == b"HTTP/1.1 200"
        wait_until(lambda: clock.skip(SECONDS_TO_READ + 1) or is_dropped(caller), "the drop")


def test_a_long_poll_and_a_slow_but_steady_upload_are_not_stalls(clock, branch):
    path = f"/requests/{branch.ask().json()['id']}"
    whole = httpx.Request("POST", branch.url, files=[upload(signed(5))])

    def slowly():
        for _ in range(SECONDS_TO_SEND + 2):
            total = clock.bytes_received + MIN_BYTES_PER_SECOND
            yield b"\r\n" * (MIN_BYTES_PER_SECOND // 2)  # A multipart body may start so.
            clock.await_bytes(total)
            clock.skip(1)
        yield whole.read()

    with ThreadPoolExecutor() as pool:
        before = clock.bytes_received
        polling = pool.submit(branch.admin.get, path, params={"wait": HANG_SECONDS})
        try:
            clock.await_bytes(before + 1)
            kind = {"Content-Type": whole.headers["Content-Type"]}
            assert branch.teller.post("/identify", content=slowly(), headers=kind).is_success
            assert not polling.done()
        finally:
            branch.teller.post(f"{path}/cancel")
    assert polling.result().json()["state"] == "cancelled"


@pytest.mark.parametrize("encrypted", [False, True])
def test_stalled_clients_make_room_for_a_teller(branch, monkeypatch, tmp_path, encrypted):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 5)
    monkeypatch.setattr(connections, "SECONDS_TO_SEND", math.inf)
    # Half a request earns a client 2 ms. Steps longer than that keep the clients in their order.
    monkeypatch.setattr(connections, "monotonic", count(step=0.01).__next__)
    pem = self_signed(tmp_path) if encrypted else None
    with serving(branch.counter, pem and Tls(pem, None)) as url, ExitStack() as stack:
        sent = b"" if encrypted else HALF_A_REQUEST
        stalled = [stack.enter_context(connect(url, sent)) for _ in range(20)]
        with client(url, branch.tokens["Teller 1"], pem) as teller:
            assert teller.get("/me").is_success
        assert [read_until_closed(caller) for caller in stalled[:15]] == [b""] * 15


def test_scans_are_read_two_at_a_time_and_hold_up_no_teller(branch, monkeypatch):
    visit_id = branch.ask().json()["id"]
    branch.answer(signed(5))
    parse, decoders = images.parse, []
    entered, released = threading.Event(), threading.Event()

    def held_up(*arguments, **options):
        decoders.append(threading.get_ident())
        entered.set()
        released.wait(HANG_SECONDS)
        return parse(*arguments, **options)

    monkeypatch.setattr(images, "parse", held_up)
    scan = [upload(signed(6), suffix="png")]
    with ThreadPoolExecutor(4) as pool:
        posts = [pool.submit(branch.admin.post, "/identify", files=scan) for _ in range(4)]
        assert entered.wait(HANG_SECONDS)
        assert branch.teller.get(f"/people/{ID}").is_success
        assert branch.teller.get(f"/visits/{visit_id}/signature.png").is_success
        assert len(decoders) <= 2
        released.set()
    assert [post.result().status_code for post in posts] == [200] * 4
