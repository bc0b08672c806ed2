"""Where a command finds its settings and its store."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from kiosk.settings import Settings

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
        return load_settings(_CLONE / "config.toml")
    return Settings()
