"""What the files give away, and what is left of an erased person."""

import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from kiosk.counter.customer import Reply
from kiosk.counter.encoding import encode_ink
from kiosk.counter.errors import CounterError, NotFound
from kiosk.counter.presence import Readiness
from kiosk.counter.tokens import Role
from kiosk.matching.replay import fingerprint
from templates_store import sqlite
from tests.counter.conftest import only_sqlite
from tests.counter.rig import counter_at, enrol, genuine, sign


def everything_in(folder):
    return b"".join(file.read_bytes() for file in folder.iterdir())


def sealed_bytes_of(place, handle):
    with closing(sqlite3.connect(place.database_file)) as connection:
        rows = connection.execute(
            "SELECT wrapped_key FROM owners WHERE handle = ?1"
            " UNION ALL SELECT sealed FROM records WHERE owner = ?1",
            [handle],
        )
        return [sealed[:24] for (sealed,) in rows]


def test_nothing_is_readable_in_the_database_its_journal_or_a_backup(counter, home):
    enrol(counter, "ACCOUNT-7731", name="Unmistakable label")
    counter.admins.add("branch-manager", "482913", by="operator")
    token = counter.tokens.create("desk-seven", Role.TELLER, by="operator")
    counter.presence.beat(Readiness.READY)
    counter.requests.ask("counter", "ACCOUNT-7731", "Withdraw everything", by="desk-seven")
    sign(counter, genuine(5), "ACCOUNT-7731")
    counter.upkeep.back_up(home, by="operator")
    stored = everything_in(home)
    texts = [
        "ACCOUNT-",
        "account-",
        "nmistakable",
        "branch-m",
        "argon2",
        "desk-s",
        "Withdraw",
        token,
    ]
    for secret in (
        *(text.encode() for text in texts),
        encode_ink(genuine(0))[20:40],
        fingerprint(genuine(0))[20:40],
        genuine(0).x[10:13].tobytes(),
    ):
        assert secret not in stored


@only_sqlite
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_the_key_and_the_store_are_private_even_when_copied_back(counter, place):
    place.key_file.chmod(0o644)
    with counter_at(place):
        for file in (place.key_file, place.database_file):
            assert stat.S_IMODE(file.stat().st_mode) == 0o600


@only_sqlite
def test_erasing_leaves_nothing_in_the_files_and_the_trail_whole(counter, place, home):
    with counter.store.write() as transaction:  # so that the table of keys spans several pages
        for _ in range(30):
            transaction.add_owner()
    handle = enrol(counter).person.handle
    with counter.store.write() as transaction:
        for _ in range(300):
            transaction.add_owner()
    sign(counter, genuine(5))
    traces = sealed_bytes_of(place, handle)
    counter.upkeep.rotate_key(by="operator")
    traces += sealed_bytes_of(place, handle)
    assert traces[0] in everything_in(home)
    counter.people.erase("1001", by="admin")
    assert [trace for trace in traces if trace in everything_in(home)] == []
    assert list(counter.upkeep.faults()) == []
    own = [entry["action"] for entry in counter.audit.entries() if entry["handle"] == handle]
    assert own[:3] + own[-1:] == ["enrol", "try", "verdict", "erase"]


def test_an_erased_id_is_unknown_and_can_be_enrolled_anew(counter):
    enrol(counter)
    counter.people.erase("1001", by="admin")
    assert sign(counter, genuine(5)).reply == Reply.TRY_AGAIN
    assert (
        list(counter.people.search("Demo")) == counter.people.tries(enrol(counter).person.id) == []
    )


@only_sqlite
def test_an_erasure_that_a_reader_holds_up_says_so_and_can_be_finished(place, home, monkeypatch):
    monkeypatch.setattr(sqlite, "PATIENCE_SECONDS", 0.05)
    with counter_at(place) as counter:
        [key, *_] = sealed_bytes_of(place, enrol(counter).person.handle)
        with counter.store.read(), pytest.raises(CounterError, match="journal still holds"):
            counter.people.erase("1001", by="admin")
        with pytest.raises(NotFound):
            counter.people.erase("1001", by="admin")
        assert key not in everything_in(home)
