"""The teller's server."""

import os
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from kiosk.cli.context import counter_with, open_counter
from kiosk.cli.logs import start_logging
from kiosk.cli.output import warn

commands = typer.Typer()


@commands.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback needs TLS.")] = "127.0.0.1",
    tls_cert: Annotated[Path | None, typer.Option(help="The certificate chain, as PEM.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its private key, as PEM.")] = None,
) -> None:
    """Serve the teller's page and the HTTP API."""
    from kiosk.teller.server import Server, Tls

    if tls_key and not tls_cert:
        raise ValueError("--tls-key needs --tls-cert")
    start_logging()
    counter = open_counter(context)
    server = Server(counter, host, port, Tls(tls_cert, tls_key) if tls_cert else None)
    counter.warm_up()
    if (os.cpu_count() or 1) > 1:
        open_there = partial(counter_with, counter.settings)
        context.with_resource(server.verifiers.second_process(open_there))
    # By default SIGTERM would end the process before it has closed what it opened.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    counter.documents.seal_waiting()
    if not counter.tokens.all():
        warn("nobody can sign in yet: make a token with `kiosk tokens create NAME`")
    print(f"The teller's page is at {server.url}/ and the API at {server.url}/docs", flush=True)
    server.run()
