"""What routes are handed. These are coroutines so that none of them takes a thread."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from kiosk.counter.counter import Counter
from kiosk.counter.tokens import Role, Token
from kiosk.teller.waiting import Waiting

SLOW_JOBS_AT_ONCE = 2


async def _counter(request: Request) -> Counter:
    counter: Counter = request.app.state.counter
    return counter


async def _waiting(request: Request) -> Waiting:
    waiting: Waiting = request.app.state.waiting
    return waiting


async def _caller(request: Request) -> Token:
    token: Token = request.state.token
    return token


async def _admin(caller: "Caller") -> Token:
    if caller.role != Role.ADMIN:
        raise HTTPException(403, "this needs an admin's token")
    return caller


async def _turn(request: Request) -> AsyncIterator[None]:
    async with request.app.state.slow_jobs:
        yield


TheCounter = Annotated[Counter, Depends(_counter)]
TheWaiting = Annotated[Waiting, Depends(_waiting)]
Caller = Annotated[Token, Depends(_caller)]
Admin = Annotated[Token, Depends(_admin)]
# Matching and drawing queue here without a thread, which leaves the threads to quick routes.
SLOW = [Depends(_turn, scope="function")]
