"""The counters that have run on this store."""

import typer

from kiosk.cli.context import open_counter, operator
from kiosk.cli.output import JsonFlag, show

commands = typer.Typer(name="counters", help="List counters, and remove a retired one.")


@commands.command("list")
def list_counters(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the counters, and whether each is ready."""
    for name, state in open_counter(context).presence.counters().items():
        show(f"{name}  {state}", {"name": name, "state": state}, as_json=as_json)


@commands.command()
def remove(context: typer.Context, name: str, as_json: JsonFlag = False) -> None:
    """Take a retired counter off the tellers' list. Its visits stay."""
    open_counter(context, create=False).maintenance.remove_counter(name, by=operator())
    show(f"{name}: removed", {"name": name, "removed": True}, as_json=as_json)
