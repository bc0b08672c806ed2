"""The sandbox has what the manual's and the OpenAPI page's examples need."""

import pytest

from kiosk.settings import Settings, TellerSettings
from tests.teller.rig import client
from tests.teller.test_sandbox import ask, running


@pytest.fixture(scope="module")
def admin():
    with (
        running(Settings(teller=TellerSettings(request_seconds=120))) as sandbox,
        client(sandbox.server.url, sandbox.admin_token) as admin,
    ):
        yield admin


def test_the_files_of_kiosk_synth_are_its_customers_signatures(admin, cli, tmp_path):
    cli("synth", tmp_path, "--people", 2, "--genuine", 6, "--forged", 1)
    for person in ("1001", "1002"):
        for name, outcome in (("genuine/06.csv", "accepted"), ("forged/01.csv", "refused")):
            files = {"file": (tmp_path / person / name).read_bytes()}
            assert admin.post(f"/people/{person}/verify", files=files).json()["outcome"] == outcome


def test_one_customer_has_a_second_style_to_sign_in_and_to_drop(admin):
    assert ask(admin, "5001", style="initials")["state"] == "accepted"
    dropped = admin.post("/people/5001/drop-style", json={"style": "initials"})
    assert dropped.json()["styles"] == ["main"]


def test_the_ids_in_the_openapi_examples_suit_their_routes(admin):
    paths = admin.get(admin.base_url.join("/openapi.json")).json()["paths"]

    def example_of(route):
        [parameter] = paths[f"/api/people/{{person_id}}/{route}"]["post"]["parameters"]
        [example] = parameter["examples"].values()
        return admin.get(f"/people/{example['value']}")

    assert example_of("enrol").status_code == 404
    assert example_of("drop-style").json()["id"] == "5001"
