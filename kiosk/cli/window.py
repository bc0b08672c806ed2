"""The commands that open the kiosk window."""

import typer

commands = typer.Typer()


def open_kiosk(context: typer.Context) -> None:
    """What `kiosk` does with no command."""
    raise NotImplementedError("the kiosk window is not built yet")
