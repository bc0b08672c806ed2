"""Where a command finds its settings and its store."""

import getpass
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from kiosk.cli.output import warn

if TYPE_CHECKING:
    from kiosk.counter.counter import Counter
    from kiosk.settings import Settings
    from templates_store.paths import StorePaths

APP_NAME = "signature-kiosk"
CONFIG_OPTION = "kiosk.config"
_CLONE = Path(__file__).parents[2]


def config_folder() -> Path:
    from platformdirs import user_config_path

    return Path(os.environ.get("KIOSK_HOME") or user_config_path(APP_NAME, appauthor=False))


def data_folder() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("KIOSK_HOME") or user_data_path(APP_NAME, appauthor=False))


def settings(context: typer.Context) -> "Settings":
    """From --config, else the user's config.toml, else a clone's own, else the defaults."""
    from kiosk.settings import Settings, load_settings

    if chosen := context.meta.get(CONFIG_OPTION):
        return load_settings(chosen)
    if (own := config_folder() / "config.toml").exists():
        return load_settings(own)
    if (_CLONE / "pyproject.toml").exists() and (_CLONE / "config.toml").exists():
        # That file lists every default. Only what somebody changed in it counts as a choice.
        changed = load_settings(_CLONE / "config.toml").model_dump(exclude_defaults=True)
        return Settings.model_validate(changed)
    return Settings()


def place() -> "StorePaths":
    from templates_store.paths import StorePaths

    return StorePaths(config_folder(), data_folder())


def open_counter(
    context: typer.Context, *, create: bool = True, report_policy: bool = True
) -> "Counter":
    """Open the counter until the command ends. The first use makes the key and the store."""
    from templates_store.errors import StoreError

    counter = counter_with(settings(context), create=create)
    context.call_on_close(counter.close)
    if report_policy:
        with suppress(StoreError):  # The command itself reports a damaged store.
            for warning in counter.policy.warnings():
                warn(warning)
    return counter


def counter_with(chosen: "Settings", *, create: bool = False) -> "Counter":
    """It needs no command's context, so a process that a command has started can call it too."""
    from kiosk.counter.counter import Counter
    from templates_store.opening import open_store

    return Counter(open_store(place(), create=create), chosen)


def operator() -> str:
    """Who the audit trail names for a command."""
    try:
        return f"{getpass.getuser()} (command line)"
    except (KeyError, OSError):  # A container's user may have no name.
        return "command line"
