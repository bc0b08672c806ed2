"""Measuring error rates on a corpus."""

import typer

commands = typer.Typer()
