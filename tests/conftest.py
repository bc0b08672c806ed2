import gc
import json
import os
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest
from argon2 import PasswordHasher, profiles
from filelock import FileLock
from hypothesis import HealthCheck, settings

from kiosk.cli.app import main
from tests import pace

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
# The workers already fill every core. These must be set before NumPy and OpenCV are imported.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
# Containers often set this, and then each of the many child processes compiles the source anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers(config):
    """One more than the cores, since a worker often waits for a server or a browser.

    Files that are named one by one run in this process, which starts sooner than workers do.
    """
    cores = yield
    return cores + 1 if any(Path(argument).is_dir() for argument in config.args) else 0


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported lives to the end, so looking for garbage in it only wastes time."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)  # The `kiosk` command sets the same.
        gc.enable()


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("long"))


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory, worker_id):
    """A temporary folder that all workers of this run share."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session", autouse=True)
def _compiled_kernels(run_folder, worker_id):
    """Two workers compile half each before any test waits, and all else loads what they cached."""
    from kiosk.matching.pen import model
    from kiosk.matching.replay import pen

    for half in (model, pen) if worker_id == "gw0" else (pen, model):
        with FileLock(run_folder / f"{half.__name__}.lock"):
            half.warm_up()


@pytest.fixture(autouse=True)
def _cheap_pin_hashes(request, monkeypatch):
    """A real hash takes 64 MiB and a fifth of a second."""
    if not request.node.get_closest_marker("real_pin_hashes"):
        cheapest = PasswordHasher.from_parameters(profiles.CHEAPEST)
        monkeypatch.setattr("kiosk.counter.admin.admins._HASHER", cheapest)


@pytest.fixture(scope="session", autouse=True)
def _no_time_limits():
    pace.lift_store_limits()
    pace.lift_postgres_limits()
    pace.lift_server_limits()
    pace.lift_screen_limits()
    pace.lift_pdf_limits()


@pytest.fixture
def shared_clock(tmp_path_factory):
    """The time of every SQLite store, here and in `shared_clock.command`. It stands still."""
    (file := tmp_path_factory.mktemp("clock") / "now").touch()
    with pace.store_time(clock := pace.SharedClock(file)):
        yield clock


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the developer's own store."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("KIOSK_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared(run_folder):
    """Real corpora and recordings, which cannot be redistributed."""
    if not SHARED.is_dir():
        pytest.skip("needs the real corpora and recordings in ../shared")
    from tests.scan_cache import reading_once

    with patch("kiosk.evaluation.corpora.read", reading_once(SHARED, run_folder / "scans")):
        yield SHARED


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def records(self):
        """What `--json` printed."""
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    """Run the command in this process: `cli("compare", "-r", a, b).status`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Finished(int(stopped.value.code or 0), *capsys.readouterr())

    return run
