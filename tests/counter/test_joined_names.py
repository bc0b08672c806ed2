import pytest

from kiosk.counter.admin import joining
from kiosk.counter.storage.records import Readiness
from templates_store.paths import StorePaths
from tests.counter.rig import counter_at, empty_postgres, enrol


@pytest.mark.parametrize(("name", "listed"), [("desk-1", []), ("counter", ["counter"])])
def test_the_first_counter_leaves_no_earlier_name_on_the_tellers_list(home, name, listed):
    place = StorePaths(home, home)
    with empty_postgres() as url:
        with counter_at(place) as alone:
            enrol(alone)
            alone.presence.beat(Readiness.DEAD)
        joining.join(place, url, name, key_copy=None, by="operator")
        with counter_at(place) as joined:
            assert list(joined.presence.counters()) == listed
            assert list(joined.maintenance.faults()) == []
