import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from kiosk.counter.storage.records import Readiness
from tests.pace import HANG_SECONDS
from tests.teller.rig import ID, PURPOSE, by_another, client, forged, serving, signed


def test_a_caller_waits_for_the_signature_and_gets_a_receipt(branch):
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(branch.ask, wait=300, document_sha256="AB" * 32)
        branch.answer(signed(5))
    visit = asking.result().json()
    assert (visit["state"], visit["last_try"]["live"]) == ("accepted", True)
    receipt = branch.teller.get(f"/requests/{visit['id']}/receipt").json()
    expected = {"person": ID, "purpose": PURPOSE, "asked_by": "Teller 1", "outcome": "accepted"}
    assert expected.items() <= receipt["statement"].items()
    assert receipt["statement"]["document_sha256"] == "ab" * 32
    assert receipt["picture_png"].startswith("iVBOR")


def test_a_server_that_stops_answers_its_waiting_callers(branch):
    body = {"counter": "counter", "person": ID, "purpose": PURPOSE}
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor())
        with serving(branch.counter) as url:
            teller = stack.enter_context(client(url, branch.tokens["Teller 1"]))
            asking = pool.submit(teller.post, "/requests?wait=300", json=body)
            branch.answer()
        assert asking.result().json()["state"] == "waiting"


def test_a_repeat_gives_the_first_result(branch):
    first = branch.ask(key="order-7").json()
    branch.answer(signed(5))
    again = branch.ask(key="order-7").json()
    assert (again["id"], again["state"]) == (first["id"], "accepted")
    assert branch.ask(key="order-7", purpose="Close the account").status_code == 409


def test_a_request_is_cancelled_or_expires(branch):
    path = f"/requests/{branch.ask().json()['id']}"
    assert branch.teller.get(path, params={"wait": 0.1}).json()["state"] == "waiting"
    assert branch.teller.get(f"{path}/receipt").status_code == 409
    assert branch.teller.post(f"{path}/cancel").json()["state"] == "cancelled"
    path = f"/requests/{branch.ask().json()['id']}"
    branch.clock.now += 121
    assert branch.teller.get(path, params={"wait": 30}).json()["state"] == "expired"
    assert branch.teller.post(f"{path}/cancel").json()["state"] == "expired"


def test_a_counter_that_cannot_take_it_says_why(branch):
    assert branch.ask(counter="nowhere").status_code == 404
    assert branch.ask(person="nobody").status_code == 404
    branch.ask()
    assert branch.ask().json()["code"] == "busy"
    branch.counter.presence.beat(Readiness.NO_TABLET)
    assert branch.ask().json()["code"] == "no_tablet"
    branch.clock.now += 60
    assert (branch.ask().status_code, branch.ask().json()["code"]) == (409, "dead")
    assert branch.teller.get("/counters").json() == [{"name": "counter", "state": "dead"}]


def test_unusable_fields_are_named(branch):
    for field, value in (("purpose", "a\nb"), ("document_sha256", "ab"), ("document", "ab" * 32)):
        refused = branch.ask(**{field: value})
        assert refused.status_code == 422
        assert field in refused.json()["detail"]
    assert "U+2067" in branch.ask(purpose="Pay \u20671\u200f0\u200f0\u200f9").json()["detail"]
    half_a_letter = json.dumps({"counter": "\ud800", "person": "\ud800", "purpose": "\ud800"})
    kind = {"Content-Type": "application/json"}
    assert branch.teller.post("/requests", content=half_a_letter, headers=kind).status_code == 422


def test_a_body_that_is_not_json_is_told_so(branch):
    assert "Content-Type" in branch.teller.post("/requests", content="{}").json()["detail"]
    cut = branch.teller.post("/requests", content="{", headers={"Content-Type": "application/json"})
    assert "not valid JSON at character 2" in cut.json()["detail"]


def test_more_waiting_callers_than_threads_do_not_starve_the_server(branch):
    path, url = f"/requests/{branch.ask().json()['id']}", branch.teller.base_url
    token = branch.tokens["Teller 1"]
    line = f"GET /api{path}?wait=300 HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n\r\n"
    with ExitStack() as stack:
        address = url.host, url.port
        callers = [
            stack.enter_context(socket.create_connection(address, HANG_SECONDS)) for _ in range(120)
        ]
        for caller in callers:
            caller.sendall(line.encode())
        assert branch.teller.get(f"/people/{ID}").json()["status"] == "ready"
        branch.teller.post(f"{path}/cancel")
        for caller in callers:
            answer = b""
            while not answer.endswith(b"}"):
                answer += caller.recv(4096)
            assert b'"state":"cancelled"' in answer


@pytest.mark.parametrize(("accept", "state"), [(True, "staff_accepted"), (False, "staff_declined")])
def test_a_teller_s_decision_is_never_a_match(branch, accept, state):
    visit_id = branch.ask().json()["id"]
    decision = f"/visits/{visit_id}/decision"
    assert branch.teller.post(decision, json={"accept": accept}).status_code == 409
    assert branch.teller.get(f"/visits/{visit_id}/signature.png").status_code == 404
    branch.answer(*map(by_another, range(3)))
    for picture in ("comparison", "signature", "reference"):
        assert branch.teller.get(f"/visits/{visit_id}/{picture}.png").content[1:4] == b"PNG"
    assert branch.teller.post(decision, json={"accept": "no"}).status_code == 422
    visit = branch.teller.post(decision, json={"accept": accept}).json()
    assert (visit["state"], visit["decided_by"]) == (state, "Teller 1")
    assert visit["last_try"]["accepted"] is False
    assert branch.admin.post(decision, json={"accept": not accept}).status_code == 409
    statement = branch.teller.get(f"/requests/{visit_id}/receipt").json()["statement"]
    assert (statement["outcome"], statement["decided_by"]) == (state, "Teller 1")


def test_updating_the_signature_on_file_needs_an_admin_and_an_identity_check(branch):
    visit_id = branch.ask().json()["id"]
    branch.answer(*map(forged, range(3)))
    path, check = f"/visits/{visit_id}/accept-and-update", {"identity_check": "photo_id"}
    assert branch.teller.post(path, json=check).status_code == 403
    for body in ({}, {"identity_check": ""}):
        assert branch.admin.post(path, json=body).status_code == 422
    plain = branch.admin.post(f"/visits/{visit_id}/decision", json={"accept": True, "update": True})
    assert plain.status_code == 422
    assert branch.admin.get(path).json()["possible"]
    visit = branch.admin.post(path, json=check).json()
    assert (visit["state"], visit["identity_check"]) == ("staff_accepted", "photo_id")
    assert len(branch.counter.people.references(ID)) == 6

    path = f"/visits/{branch.ask().json()['id']}"
    branch.answer(*map(forged, range(3, 6)))
    assert branch.admin.get(f"{path}/accept-and-update").json()["obstacle"] == "updated_today"
    again = branch.admin.post(f"{path}/accept-and-update", json=check)
    assert (again.status_code, again.json()["code"]) == (409, "updated_today")
    assert branch.admin.get(path).json()["state"] == "see_staff"
