"""How large a body may be. Starlette refuses one past its route's limit, in plain text."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kiosk.formats.reading import MAX_BYTES
from kiosk.teller.problems import problem

MAX_JSON_BYTES = 16 * 1024
MAX_UPLOAD_BYTES = MAX_BYTES

_CAUSE = (
    f"the body is past the limit: {MAX_JSON_BYTES // 2**10} KiB of JSON, "
    f"or {MAX_UPLOAD_BYTES // 2**20} MiB of files"
)


class NameTheLimit:
    """Gives that refusal the shape of every other error."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = False

        async def unless_refused(message: Message) -> None:
            nonlocal refused
            refused = refused or message.get("status") == 413
            if not refused:
                await send(message)

        await self._app(scope, receive, unless_refused)
        if refused:
            await problem(413, _CAUSE)(scope, receive, send)
