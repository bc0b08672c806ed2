"""Uploads wait for their turn in memory, so all of them together have a limit too."""

from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kiosk.teller.body_limit import MAX_JSON_BYTES, MAX_UPLOAD_BYTES

MAX_HELD_BYTES = 8 * MAX_UPLOAD_BYTES


class UploadBudget:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        own = 0

        async def counted() -> Message:
            nonlocal own
            message = await receive()
            size = len(message.get("body", b""))
            own, self._held = own + size, self._held + size
            # A small body always passes, so that uploads never keep a teller from the counter.
            if self._held > MAX_HELD_BYTES and own > MAX_JSON_BYTES:
                cause = f"past the limit of {MAX_HELD_BYTES // 2**20} MiB of uploads at once"
                raise HTTPException(429, cause, {"Retry-After": "1"})
            return message

        try:
            await self._app(scope, counted, send)
        finally:
            self._held -= own
