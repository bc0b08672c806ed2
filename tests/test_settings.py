import tomllib
from itertools import pairwise
from pathlib import Path

import pytest

from kiosk.settings import Settings, SettingsError, load_settings

CONFIG = Path(__file__).parents[1] / "config.toml"


def test_the_root_config_shows_every_setting_with_its_default():
    assert tomllib.loads(CONFIG.read_text()) == Settings().model_dump(mode="json")


def test_every_setting_in_the_root_config_has_a_comment():
    for above, line in pairwise(CONFIG.read_text().splitlines()):
        if line[:1].isalpha():
            assert above.startswith("#"), line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_is_read(tmp_path, encoding):
    file = tmp_path / "config.toml"
    file.write_bytes('[counter]\r\nname = "窓口 é"\r\n'.encode(encoding))
    assert load_settings(file).counter.name == "窓口 é"


def test_a_legacy_code_page_is_refused_rather_than_guessed(tmp_path):
    file = tmp_path / "config.toml"
    file.write_bytes('[counter]\nname = "Guichet é"'.encode("cp1252"))
    with pytest.raises(SettingsError, match="not UTF-8"):
        load_settings(file)


def test_a_choice_is_read_in_any_letter_case(tmp_path):
    file = tmp_path / "config.toml"
    file.write_text('[matching]\nstrictness = "Strict"')
    assert load_settings(file).matching.strictness == "strict"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[matching]\nstrictnes = 'strict'", "did you mean matching.strictness"),
        ("strictness = 'strict'", "did you mean matching.strictness"),
        ("[Matchng]", "did you mean matching"),
        ("[matching]\nstrictness = 'tight'", "matching.strictness: .*'strict'"),
        ("[matching.weights]\nddm = 45", "matching.weights.ddm"),
        ("[matching.weights]\nddm = 0.1", "add up to 1"),
        ("[matching.weights]\nddm = nan", "matching.weights.ddm"),
        ("[counter]\nmax_failures = true", "counter.max_failures"),
        ("[counter]\nkeep_tries_days = 1.000", "counter.keep_tries_days"),
        ("[device]\ndriver = 'serial'", "needs a port"),
        ("[device]\nactive_area = [0.5, 0, 0.5, 1]", "active_area"),
        ("[device]\ndriver = auto", "not valid TOML.*line 2"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * 70_000, "limit"),
        ("a." * 1001 + "b = 1", "limit of 1,000 dots"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    file = tmp_path / "config.toml"
    file.write_text(text)
    with pytest.raises(SettingsError, match=f"config.toml: .*{message}"):
        load_settings(file)


def test_the_branchs_files_are_found_beside_the_settings_and_its_values_are_tidied(tmp_path):
    (file := tmp_path / "config.toml").write_text(
        '[branch]\nlogo = "logo.png"\ncolour = "#0A5"\nconsent_text = "Ours"\n'
        'consent_translations = { es = "Nuestro" }\n'
        '[teller]\nallowed_origins = ["HTTPS://Bank.example:443/", "http://localhost:3000"]\n'
    )
    settings = load_settings(file)
    assert (settings.branch.logo, settings.branch.colour) == (tmp_path / "logo.png", "#00aa55")
    assert [settings.branch.consent_in(language) for language in ("es", "de")] == [
        "Nuestro",
        "Ours",
    ]
    assert settings.teller.allowed_origins == ("https://bank.example", "http://localhost:3000")


@pytest.mark.parametrize("origin", ["*", "null", "bank.example", "https://bank.example/app"])
def test_only_a_whole_origin_may_be_allowed(tmp_path, origin):
    (file := tmp_path / "config.toml").write_text(f'[teller]\nallowed_origins = ["{origin}"]\n')
    with pytest.raises(SettingsError, match="a scheme and a host"):
        load_settings(file)


def test_the_version_is_the_packages(cli):
    project = tomllib.loads((CONFIG.parent / "pyproject.toml").read_text("utf-8"))["project"]
    assert cli("--version").out == f"kiosk {project['version']}\n"
