import asyncio
from functools import partial
from multiprocessing import active_children

import pytest
from fastapi import HTTPException

from kiosk.cli.context import counter_with, place
from kiosk.counter.errors import NotFound
from kiosk.counter.storage.records import Outcome
from kiosk.formats.writing import encode
from kiosk.ink.errors import InkError
from kiosk.settings import Settings
from kiosk.teller.verifiers import Upload, Verifiers
from tests.counter.rig import counter_at, enrol, genuine
from tests.pace import wait_until


def upload(n, person_id="1001"):
    return Upload(person_id, "a.csv", encode(genuine(n), "csv"), "teller")


def test_a_second_process_answers_while_the_first_is_busy_and_its_death_is_survived(home):
    async def day(verifiers, queue, second):
        async with queue:  # Nothing can be verified in this process meanwhile.
            waiting = asyncio.create_task(verifiers.verify(upload(5)))
            await asyncio.sleep(0)
            assert (await verifiers.verify(upload(5))).accepted
            with pytest.raises(NotFound, match="nobody"):
                await verifiers.verify(upload(6, "nobody"))
            with pytest.raises(InkError, match=r"a\.csv: the file is empty"):
                await verifiers.verify(upload(6)._replace(content=b""))
            second.kill()
            with pytest.raises(HTTPException, match="503"):
                await verifiers.verify(upload(6))
            again = asyncio.create_task(verifiers.verify(upload(6)))
        assert (await waiting).outcome == Outcome.REPLAY
        assert (await again).accepted

    with counter_at(place()) as counter:
        enrol(counter)
        verifiers, others = Verifiers(counter, queue := asyncio.Semaphore()), set(active_children())
        with verifiers.second_process(partial(counter_with, counter.settings)):
            [second] = set(active_children()) - others
            wait_until(lambda: verifiers._second)
            asyncio.run(day(verifiers, queue, second))


def test_a_second_process_that_cannot_open_the_store_is_logged_and_not_used(caplog):
    verifiers = Verifiers(None, asyncio.Semaphore())
    with verifiers.second_process(partial(counter_with, Settings())):
        wait_until(lambda: "did not start" in caplog.text)
    assert verifiers._second is None
