"""What a restore says beforehand, and the copy that it keeps."""

import time

import pytest

from kiosk.counter.admin import maintenance
from kiosk.counter.errors import StoreError
from kiosk.settings import Settings
from templates_store.paths import StorePaths
from tests.counter.rig import DAY, back_up, counter_at, enrol, genuine, sign
from tests.counter.test_backups import assert_works, ids, restore
from tests.counter.test_secrecy import sealed_bytes_of


@pytest.fixture
def backup(counter, tmp_path):
    """Made before 1002 was enrolled and signed."""
    enrol(counter, "1001", signer=1)
    file = back_up(counter, tmp_path, by="operator")
    enrol(counter, "1002", signer=2)
    sign(counter, genuine(5, signer=2), "1002")
    return file


def test_a_restore_says_what_it_destroys_before_it_does(counter, place, backup):
    enrol(counter, "1001", signer=3, replace=True)
    words = r"people to remove: 1 \(1002\); their tries: 1; .*receipts: 1; .*back: 1 \(1001\)"
    with pytest.raises(StoreError, match=words):
        restore(place, backup)
    heard = []

    def announce(text):
        heard.append(("1002" in text, ids(counter)))

    maintenance.restore(
        place, Settings(), backup, key_copy=None, replace=True, by="", announce=announce
    )
    assert (heard, ids(counter)) == ([(True, ["1001", "1002"])], ["1001"])


def test_a_restore_can_be_undone(counter, place, backup):
    restore(place, restore(place, backup, replace=True).undo_copy, replace=True)
    assert len(counter.people.tries("1002")) == 1
    assert_works(place)


@pytest.mark.parametrize(("erased", "left"), [("1001", "1002"), ("1002", "1001")])
def test_erasure_reaches_the_copy_even_for_a_dropped_person(
    counter, place, backup, tmp_path, erased, left
):
    handle = counter.people.get(erased).person.handle
    copy = restore(place, backup, replace=True).undo_copy
    traces = sealed_bytes_of(copy, handle)
    counter.people.erase(erased, by="admin")
    assert not [trace for trace in traces if trace in copy.read_bytes()]
    elsewhere = StorePaths(tmp_path / "elsewhere", tmp_path / "elsewhere")
    restore(elsewhere, copy, place.key_file)
    with counter_at(elsewhere) as restored:
        assert ids(restored) == [left]


def test_the_copy_goes_after_thirty_days(place, backup, monkeypatch):
    copy, made = restore(place, backup, replace=True).undo_copy, time.time()
    for days, kept in ((29, True), (31, False)):
        monkeypatch.setattr(time, "time", lambda days=days: made + days * DAY)
        with counter_at(place):
            assert copy.exists() == kept


def test_a_copy_that_somebody_was_erased_from_is_not_called_damaged(counter, place, backup):
    restore(place, backup, replace=True)  # From here on, the inventory lists 1001's digests.
    enrol(counter, "1003", signer=3)
    copy = restore(place, backup, replace=True).undo_copy
    counter.people.erase("1001", by="admin")
    assert not restore(place, copy, replace=True).faults
    assert ids(counter) == ["1003"]
