"""The teller's server and its receipts."""

import typer

commands = typer.Typer()
