"""Accepts connections, and drops clients that stall. Uvicorn has no timeout for those."""

import asyncio
import socket
from contextlib import suppress
from time import monotonic

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

# A process may usually have 1,024 files open, and the store needs some of them.
MAX_CONNECTIONS = 800
# A client may fall this far behind a pace of MIN_BYTES_PER_SECOND while it sends a request.
SECONDS_TO_SEND = 10
MIN_BYTES_PER_SECOND = 16 * 1024
SECONDS_TO_READ = 30

_CHECK_SECONDS = 0.25


class _Connection(H11Protocol):
    """Uvicorn's HTTP connection, which also knows how long it has waited for its client."""

    def open(self, client: socket.socket) -> None:
        self.waiting_since = monotonic()
        self._client = client
        self._opening = asyncio.create_task(self._shake_hands())

    async def _shake_hands(self) -> None:
        with suppress(OSError):  # the client has left, or does not speak TLS
            await self.loop.connect_accepted_socket(lambda: self, self._client, ssl=self.config.ssl)

    @property
    def is_closed(self) -> bool:
        return self._client.fileno() < 0

    @property
    def patience(self) -> float | None:
        """How many seconds the client may keep us waiting. None while it is waiting for us."""
        if not self._opening.done() or self.transport is None:
            return SECONDS_TO_SEND
        if self.flow.write_paused or self.transport.is_closing():
            return SECONDS_TO_READ
        if self.cycle is None or self.cycle.response_complete:
            return SECONDS_TO_SEND
        return SECONDS_TO_SEND if self.cycle.more_body and not self.flow.read_paused else None

    def data_received(self, data: bytes) -> None:
        # Each byte buys the client a little more time, but none can be saved up for later.
        earned = len(data) / MIN_BYTES_PER_SECOND
        self.waiting_since = min(self.waiting_since + earned, monotonic())
        super().data_received(data)

    def on_response_complete(self) -> None:
        self.waiting_since = monotonic()
        super().on_response_complete()

    def send_400_response(self, msg: str) -> None:
        """A request gets one answer. Uvicorn would try to give a broken body two, and log that."""
        if self.cycle and self.cycle.more_body:
            self.cycle.disconnected = True
            if self.cycle.response_started:
                self.transport.close()
                return
        super().send_400_response(msg)

    def drop(self) -> None:
        self._opening.cancel()
        if self in self.connections:
            self.transport.abort()  # `close` would wait for the client to read what is unsent


class WatchfulServer(uvicorn.Server):
    """Accepts connections itself, since Uvicorn learns of one only after its TLS handshake."""

    def __init__(self, config: uvicorn.Config, listener: socket.socket) -> None:
        super().__init__(config)
        self._listener = listener
        self._open: set[_Connection] = set()

    async def main_loop(self) -> None:
        self._listener.setblocking(False)
        with self._listener:
            async with asyncio.TaskGroup() as group:
                tasks = group.create_task(self._accept()), group.create_task(self._drop_overdue())
                await super().main_loop()
                for task in tasks:
                    task.cancel()

    async def _accept(self) -> None:
        while True:
            try:
                client, _ = await asyncio.get_running_loop().sock_accept(self._listener)
            except OSError:  # the client left at once, or the system has no file to spare
                await asyncio.sleep(_CHECK_SECONDS)
                continue
            await self._make_room()
            connection = _Connection(self.config, self.server_state, app_state={})
            connection.open(client)
            self._open.add(connection)
            await asyncio.sleep(0)  # a burst of connections must not hold up the open ones

    async def _make_room(self) -> None:
        """At the limit, drop the client that has stalled longest, or wait for a free place."""
        while len(self._open) >= MAX_CONNECTIONS:
            self._forget_closed()
            if len(self._open) < MAX_CONNECTIONS:
                return
            if stalled := [each for each in self._open if each.patience is not None]:
                self._drop(min(stalled, key=lambda each: each.waiting_since))
            else:
                await asyncio.sleep(_CHECK_SECONDS)

    async def _drop_overdue(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            self._forget_closed()
            for connection in list(self._open):
                if (patience := connection.patience) is None:
                    connection.waiting_since = monotonic()
                elif monotonic() - connection.waiting_since > patience:
                    self._drop(connection)

    def _drop(self, connection: _Connection) -> None:
        connection.drop()
        self._open.remove(connection)

    def _forget_closed(self) -> None:
        self._open = {connection for connection in self._open if not connection.is_closed}
