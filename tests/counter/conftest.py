import pytest

from templates_store.paths import StorePaths
from tests.counter.rig import Clock, counter_at, empty_postgres, enrol, joined

only_sqlite = pytest.mark.parametrize("place", ["sqlite"], indirect=True)
only_postgres = pytest.mark.parametrize("place", ["postgres"], indirect=True)


@pytest.fixture(params=["sqlite", "postgres"])
def place(request, home):
    if request.param == "sqlite":
        yield StorePaths(home, home)
    else:
        alone = bool(request.node.get_closest_marker("restarts_postgres"))
        with empty_postgres(alone=alone) as url:
            yield joined(home, url, "counter")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def counter(place, clock):
    with counter_at(place, clock) as opened:
        yield opened


@pytest.fixture
def desk(counter, tmp_path, clock):
    """Has 2001 on its own store, while the shared store has 1001."""
    enrol(counter, "1001", signer=1)
    with counter_at(StorePaths(tmp_path / "desk", tmp_path / "desk"), clock) as own:
        enrol(own, "2001", signer=2, name="Second desk")
        yield own
