import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from kiosk.cli.app import main

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the developer's own store."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("KIOSK_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    """Real corpora and recordings, which cannot be redistributed."""
    if not SHARED.is_dir():
        pytest.skip("needs the real corpora and recordings in ../shared")
    return SHARED


@dataclass
class Finished:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command in this process: `cli("compare", "-r", a, b).status`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Finished(int(stopped.value.code or 0), *capsys.readouterr())

    return run
