"""What a newcomer gets wrong first is answered with the remedy."""

import pytest

from kiosk.cli.app import app

GROUPS = [group.typer_instance.info.name for group in app.registered_groups]


@pytest.mark.parametrize("group", [name for name in GROUPS if isinstance(name, str)])
def test_a_group_alone_lists_its_commands(cli, group):
    finished = cli(group)
    assert (finished.status, "Commands:" in finished.out + finished.err) == (2, True)


@pytest.mark.parametrize("path", [r"C:\Users\desk\logo.png", r"D:\kiosk\logo.png"])
def test_a_windows_path_in_double_quotes_is_told_to_use_single_ones(cli, home, path):
    (home / "config.toml").write_text(f'[branch]\nlogo = "{path}"\n')
    assert "single quotes" in cli("policy", "show").err


def test_a_missing_calibration_is_named_once(cli, home):
    (home / "config.toml").write_text('[matching]\ncalibration = "site.json"\n')
    assert cli("policy", "show").err.count("site.json") == 1


def test_a_number_too_long_to_read_names_its_file(cli, home):
    (home / "config.toml").write_text(f"[counter]\nreferences = {'9' * 5000}\n")
    assert "config.toml" in cli("policy", "show").err


def test_a_thousand_with_a_point_does_not_become_three_days(home, cli):
    finished = cli("policy", "set", "keep_evidence_days", "3.000")
    assert (finished.status, "plain digits" in finished.err) == (2, True)


def test_unlearning_nothing_asks_no_question(home, cli, tmp_path):
    cli("synth", tmp_path, "--people", 1, "--genuine", 5, "--forged", 0)
    cli("enrol", "1001", *sorted((tmp_path / "1001" / "genuine").iterdir()))
    finished = cli("people", "unlearn", "1001")
    assert (finished.status, "dropped 0" in finished.out) == (0, True)
