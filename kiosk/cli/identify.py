"""Asking whose signature this is."""

import typer

commands = typer.Typer()
