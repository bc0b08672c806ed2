"""Looking after the store and its key."""

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kiosk.cli.context import open_counter, operator, place, settings
from kiosk.cli.output import JsonFlag, Status, say, show, warn
from kiosk.cli.prompts import YesFlag, confirm

if TYPE_CHECKING:
    from kiosk.counter.counter import Counter

commands = typer.Typer(name="store", help="Check, back up, restore and share the store.")
KeyCopy = Annotated[Path | None, typer.Option("--key", help="A saved copy of the key.")]
_FAULTS_SHOWN = 100


@commands.command()
def check(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Check every record and the whole audit trail."""
    from templates_store.errors import Damaged

    try:
        counter = open_counter(context, create=False)
        faults = list(islice(counter.maintenance.faults(), _FAULTS_SHOWN))
    except Damaged as error:
        faults = [str(error)]
    for fault in faults:
        show(fault, {"sound": False, "fault": fault}, as_json=as_json)
    if faults:
        raise typer.Exit(Status.REFUSED)
    show(f"{counter.store.database.label}: sound", {"sound": True}, as_json=as_json)
    # Only format 0001 left print in scans, and it never enrolled anybody from a single scan.
    # Skipping those with one keeps the check quick after an import of thousands of cards.
    for found in counter.people.with_print_in_scans(fewest=2):
        warn(f"the scans of ID {found.person.id} hold print or edges: enrol them again")
    remind_to_save_key(counter)


@commands.command("save-key")
def save_key(
    context: typer.Context,
    target: Annotated[Path, typer.Argument(help="A file or folder, on another disk.")],
) -> None:
    """Save a copy of the key, without which no backup opens."""
    say(f"the key is saved to {open_counter(context).maintenance.save_key(target, by=operator())}")


@commands.command()
def backup(
    context: typer.Context,
    target: Annotated[str, typer.Argument(help="A new file, or a folder for a dated one.")] = ".",
    as_json: JsonFlag = False,
) -> None:
    """Copy the store, even while it is in use, and check the copy. It stays encrypted."""
    from kiosk.counter.admin import maintenance
    from kiosk.counter.errors import StoreError

    if target.endswith(("/", os.sep)) and not Path(target).is_dir():
        raise StoreError(f"there is no folder {target}: is its disk connected?")
    file, faults = maintenance.back_up(place(), settings(context), Path(target), by=operator())
    show(f"backed up to {file}", {"file": str(file), "sound": not faults}, as_json=as_json)
    _exit_if_damaged(faults, "the backup holds all that is sound: keep the earlier backups too")
    _remind_if_the_store_opens(context)


@commands.command()
def restore(
    context: typer.Context,
    backup: Path,
    key: KeyCopy = None,
    force: Annotated[
        bool, typer.Option("--force", "--yes", help="Go ahead though the store holds data.")
    ] = False,
) -> None:
    """Take enrolments back to a backup. Erasures, locks and revocations stay."""
    from kiosk.counter.admin import maintenance

    restored = maintenance.restore(
        place(),
        settings(context),
        backup,
        key_copy=key,
        replace=force,
        by=operator(),
        announce=warn,
    )
    say(
        f"{backup} is merged into the shared store"
        if restored.merged
        else f"restored from {backup}"
    )
    if restored.merged and place().database_file.exists():
        warn(f"no erasure reaches {place().database_file}: `kiosk store join` retires it")
    if not restored.kept_history:
        warn("this store's later history was not at hand: repeat what was done since the backup")
    if restored.undo_copy:
        say(f"to go back within 30 days, restore {restored.undo_copy}")
    if restored.set_aside:
        warn(f"the unreadable store is kept for 30 days as {restored.set_aside}")
    _remind_if_the_store_opens(context)
    _exit_if_damaged(restored.faults, "everything else was restored")


@commands.command("rotate-key")
def rotate_key(context: typer.Context) -> None:
    """Wrap every key under a new master key. Older backups still open."""
    counter = open_counter(context, create=False)
    counter.maintenance.rotate_key(by=operator())
    say("the key is rotated")
    if counter.store.place.membership():
        warn("other counters stop until they are given the new key with `kiosk store join`")
    remind_to_save_key(counter)


@commands.command()
def join(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="postgresql://user@host/database")],
    name: Annotated[
        str | None, typer.Option(help="This counter's name. Default: the host's.")
    ] = None,
    key: KeyCopy = None,
    yes: YesFlag = False,
    staff: Annotated[bool, typer.Option(help="Bring this machine's admins and tokens.")] = True,
) -> None:
    """Put this machine on a PostgreSQL store that many counters share, and merge its own in."""
    import socket

    from kiosk.counter.admin import joining

    def approve(incoming: joining.Incoming) -> bool:
        for line in (f"merging this machine's store: {incoming}", *incoming.warnings):
            warn(line)
        if staff and incoming.staff:
            warn(f"these would work at every counter: {', '.join(incoming.staff)}")
            confirm("Bring them in? (--no-staff joins without them)", yes=yes)
        return staff

    here = place()
    earlier = here.membership()
    name = name or (earlier.counter if earlier else socket.gethostname())
    joined = joining.join(
        here, url, name, key_copy=key, by=operator(), settings=settings(context), approve=approve
    )
    counter = open_counter(context)
    say(f"joined {counter.store.database.label} as {counter.name}")
    if joined.undo_copy:
        say(f"this machine's own store is merged in, and kept for 30 days as {joined.undo_copy}")
    if here.database_file.exists():
        warn(f"{here.database_file} is in use by another program: close it, and join again")
    remind_to_save_key(counter)
    _exit_if_damaged(joined.faults, "everything else was merged")


def _exit_if_damaged(faults: list[str], conclusion: str) -> None:
    for fault in faults[:_FAULTS_SHOWN]:
        warn(fault)
    if len(faults) > _FAULTS_SHOWN:
        warn(f"and {len(faults) - _FAULTS_SHOWN} more")
    if faults:
        warn(conclusion)
        raise typer.Exit(Status.REFUSED)


def _remind_if_the_store_opens(context: typer.Context) -> None:
    from kiosk.counter.errors import StoreError

    with suppress(StoreError, OSError):  # The work is done, and the store's disk may be full.
        remind_to_save_key(open_counter(context, create=False))


def remind_to_save_key(counter: "Counter") -> None:
    if not counter.maintenance.key_is_saved():
        warn("the key has no saved copy yet: run `kiosk store save-key PATH`, with another disk")
