"""The tokens that open the API and the teller's page."""

from typing import Annotated, Literal

import typer

from kiosk.cli.context import open_counter, operator
from kiosk.cli.output import JsonFlag, show

commands = typer.Typer(name="tokens", help="Create, list and revoke tokens for `kiosk serve`.")


@commands.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The teller or program that will use it.")],
    role: Annotated[
        Literal["teller", "admin", "monitor"],
        typer.Option(help="A monitor may only read events and metrics."),
    ] = "teller",
    as_json: JsonFlag = False,
) -> None:
    """Print a new token. It cannot be shown again."""
    from kiosk.counter.storage.records import Role

    secret = open_counter(context).tokens.create(name, Role(role), by=operator())
    show(secret, {"name": name, "role": role, "token": secret}, as_json=as_json)


@commands.command("list")
def list_tokens(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the tokens that work."""
    from kiosk.counter.dates import iso_time

    for token in open_counter(context).tokens.all():
        record = {"name": token.name, "role": token.role, "since": iso_time(token.since)}
        show("  ".join(record.values()), record, as_json=as_json)


@commands.command()
def revoke(context: typer.Context, name: str, as_json: JsonFlag = False) -> None:
    """Stop a token from working, at once."""
    open_counter(context, create=False).tokens.revoke(name, by=operator())
    show(f"{name}: revoked", {"name": name, "revoked": True}, as_json=as_json)
