"""Starting with the machine."""

import datetime
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kiosk.cli.context import CONFIG_OPTION, data_folder, open_counter, settings
from kiosk.cli.output import say

if TYPE_CHECKING:
    from kiosk.autostart.steps import SetupStep
    from kiosk.autostart.systemd import Systemd
    from kiosk.autostart.task_scheduler import TaskScheduler

commands = typer.Typer(
    name="autostart", help="Start the kiosk, the server and a nightly backup with the machine."
)
KioskFlag = Annotated[bool, typer.Option("--kiosk", help="The kiosk's window.")]
ServerFlag = Annotated[bool, typer.Option("--server", help="The teller's server.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print each change, and make none.")]
ServerFile = Annotated[Path | None, typer.Option(exists=True, help="As for `kiosk serve`.")]
_FOLDER_VARIABLES = ("KIOSK_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")


@commands.command()
def install(
    context: typer.Context,
    kiosk: KioskFlag = False,
    server: ServerFlag = False,
    backup: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Back up into this folder each night."),
    ] = None,
    at: Annotated[
        datetime.datetime | None,
        typer.Option(formats=["%H:%M"], metavar="HH:MM", help="The backup's time. Default: 01:00."),
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The server's port.")] = None,
    host: Annotated[str | None, typer.Option(help="The server's address.")] = None,
    tls_cert: ServerFile = None,
    tls_key: ServerFile = None,
    dry_run: DryRun = False,
) -> None:
    """Install the named jobs for this account, or the kiosk if none is named."""
    from kiosk.autostart.jobs import JobKind, StartupJob

    serving = _options(port=port, host=host, tls_cert=tls_cert, tls_key=tls_key)
    if serving and not server:
        raise ValueError(f"{serving[0].partition('=')[0]} needs --server")
    if tls_key and not tls_cert:
        raise ValueError("--tls-key needs --tls-cert")
    if at and not backup:
        raise ValueError("--at needs --backup")
    settings(context)  # A mistake in them is reported now, and not in a log after the next boot.
    config = _options(config=context.meta.get(CONFIG_OPTION))
    folders = {name: _full(Path(text)) for name in _FOLDER_VARIABLES if (text := os.getenv(name))}

    jobs = []
    if kiosk or not (server or backup):
        jobs.append(StartupJob(JobKind.KIOSK, config, folders))
    if server:
        jobs.append(StartupJob(JobKind.SERVER, [*config, "serve", *serving], folders))
    if backup:
        # The separator at the end makes the backup fail while the folder's disk is absent.
        arguments = [*config, "store", "backup", _full(backup).rstrip(os.sep) + os.sep]
        nightly = at.time() if at else datetime.time(1)
        jobs.append(StartupJob(JobKind.BACKUP, arguments, folders, nightly))

    manager = service_manager()
    plans = [(job, manager.install(job)) for job in jobs]
    if not dry_run:
        counter = open_counter(context)  # This also makes the data folder, as a private one.
        if host or tls_cert:
            from kiosk.teller.server import Server, Tls

            # A server on a spare port proves the address and the certificate.
            Server(counter, host or "127.0.0.1", 0, Tls(tls_cert, tls_key) if tls_cert else None)
    for job, steps in plans:
        when = {JobKind.KIOSK: "starts at the next sign-in", JobKind.SERVER: "is starting"}.get(
            job.kind, f"runs each day at {str(job.daily_at)[:5]}"
        )
        done = f"the {job.kind} is installed, and {when}. Its log: {manager.log_hint(job.kind)}"
        _carry_out(steps, done, dry_run=dry_run)


@commands.command()
def remove(
    kiosk: KioskFlag = False,
    server: ServerFlag = False,
    backup: Annotated[bool, typer.Option("--backup", help="The nightly backup.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Stop and remove the named jobs, or all of them if none is named."""
    from kiosk.autostart.jobs import JobKind

    named = {JobKind.KIOSK: kiosk, JobKind.SERVER: server, JobKind.BACKUP: backup}
    manager = service_manager()
    for kind in [kind for kind in JobKind if named[kind]] or JobKind:
        if manager.is_installed(kind):
            _carry_out(manager.remove(kind), f"the {kind} is removed", dry_run=dry_run)
        else:
            say(f"the {kind} is not installed")


def service_manager() -> "Systemd | TaskScheduler":
    if sys.platform == "win32":
        from kiosk.autostart.task_scheduler import TaskScheduler
        from templates_store.windows_access import account_sid

        folder = data_folder().absolute() / "autostart"
        return TaskScheduler(folder, Path(sys.executable), account_sid())
    if sys.platform == "linux":
        from platformdirs import user_config_path

        from kiosk.autostart.systemd import Systemd

        return Systemd(user_config_path(), Path(sys.executable))
    raise RuntimeError("autostart needs Windows, or Linux with systemd")


def _carry_out(steps: "list[SetupStep]", done: str, *, dry_run: bool) -> None:
    for step in steps:
        if dry_run:
            for line in str(step).splitlines():
                say(line)
        else:
            step.carry_out()
    if not dry_run:
        say(done)


def _options(**values: object) -> list[str]:
    return [
        f"--{name.replace('_', '-')}={_full(value) if isinstance(value, Path) else value}"
        for name, value in values.items()
        if value is not None
    ]


def _full(path: Path) -> str:
    """A job starts in another folder. Links stay, since a renewed certificate moves its link."""
    return str(path.absolute())
