import asyncio
from contextlib import closing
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
from kiosk.teller.second_process import SecondProcess
from kiosk.teller.uploads import Upload
from kiosk.teller.verifiers import Verifiers
from tests.counter.rig import counter_at, enrol, genuine, stranger
from tests.pace import wait_until


def upload(n, person_id="1001"):
    return Upload(person_id, "a.csv", encode(genuine(n), "csv"), "teller")


def test_a_second_process_answers_while_the_first_is_busy_and_is_replaced_if_it_dies(home):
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
            second.join()
            again = asyncio.create_task(verifiers.verify(upload(6)))
            await asyncio.sleep(0)
            wait_until(lambda: verifiers._second.is_ready)
            assert (await verifiers.verify(upload(7))).accepted
        assert (await waiting).outcome == Outcome.REPLAY
        assert (await again).accepted

    with counter_at(place()) as counter:
        enrol(counter)
        verifiers, others = Verifiers(counter, queue := asyncio.Semaphore()), set(active_children())
        with verifiers.second_process(partial(counter_with, counter.settings)):
            [second] = set(active_children()) - others
            wait_until(lambda: verifiers._second.is_ready)
            asyncio.run(day(verifiers, queue, second))


def test_a_second_process_that_cannot_open_the_store_is_logged_and_not_used(caplog):
    verifiers = Verifiers(None, asyncio.Semaphore())
    with verifiers.second_process(partial(counter_with, Settings())):
        wait_until(lambda: "did not start" in caplog.text)
        assert not verifiers._second.is_ready and not verifiers._second.has_died


@pytest.fixture
def second(home):
    with counter_at(place()) as counter:
        enrol(counter)
        with closing(SecondProcess(partial(counter_with, counter.settings))) as second:
            wait_until(lambda: second.is_ready)
            yield second


def test_a_second_process_can_be_closed_while_it_starts():
    (second := SecondProcess(partial(counter_with, Settings()))).close()
    assert not second.is_ready


def test_each_caller_gets_their_own_answer_although_another_gave_up(second):
    async def day():
        forged = upload(0)._replace(content=encode(stranger(0), "csv"))
        uploads = [upload(5), upload(6), forged, upload(7, "nobody"), upload(8)]
        calls = [asyncio.create_task(second.verify(each)) for each in uploads]
        await asyncio.sleep(0)
        calls.pop(1).cancel()
        return await asyncio.gather(*calls, return_exceptions=True)

    first, forged, unknown, last = asyncio.run(day())
    assert (first.accepted, forged.accepted, last.accepted) == (True, False, True)
    assert isinstance(unknown, NotFound)


def test_an_upload_that_the_second_process_dies_with_is_an_error(second):
    async def day():
        second._process.kill()
        with pytest.raises(HTTPException, match="503"):
            await Verifiers(None, asyncio.Semaphore())._verify_in(second, upload(5))

    asyncio.run(day())
