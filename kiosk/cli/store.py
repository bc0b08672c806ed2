"""Looking after the store and its key."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kiosk.cli.context import open_counter, operator, place, settings
from kiosk.cli.output import JsonFlag, Status, say, show, warn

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
        faults = list(islice(counter.upkeep.faults(), _FAULTS_SHOWN))
    except Damaged as error:
        faults = [str(error)]
    for fault in faults:
        show(fault, {"sound": False, "fault": fault}, as_json=as_json)
    if faults:
        raise typer.Exit(Status.REFUSED)
    show(f"{counter.store.database.label}: sound", {"sound": True}, as_json=as_json)
    remind_to_save_key(counter)


@commands.command("save-key")
def save_key(
    context: typer.Context,
    target: Annotated[Path, typer.Argument(help="A file or folder, on another disk.")],
) -> None:
    """Save a copy of the key, without which no backup opens."""
    say(f"the key is saved to {open_counter(context).upkeep.save_key(target, by=operator())}")


@commands.command()
def backup(
    context: typer.Context,
    target: Annotated[
        Path, typer.Argument(help="A new file, or a folder for a dated one.")
    ] = Path(),
    as_json: JsonFlag = False,
) -> None:
    """Copy the store, even while it is in use. The copy stays encrypted."""
    counter = open_counter(context, create=False)
    file = counter.upkeep.back_up(target, by=operator())
    show(f"backed up to {file}", {"file": str(file)}, as_json=as_json)
    remind_to_save_key(counter)


@commands.command()
def restore(
    context: typer.Context,
    backup: Path,
    key: KeyCopy = None,
    force: Annotated[
        bool, typer.Option("--force", "--yes", help="Replace a store that holds data.")
    ] = False,
) -> None:
    """Take enrolments back to a backup. Erasures, locks and revocations stay."""
    from kiosk.counter import upkeep

    restored = upkeep.restore(
        place(), settings(context), backup, key_copy=key, replace=force, by=operator()
    )
    say(f"restored from {backup}")
    if not restored.merged:
        warn("this store's later history was not at hand: repeat what was done since the backup")
    if restored.set_aside:
        warn(f"the unreadable store is now {restored.set_aside}: delete it when you are done")


@commands.command("rotate-key")
def rotate_key(context: typer.Context) -> None:
    """Wrap every key under a new master key. Older backups still open."""
    counter = open_counter(context, create=False)
    counter.upkeep.rotate_key(by=operator())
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
) -> None:
    """Put this machine on a PostgreSQL store that many counters share."""
    import socket

    from kiosk.counter import upkeep

    here = place()
    earlier = here.membership()
    name = name or (earlier.counter if earlier else socket.gethostname())
    upkeep.join(here, url, name, key_copy=key, by=operator())
    counter = open_counter(context)
    say(f"joined {counter.store.database.label} as {counter.name}")
    if here.database_file.exists():
        warn(
            f"{here.database_file} is no longer used. If it holds the people to share, give it to "
            "`kiosk store restore`. Then delete it, since no erasure reaches it"
        )
    remind_to_save_key(counter)


def remind_to_save_key(counter: "Counter") -> None:
    if not counter.upkeep.key_is_saved():
        warn("the key has no saved copy yet: run `kiosk store save-key PATH`, with another disk")
