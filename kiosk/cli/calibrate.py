"""Rebuilding the calibration."""

import typer

commands = typer.Typer()
