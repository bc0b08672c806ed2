"""Finding tablets and recording their input."""

import typer

commands = typer.Typer()
