"""Writing signature files."""

import typer

commands = typer.Typer()
