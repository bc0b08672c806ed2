"""One transaction may settle a file's try and reserve the next. Neither may suffer from that."""

import pytest

from kiosk.counter.errors import NotFound, Unavailable
from kiosk.counter.storage import person_repository
from kiosk.counter.storage.records import Outcome
from kiosk.counter.verification.preparing import History
from kiosk.ink.errors import InkError
from templates_store.errors import Damaged
from templates_store.transaction import Transaction
from tests.counter.rig import counter_at, enrol, genuine, scan, stranger, tamper


@pytest.fixture
def of_file(counter):
    enrol(counter)
    enrol(counter, "1002", signer=2)
    return lambda person_id, ink: counter.tries.of_file(person_id, ink, by="teller")


def handle_of(counter, person_id):
    with counter.store.read() as transaction:
        return person_repository.require(transaction, person_id).handle


def outcomes(counter, person_id):
    return [past.outcome for past in counter.people.tries(person_id)]


def test_the_following_try_is_stored_as_a_failure_and_then_judged_once(counter, of_file):
    following = of_file("1002", genuine(5, 2))
    assert of_file("1001", stranger(0)).finish(following).outcome == Outcome.REFUSED
    assert outcomes(counter, "1002") == [Outcome.INTERRUPTED]
    assert following.finish().accepted
    assert outcomes(counter, "1002") == [Outcome.ACCEPTED]
    assert list(counter.maintenance.faults()) == []


def test_an_accept_does_not_clear_the_failure_that_follows_it(counter, of_file):
    following = of_file("1001", stranger(0))
    assert of_file("1001", genuine(5)).finish(following).accepted
    failures = following.finish(), *(of_file("1001", stranger(n)).finish() for n in (1, 2))
    assert [each.locked_out for each in failures] == [False, False, True]


@pytest.mark.parametrize(
    ("person_id", "ink", "error"),
    [("1002", scan, InkError), ("nobody", genuine, NotFound), ("1002", genuine, Damaged)],
)
def test_a_following_try_fails_alone(counter, place, of_file, person_id, ink, error):
    following = of_file(person_id, ink(5, 2))
    if error is Damaged:
        handle = handle_of(counter, "1002")
        tamper(place, f"UPDATE records SET written = 0 WHERE owner = '{handle}'")
    assert of_file("1001", genuine(5)).finish(following).accepted
    with pytest.raises(error):
        following.finish()
    assert outcomes(counter, "1001") == [Outcome.ACCEPTED]


def test_a_failed_commit_is_no_accept_and_reserves_nothing(counter, of_file, monkeypatch):
    this, following = of_file("1001", genuine(5)), of_file("1002", genuine(5, 2))
    examine = counter.tries.examine

    def fail(_):
        raise Unavailable("the disk is full")

    def examine_and_fill_the_disk(*arguments):
        patch.setattr(Transaction, "finish", fail)
        return examine(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(counter.tries, "examine", examine_and_fill_the_disk)
        this.finish(following)
    assert (outcomes(counter, "1001"), outcomes(counter, "1002")) == ([Outcome.INTERRUPTED], [])
    assert following.finish().accepted
    assert outcomes(counter, "1002") == [Outcome.ACCEPTED]


def test_a_history_misses_no_digest_after_a_transaction_is_rolled_back(counter, place, clock):
    enrol(counter)
    history, handle = History(), handle_of(counter, "1001")
    with pytest.raises(ZeroDivisionError), counter.store.write() as transaction:
        for _ in range(2):
            transaction.trail.append("note", None, b"")
        history.catch_up(transaction, handle)
        raise ZeroDivisionError
    with counter_at(place, clock) as other:
        assert other.tries.verify("1001", genuine(5), by="teller").accepted
    with counter.store.read() as transaction:
        assert history.catch_up(transaction, handle).is_replay(genuine(5))
