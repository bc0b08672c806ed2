"""`kiosk sandbox`: the teller's page and the API, with nothing real behind them."""

import json
import signal
import sys
from typing import Annotated

import typer

from kiosk.cli.context import settings
from kiosk.cli.logs import start_logging
from kiosk.cli.output import JsonFlag, warn

commands = typer.Typer()


@commands.command()
def sandbox(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    as_json: JsonFlag = False,
) -> None:
    """Try the teller's page and the API on a throwaway store, with simulated customers."""
    if not as_json:
        warn("getting ready; the first start takes longer, to compile the matchers")
    from kiosk.teller.sandbox import ADMIN, CUSTOMERS, TELLER, open_sandbox

    start_logging()
    # By default SIGTERM would end the process at once, and leave the store's folder behind.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with open_sandbox(settings(context), port) as opened:
        url, teller, admin = opened.server.url, opened.teller_token, opened.admin_token
        if as_json:
            print(json.dumps({"url": url, "teller_token": teller, "admin_token": admin}))
        else:
            print(f"The teller's page is at {url}/ and the API at {url}/docs")
            print(f"\n  Name    Token\n  {TELLER:6}  {teller}\n  {ADMIN:6}  {admin}")
            print("\n  ID      The customer")
            for person_id, customer in CUSTOMERS.items():
                print(f"  {person_id:6}  {customer.name}")
            print("\nCtrl+C stops the sandbox and deletes its store.")
        sys.stdout.flush()
        opened.server.run()
