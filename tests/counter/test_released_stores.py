"""What a release stored opens whole. The signers are synthetic, and the keys guard nothing."""

import json
import shutil
from pathlib import Path

import pytest

from kiosk.counter import receipt_file
from kiosk.counter.records import Outcome
from templates_store.place import Place
from tests.counter.rig import counter_at
from tests.counter.sample_store import PIN, contents

STORES = sorted((Path(__file__).parent / "stores").iterdir())


@pytest.mark.parametrize("store", STORES, ids=lambda store: store.name)
def test_a_released_store_opens_whole(store, home, clock):
    shutil.copytree(store, home, dirs_exist_ok=True)
    (home / "master.key").chmod(0o600)
    expected = json.loads((store / "expected.json").read_text())
    with counter_at(Place(home, home), clock) as counter:
        assert contents(counter) == expected["contents"]
        assert list(counter.upkeep.faults()) == []
        assert counter.admins.sign_in("supervisor", PIN) == "supervisor"
        assert counter.tokens.find(expected["token"]).name == "desk-1"
        assert [found.person.id for found in counter.people.search("démo 签")] == ["1001"]
        receipt = counter.receipts.receipt(expected["request"])
        assert receipt_file.check(receipt, counter.receipts.public_key())["outcome"] == "accepted"

        references = counter.people.references("1001")
        for ink in {reference.kind: ink for reference, ink in references}.values():
            assert counter.identification.identify(ink, by="admin")[0][0] == "1001"
            assert counter.tries.verify("1001", ink, by="admin").outcome == Outcome.REPLAY
