import os
from collections import defaultdict

import pytest

from tests.counter.conftest import only_sqlite
from tests.counter.crowd import run_crowd
from tests.counter.rig import counter_at, enrol


@only_sqlite
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.long
def test_two_hundred_kills_lose_nothing_that_was_acknowledged(place, home):
    with counter_at(place) as counter:
        enrol(counter)
    done = defaultdict(list)
    with run_crowd("kill", home) as crowd:
        for line in crowd.stdout:
            job, _, result = line.strip().partition(" ")
            done[job].append(result)
    assert crowd.returncode == 0
    assert set(done) == {"enrol", "verify", "rotate"}

    with counter_at(place) as counter:
        assert list(counter.maintenance.faults()) == []
        people = {standing.person.id: standing.person for standing in counter.people.search()}
        assert set(done["enrol"]) <= set(people)
        assert {len(person.references) for person in people.values()} == {5}
        outcomes = {past.id: past.outcome for past in counter.people.tries("1001", limit=10**6)}
        assert {outcomes[try_id] for try_id in done["verify"]} == {"refused"}
        assert "interrupted" in outcomes.values()
        rotations = sum(entry["action"] == "rotate-key" for entry in counter.audit.entries())
        assert rotations >= len(done["rotate"])
