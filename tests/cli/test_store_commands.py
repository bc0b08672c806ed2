import io
import json
import subprocess
import sys

import pytest

from kiosk.formats.writing import write
from templates_store.paths import StorePaths
from tests.counter.rig import empty_postgres, genuine, tamper


@pytest.fixture(autouse=True)
def signers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for person_id, signer in (("1001", 1), ("1002", 2)):
        for n in range(5):
            write(genuine(n, signer), f"people/{person_id}/genuine/{n}.csv")
    write(genuine(5), "owner.csv")
    write(genuine(6), "owner-again.csv")
    write(genuine(0, signer=99), "stranger.csv")


@pytest.fixture
def enrolled(cli):
    assert cli("enrol", "--from", "people").status == 0


@pytest.fixture
def typed(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.StringIO(text))


def assert_error(finished, words):
    assert (finished.status, finished.out) == (2, "")
    [line] = finished.err.splitlines()
    assert words in line


def test_verify_accepts_the_owner_once_and_flags_the_same_file_again(cli, enrolled):
    first, again = (cli("verify", "1001", "owner.csv", "--json") for _ in range(2))
    [accepted], [replayed] = first.records, again.records
    assert (first.status, accepted["accepted"], accepted["live"]) == (0, True, False)
    assert set(accepted["matchers"]) == {"log_gabor", "euler", "ddm"}
    assert (again.status, replayed["accepted"], replayed["outcome"]) == (1, False, "replay")


@pytest.mark.usefixtures("shared_clock")
def test_three_failures_lock_until_unlocked(cli, enrolled):
    assert cli("verify", "1001", *["stranger.csv"] * 3).status == 1
    locked = cli("verify", "1001", "owner.csv")
    assert (locked.status, "locked" in locked.out) == (1, True)
    assert "locked for 5 min" in cli("people", "show", "1001").out
    assert cli("people", "unlock", "1001").status == 0
    assert cli("verify", "1001", "owner.csv").status == 0


def test_bad_input_is_one_line_and_costs_no_try(cli, enrolled, tmp_path):
    (tmp_path / "dot.csv").write_text("t,x,y,down\n0,1,1,1\n")
    assert_error(cli("verify", "1001", "dot.csv"), "dot.csv")
    assert_error(cli("verify", "1001", "absent.csv"), "absent.csv")
    assert_error(cli("verify", "404", "owner.csv"), "404 is not enrolled")
    assert_error(cli("enrol", "1003", "owner.csv"), "3 to")
    assert_error(cli("enrol", "1001", "people/1002/genuine"), "already enrolled")
    assert_error(cli("enrol", "--from", "people/1001"), "not a person")
    assert cli("people", "show", "1001", "--json").records[0]["tries"] == []


def test_one_bad_folder_does_not_stop_a_bulk_enrolment(cli, tmp_path):
    (tmp_path / "people/1001/genuine/2.csv").write_text("")
    finished = cli("enrol", "--from", "people")
    assert (finished.status, "2.csv" in finished.err) == (2, True)
    assert [person["id"] for person in cli("people", "list", "--json").records] == ["1002"]


def test_identify_names_the_owner_or_nobody(cli, enrolled):
    owner, nobody = cli("identify", "owner.csv", "--json"), cli("identify", "stranger.csv")
    assert (owner.status, owner.records[0]["id"]) == (0, "1001")
    assert (nobody.status, nobody.out.splitlines()[0]) == (1, "stranger.csv: nobody")


def test_destroying_data_needs_a_yes(cli, enrolled, typed):
    for command in (
        ("people", "erase", "1001"),
        ("enrol", "1001", "people/1002/genuine", "--replace"),
    ):
        typed("")
        assert cli(*command).status == 2
    assert cli("verify", "1001", "owner.csv").status == 0
    typed("y\n")
    assert cli("people", "erase", "1001").status == 0
    assert_error(cli("people", "show", "1001"), "not enrolled")


def test_an_id_cannot_steer_an_export_or_the_terminal(cli, tmp_path):
    cli("enrol", "../up", "people/1001/genuine", "--name", "left\u200fright")
    assert cli("people", "export", "../up").status == 0
    assert (tmp_path / "..%2Fup.zip").exists()
    assert cli("people", "list").out == "../up  ready  left\\u200fright\n"


def test_admins_and_tokens_are_audited_by_name(cli, typed):
    typed("482913\n")
    assert cli("admins", "add", "manager").status == 0
    typed("12\n")
    assert_error(cli("admins", "reset", "manager"), "digits")
    secret = cli("tokens", "create", "desk-1", "--role", "admin").out.strip()
    assert secret not in cli("tokens", "list").out + cli("audit").out
    assert cli("tokens", "revoke", "desk-1").status == 0
    assert cli("admins", "remove", "manager", "--yes").status == 0
    told = [(e["action"], e.get("admin") or e["token"]) for e in cli("audit", "--json").records]
    assert told == [
        ("admin-add", "manager"),
        ("token-create", "desk-1"),
        ("token-revoke", "desk-1"),
        ("admin-remove", "manager"),
    ]


@pytest.mark.parametrize("name", ["Teller  outcome=accepted", 'a" outcome=accepted', "a  b"])
def test_a_name_cannot_forge_a_field_of_the_audit_trail(cli, name):
    cli("tokens", "create", name)
    line = cli("audit").out
    assert "outcome=" not in line
    assert json.JSONDecoder().raw_decode(line.partition("token=")[2])[0] == name


def test_a_backup_of_a_damaged_store_exits_1_and_is_kept(cli, enrolled, home, tmp_path):
    cli("verify", "1001", "owner.csv")
    tamper(StorePaths(home, home), "UPDATE records SET written = 1 WHERE kind = 'try'")
    finished = cli("store", "backup", "file")
    assert (finished.status, "try record" in finished.err) == (1, True)
    finished = cli("store", "restore", "file", "--force")
    assert (finished.status, "try record of ID 1001" in finished.err) == (1, True)
    assert cli("store", "check").status == 0


def test_joining_asks_before_it_brings_in_a_token(cli, home, tmp_path, monkeypatch, typed):
    with empty_postgres() as url:
        assert cli("store", "join", url).status == 0
        monkeypatch.setenv("KIOSK_HOME", str(tmp_path / "second"))
        cli("tokens", "create", "till")
        own_key = cli("receipt", "key").out
        typed("")
        refused = cli("store", "join", url, "--key", home / "master.key")
        assert (refused.status, "teller token till" in refused.err) == (2, True)
        assert cli("store", "join", url, "--key", home / "master.key", "--yes").status == 0
        assert "till" in cli("tokens", "list").out
        assert cli("receipt", "key").out.index(own_key) > 0


def test_the_operator_is_reminded_until_the_key_is_saved(cli, enrolled):
    assert "save-key" in cli("store", "check").err
    assert cli("store", "save-key", "copy.key").status == 0
    assert cli("store", "check").err == ""
    assert "save-key" in cli("store", "rotate-key").err


def test_a_failed_check_exits_1(cli, enrolled, home):
    tamper(StorePaths(home, home), "DELETE FROM audit WHERE number = 1")
    finished = cli("store", "check")
    assert (finished.status, "removed" in finished.out) == (1, True)


def test_commands_that_need_a_store_make_none(cli, home):
    assert_error(cli("store", "check"), "no store")
    assert_error(cli("verify", "1001", "owner.csv"), "no store")
    assert list(home.iterdir()) == []


def test_moving_to_postgresql_as_the_manual_says(cli, enrolled, home, tmp_path, monkeypatch):
    with empty_postgres() as url:
        assert cli("store", "backup", "all.backup").status == 0
        assert cli("store", "join", url, "--name", "counter-1").status == 0
        assert cli("store", "restore", "all.backup").status == 0
        assert cli("store", "save-key", "copy.key").status == 0
        monkeypatch.setenv("KIOSK_HOME", str(tmp_path / "second"))
        assert cli("store", "join", url, "--name", "counter-2", "--key", "copy.key").status == 0
        assert cli("verify", "1001", "owner.csv").status == 0
        assert cli("audit", "--last", 1, "--json").records[0]["where"] == "counter-2"
        assert cli("store", "check").status == 0


def test_settings_come_from_the_option_or_else_from_the_home(cli, enrolled, home, tmp_path):
    (home / "config.toml").write_text("[counter]\nmax_failures = 1")
    (tmp_path / "bad.toml").write_text("[countr]")
    assert_error(cli("people", "list", "--config", "bad.toml"), "did you mean counter")
    assert_error(cli("--config", "absent.toml", "people", "list"), "absent.toml")
    assert "max_failures = 1" in cli("people", "list").err


def test_help_imports_nothing_heavy():
    code = "import sys, kiosk.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "sqlalchemy", "pygame", "rich", "fastapi"} & set(loaded)
