"""Styles, cards and decisions from the command line."""

import pytest

from kiosk.formats.writing import write
from templates_store.paths import StorePaths
from tests.counter.rig import counter_at, enrol, genuine, request_and_sign, scan


def test_a_style_is_enrolled_and_verified_by_name(cli, home, tmp_path):
    with counter_at(StorePaths(home, home)) as counter:
        enrol(counter)
    for n in range(5):
        write(genuine(n, signer=2), tmp_path / "initials" / f"{n}.csv")
    write(genuine(5, signer=2), query := tmp_path / "today.csv")
    added = cli("enrol", "1001", tmp_path / "initials", "--style", "initials", "--yes")
    assert "of the style initials" in added.out
    assert cli("verify", "1001", query).status == 1
    assert cli("verify", "1001", query, "--style", "Initials").status == 0
    assert "only main, initials" in cli("verify", "1001", query, "--style", "stamp").err
    assert "only main, initials" in cli("people", "drop-style", "1001", "stamp").err
    assert "cannot be dropped" in cli("people", "drop-style", "1001", "main", "--yes").err
    assert "the 5 references" in cli("people", "drop-style", "1001", "Initials").err
    assert cli("people", "drop-style", "1001", "Initials", "--yes").status == 0
    assert "only main" in cli("verify", "1001", query, "--style", "initials").err
    write(genuine(5), query, overwrite=True)
    assert (cli("verify", "1001", query).status, cli("store", "check").status) == (0, 0)


@pytest.mark.usefixtures("shared_clock")
def test_visits_are_decided_and_an_unverified_one_is_erased(cli, home):
    with counter_at(StorePaths(home, home)) as counter:
        counter.policy.set({"enrol_in_passing": True}, by="admin")
        counter.enrolments.from_files("3001", {"card.png": scan(0)}, by="admin")
        by_card = request_and_sign(counter, genuine(5), "3001").id
        visitor = request_and_sign(counter, genuine(6), "", unverified=True).id
    assert "1 of 5" in cli("visits", "accept", by_card, "--identity-check", "Photo-ID").out
    assert "erase the person" in cli("visits", "erase", by_card, "--yes").err
    assert "staff_declined" in cli("visits", "decline", visitor).out
    assert cli("visits", "erase", visitor).status == 2
    assert cli("visits", "erase", visitor, "--yes").status == 0
    assert "no such" in cli("visits", "decline", visitor).err
