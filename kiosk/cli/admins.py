"""The admins who may open admin mode on the screen."""

import typer

from kiosk.cli.context import open_counter, operator
from kiosk.cli.output import JsonFlag, say, show
from kiosk.cli.prompts import YesFlag, confirm, new_pin

commands = typer.Typer(name="admins", help="Add and remove admins, and reset their PINs.")


@commands.command("list")
def list_admins(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the admins."""
    for name in open_counter(context).admins.names():
        show(name, {"name": name}, as_json=as_json)


@commands.command()
def add(context: typer.Context, name: str) -> None:
    """Add an admin. The PIN is asked for, or read from standard input."""
    open_counter(context).admins.add(name, new_pin(), by=operator())
    say(f"{name}: added")


@commands.command()
def reset(context: typer.Context, name: str) -> None:
    """Set a new PIN, and lift any lock."""
    open_counter(context, create=False).admins.reset(name, new_pin(), by=operator())
    say(f"{name}: the PIN is reset")


@commands.command()
def remove(context: typer.Context, name: str, yes: YesFlag = False) -> None:
    """Remove an admin."""
    admins = open_counter(context, create=False).admins
    confirm(f"Remove admin {name}?", yes=yes)
    admins.remove(name, by=operator())
    say(f"{name}: removed")
