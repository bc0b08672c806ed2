"""The HTTP server. It listens on loopback, or on any address with TLS."""

import socket
import ssl
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from kiosk.counter.counter import Counter
from kiosk.formats.files import open_regular
from kiosk.teller.app import create_app
from kiosk.teller.connections import WatchfulServer
from kiosk.teller.verifiers import Verifiers

_SECONDS_TO_FINISH = 3


class CannotServe(ValueError):
    """The address or the certificate cannot be used. The message names the cause."""


@dataclass(frozen=True)
class Tls:
    certificate: Path
    key: Path | None  # None if it is in the certificate's file


class Server:
    """Creating it opens the port. Connections wait there until `run` is called."""

    def __init__(self, counter: Counter, host: str, port: int, tls: Tls | None = None) -> None:
        app = create_app(counter, stopping=lambda: self._uvicorn.should_exit)
        self.verifiers: Verifiers = app.state.verifiers
        config = uvicorn.Config(
            app,
            ssl_certfile=tls.certificate if tls else None,
            ssl_keyfile=tls.key if tls else None,
            access_log=False,  # paths hold customers' IDs
            log_config=None,  # Uvicorn would reconfigure the logging of the whole process
            log_level="warning",
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        files = [file for file in (tls.certificate, tls.key) if file] if tls else []
        for file in files:
            open_regular(file).close()  # OpenSSL would not say which one it cannot open
        try:
            config.load()
        except ssl.SSLError:
            names = " and ".join(map(str, files))
            raise CannotServe(f"{names}: not a PEM certificate and its key") from None
        listener = _listen(host, port, encrypted=tls is not None)
        self._uvicorn: WatchfulServer = WatchfulServer(config, listener)
        port, name = listener.getsockname()[1], f"[{host}]" if ":" in host else host
        self.url = f"{'https' if tls else 'http'}://{name}:{port}"

    def run(self) -> None:
        """Serve until `stop`, Ctrl+C or SIGTERM."""
        self._uvicorn.run(sockets=[])  # it accepts from the listener itself

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(host: str, port: int, *, encrypted: bool) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not encrypted and not ip_address(address[0]).is_loopback:
            raise CannotServe(
                f"{host} can be reached from other machines, so it needs TLS: "
                "give --tls-cert and --tls-key"
            )
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise CannotServe(f"cannot listen on {host} port {port}: {error.strerror}") from None
    # Connections inherit this. Without it each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
