"""The command tree, and the one place where an error becomes a line and an exit status."""

import argparse
import atexit
import gc
import io
import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from kiosk.cli import (
    admins,
    audit,
    autostart,
    calibrate,
    compare,
    counters,
    devices,
    enrol,
    evaluate,
    files,
    forms,
    identify,
    importing,
    people,
    policy,
    receipts,
    reports,
    requests,
    sandbox,
    serve,
    store,
    tokens,
    verify,
    visits,
    window,
)
from kiosk.cli.context import APP_NAME, CONFIG_OPTION
from kiosk.cli.output import Status, complain, say

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for module in (
    *(window, sandbox, compare, enrol, importing, verify, identify, files, devices),
    *(evaluate, calibrate, serve, reports, audit, autostart),
    *(people, requests, visits, receipts, forms, policy, admins, tokens, counters, store),
):
    app.add_typer(module.commands, no_args_is_help=True)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    config: Annotated[Path | None, typer.Option(help="Read the settings from this file.")] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Verify signatures from a pen tablet or a scan. With no command, open the kiosk.

    Exit status: 0 accepted or done; 1 not accepted, locked or a failed check; 2 any error.
    """
    if version:
        from importlib import metadata

        say(f"kiosk {metadata.version(APP_NAME)}")
        raise typer.Exit
    context.meta[CONFIG_OPTION] = config
    if context.invoked_subcommand is None:
        window.open_kiosk(context)


def main(arguments: list[str] | None = None) -> None:
    # Imports create many long-lived objects. Garbage collection over them is a fifth of a command.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # The matrices are small. A second thread would spin after each, and triple a verdict's CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pillow warns of odd metadata, and of sizes that the readers refuse anyway.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name may hold characters that the console cannot encode.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(_config_first(sys.argv[1:] if arguments is None else arguments), prog_name="kiosk")
    except Exception as error:
        if os.environ.get("KIOSK_DEBUG"):
            raise
        complain(error)
        sys.exit(Status.ERROR)


def _config_first(arguments: list[str]) -> list[str]:
    """Let --config stand after the command's name too."""
    parser = argparse.ArgumentParser(prog="kiosk", add_help=False, allow_abbrev=False)
    parser.add_argument("--config")
    known, rest = parser.parse_known_args(arguments)
    return rest if known.config is None else ["--config", known.config, *rest]
