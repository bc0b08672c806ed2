"""The routes' FastAPI dependencies. Each is a coroutine, so that it needs no worker thread."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, HTTPException, Request, params

from kiosk.counter.counter import Counter
from kiosk.counter.storage.records import Role, Token
from kiosk.teller.verifiers import Verifiers
from kiosk.teller.waiting import RequestWaiter

SLOW_JOBS_AT_ONCE = 2


async def _counter(request: Request) -> Counter:
    counter: Counter = request.app.state.counter
    return counter


async def _verifiers(request: Request) -> Verifiers:
    verifiers: Verifiers = request.app.state.verifiers
    return verifiers


async def _waiter(request: Request) -> RequestWaiter:
    waiter: RequestWaiter = request.app.state.waiter
    return waiter


async def _caller(request: Request) -> Token:
    token: Token = request.state.token
    return token


async def _admin(caller: "Caller") -> Token:
    if caller.role != Role.ADMIN:
        raise HTTPException(403, "this needs an admin's token")
    return caller


async def _admin_or_monitor(caller: "Caller") -> Token:
    if caller.role not in (Role.ADMIN, Role.MONITOR):
        raise HTTPException(403, "this needs a monitor's or an admin's token")
    return caller


def _queue(name: str) -> params.Depends:
    async def wait_for_a_turn(request: Request) -> AsyncIterator[None]:
        async with request.app.state.queues[name]:
            yield

    return params.Depends(wait_for_a_turn, scope="function")


TheCounter = Annotated[Counter, Depends(_counter)]
TheVerifiers = Annotated[Verifiers, Depends(_verifiers)]
TheWaiter = Annotated[RequestWaiter, Depends(_waiter)]
Caller = Annotated[Token, Depends(_caller)]
Admin = Annotated[Token, Depends(_admin)]
AdminOrMonitor = Annotated[Token, Depends(_admin_or_monitor)]
# Slow routes queue without a thread, which leaves the threads to the quick ones. Uploads have
# their own queue, so that a batch of scans does not delay the picture that a teller waits for.
MATCHING = [_queue("matching")]
DRAWING = [_queue("drawing")]
PDF_WORK = [_queue("pdf")]
REPORTING = [_queue("reporting")]
