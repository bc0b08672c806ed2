"""Comparing files, with no store."""

import typer

commands = typer.Typer()
