import json
import re
import socket
from hashlib import sha256

import pytest

from kiosk.formats.writing import encode
from kiosk.teller.server import Tls
from tests.teller.rig import ID, client, self_signed, serve_command, serving, signed


def test_serve_listens_on_loopback_and_logs_nothing_of_its_callers(cli, shared_clock):
    token = re.search(r"kiosk_\S+", cli("tokens", "create", "Teller 1").out)[0]
    with serve_command(shared_clock) as (url, log), client(url, token) as teller:
        assert teller.get(f"/people/{ID}").json()["code"] == "not_found"
        assert teller.get("/receipt-key").text == cli("receipt", "key").out
    assert log == []


def test_another_address_without_tls_is_refused_before_listening(cli, monkeypatch):
    monkeypatch.setattr(socket, "create_server", None)
    refused = cli("serve", "--host", "0.0.0.0")
    assert refused.status == 2
    assert "needs TLS" in refused.err


def test_a_taken_port_and_a_bad_certificate_get_one_line(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen" in cli("serve", "--port", taken.getsockname()[1]).err
    (tmp_path / "cert.pem").write_text("no certificate")
    assert "cert.pem: not a PEM" in cli("serve", "--tls-cert", tmp_path / "cert.pem").err
    assert (
        "gone.pem" in cli("serve", "--tls-cert", tmp_path / "cert.pem", "--tls-key", "gone.pem").err
    )


def test_tls(branch, tmp_path):
    pem = self_signed(tmp_path)
    token = branch.tokens["Teller 1"]
    with serving(branch.counter, Tls(pem, None)) as url, client(url, token, pem) as teller:
        assert url.startswith("https://")
        assert teller.get("/me").is_success


@pytest.fixture
def papers(branch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "slip.pdf").write_bytes(b"the slip")
    request = branch.ask(document_sha256=sha256(b"the slip").hexdigest()).json()["id"]
    branch.answer(signed(5))
    (tmp_path / "receipt.json").write_bytes(
        branch.teller.get(f"/requests/{request}/receipt").content
    )
    (tmp_path / "key.pem").write_text(branch.teller.get("/receipt-key").text)
    return tmp_path


def test_a_receipt_checks_with_the_public_key_alone(cli, papers, home):
    check = ("receipt", "check", "receipt.json", "--key", "key.pem")
    done = cli(*check, "--document", "slip.pdf", "--json")
    assert (done.status, json.loads(done.out)["outcome"]) == (0, "accepted")
    assert "Withdraw 500.00" in cli(*check, "--picture", "ink.png").out
    assert (papers / "ink.png").read_bytes() == encode(signed(5), "png")
    assert not list(home.iterdir())

    assert cli(*check, "--document", "key.pem").status == 1
    receipt = papers / "receipt.json"
    receipt.write_text(receipt.read_text().replace("500.00", "900.00"))
    assert cli(*check).status == 1


def test_a_key_and_a_receipt_as_windows_saves_them_check(cli, papers):
    for file in (papers / "key.pem", papers / "receipt.json"):
        file.write_text(file.read_text(), "utf-16", newline="\r\n")
    assert cli("receipt", "check", "receipt.json", "--key", "key.pem").status == 0


def test_another_store_s_key_or_a_foreign_file_does_not_check(cli, papers):
    assert cli("receipt", "check", "receipt.json").status == 2
    (papers / "other.pem").write_text(cli("receipt", "key").out)
    assert cli("receipt", "check", "receipt.json", "--key", "other.pem").status == 1
    assert cli("receipt", "check", "receipt.json").status == 1
    assert cli("receipt", "check", "slip.pdf", "--key", "key.pem").status == 2
    assert cli("receipt", "check", "receipt.json", "--key", "slip.pdf").status == 2
