"""Looking after enrolled people."""

from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from kiosk.cli.context import open_counter, operator
from kiosk.cli.output import JsonFlag, say, show, verdict_words, warn
from kiosk.cli.prompts import YesFlag, confirm

if TYPE_CHECKING:
    from kiosk.counter.admin.people import People, PersonStatus

commands = typer.Typer(name="people", help="Look after people and their records.")
PersonId = Annotated[str, typer.Argument(metavar="ID")]


@commands.command("list")
def list_people(
    context: typer.Context,
    search: Annotated[str, typer.Argument(help="An ID, or the start of a name.")] = "",
    printed: Annotated[
        bool, typer.Option("--printed", help="Only those whose stored scans hold print or edges.")
    ] = False,
    earlier_terms: Annotated[
        bool,
        typer.Option("--earlier-terms", help="Only those who agreed to a shorter retention."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """List people, newest first."""
    people = open_counter(context).people
    found = people.with_print_in_scans(search) if printed else people.search(search)
    outdated = {person.handle for person in people.on_earlier_terms()} if earlier_terms else set()
    for person_status in found:
        if not earlier_terms or person_status.person.handle in outdated:
            _show_status(person_status, as_json=as_json)
    if not (search or earlier_terms):
        warn_of_earlier_terms(people)


@commands.command("show")
def show_person(context: typer.Context, person_id: PersonId, as_json: JsonFlag = False) -> None:
    """Show a person's consent, references and latest tries."""
    from kiosk.counter.admin.export import readable
    from kiosk.counter.dates import iso_time

    people = open_counter(context, create=False).people
    person_status, tries = people.get(person_id), people.tries(person_id)
    person = person_status.person
    record = {**_summary(person_status), **readable(person), "tries": list(map(readable, tries))}
    show(_headline(person_status), record, as_json=as_json)
    if person.of_kind("paper") and people.has_print_in_scans(person_id):
        warn(f"the scans of ID {person.id} hold print or edges: enrol them again with --replace")
    if as_json:
        return
    say(f"  consent: confirmed by {person.consent.by}, {iso_time(person.consent.at)}")
    days = person.consent.keep_evidence_days
    say(f"  requests are kept for {f'{days} days' if days else 'as long as tries'}, as agreed")
    say(f"  handle in the audit trail: {person.handle}")
    for reference in person.references:
        how = "learnt" if reference.learnt else "enrolled"
        device = reference.origin.device or reference.origin.source
        style = f", style {reference.style}" if len(person.styles) > 1 else ""
        say(f"  reference: {iso_time(reference.at)}  {reference.kind}, {how}, {device}{style}")
    for past in tries:
        where = f"{past.counter}, {past.origin.source}"
        say(f"  try: {iso_time(past.at)}  {where}: {verdict_words(past)}")


@commands.command()
def unlock(context: typer.Context, person_id: PersonId, as_json: JsonFlag = False) -> None:
    """Lift a lock, and forget the failures."""
    open_counter(context, create=False).people.unlock(person_id, by=operator())
    show(f"{person_id}: unlocked", {"id": person_id, "unlocked": True}, as_json=as_json)


@commands.command()
def unlearn(
    context: typer.Context, person_id: PersonId, yes: YesFlag = False, as_json: JsonFlag = False
) -> None:
    """Drop the learnt references, and keep the enrolled ones."""
    people = open_counter(context, create=False).people
    person = people.get(person_id).person
    if learnt := sum(reference.learnt for reference in person.references):
        confirm(f"Drop the {learnt} learnt references of {person.id}?", yes=yes)
    count = people.unlearn(person_id, by=operator())
    record = {"id": person_id, "dropped": count}
    show(f"{person_id}: dropped {count} learnt references", record, as_json=as_json)


@commands.command()
def export(
    context: typer.Context,
    person_id: PersonId,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The ZIP file. Default: ID.zip")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write all that is held on a person to a ZIP file, unencrypted."""
    target = output or Path(f"{quote(person_id, safe='')}.zip")
    open_counter(context, create=False).people.export(person_id, target, by=operator())
    record = {"id": person_id, "file": str(target)}
    show(f"{person_id}: exported to {target}", record, as_json=as_json)


@commands.command()
def rename(
    context: typer.Context, person_id: PersonId, name: str, as_json: JsonFlag = False
) -> None:
    """Change a person's name. Their ID and references stay."""
    person = open_counter(context, create=False).standing.rename(person_id, name, by=operator())
    record = {"id": person.id, "name": person.name}
    show(f"{person.id}: renamed to {person.name}", record, as_json=as_json)


@commands.command()
def suspend(
    context: typer.Context,
    person_id: PersonId,
    days: Annotated[int | None, typer.Option(help="End it after so many days.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Have staff check a person's signature for a while. Their references stay."""
    counter = open_counter(context, create=False)
    counter.standing.suspend(person_id, by=operator(), days=days)
    _show_status(counter.people.get(person_id), as_json=as_json)


@commands.command()
def resume(context: typer.Context, person_id: PersonId, as_json: JsonFlag = False) -> None:
    """End a suspension."""
    counter = open_counter(context, create=False)
    counter.standing.resume(person_id, by=operator())
    _show_status(counter.people.get(person_id), as_json=as_json)


@commands.command("drop-style")
def drop_style(
    context: typer.Context,
    person_id: PersonId,
    style: str,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Drop the references of one of a person's other styles."""
    from kiosk.counter.verification import styles

    counter = open_counter(context, create=False)
    person = counter.people.get(person_id).person
    style = styles.require(person, style)
    count = sum(reference.style == style for reference in person.references)
    confirm(f"Drop the {count} references of the style {style} of {person.id}?", yes=yes)
    counter.standing.drop_style(person_id, style, by=operator())
    show(f"{person_id}: dropped {style}", {"id": person_id, "dropped": style}, as_json=as_json)


@commands.command()
def hold(context: typer.Context, person_id: PersonId, as_json: JsonFlag = False) -> None:
    """Stop all purging and erasure of a person's records. Hold an unverified visit by its ID."""
    open_counter(context, create=False).people.hold(person_id, by=operator())
    show(f"{person_id}: on hold", {"id": person_id, "held": True}, as_json=as_json)


@commands.command()
def release(context: typer.Context, person_id: PersonId, as_json: JsonFlag = False) -> None:
    """End a hold. Records that are past their period then go within the hour."""
    open_counter(context, create=False).people.release(person_id, by=operator())
    show(f"{person_id}: released", {"id": person_id, "held": False}, as_json=as_json)


@commands.command()
def erase(
    context: typer.Context,
    person_id: PersonId,
    keep_receipts: Annotated[
        bool, typer.Option("--keep-receipts", help="Erase all but the receipts.")
    ] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Destroy a person's key, references, tries and receipts, for good."""
    counter = open_counter(context, create=False)
    if plan := counter.people.describe_erasure(person_id, keep_receipts=keep_receipts):
        warn(f"this destroys {plan.summary}")
        if plan.receipts:
            fate = "stay, each with its picture of the signature" if keep_receipts else "go too"
            warn(f"these receipts {fate} ({len(plan.receipts)}):")
            for line in plan.receipts:
                warn(f"  {line}")
            if not keep_receipts:
                warn("--keep-receipts erases the biometric data and keeps the receipts")
    else:
        warn(f"ID {person_id} is not enrolled, so only undo copies and documents are searched")
    confirm(f"Erase ID {person_id} for good?", yes=yes)
    kept = counter.people.erase(person_id, by=operator(), keep_receipts=keep_receipts)
    if not counter.store.scrub():
        warn(
            "another program is reading the store, so the erased key stays in its files until "
            "that ends and this counter next writes"
        )
    told = f"; `kiosk people export` gives the receipts kept ({kept})" if kept else ""
    record = {"id": person_id, "erased": True, "receipts_kept": kept}
    show(f"{person_id}: erased{told}", record, as_json=as_json)


def warn_of_earlier_terms(people: "People") -> None:
    if count := people.count_on_earlier_terms():
        warn(
            "people whose records keep an earlier, shorter period until they consent again: "
            f"{count}. `kiosk people list --earlier-terms` names them"
        )


def _show_status(person_status: "PersonStatus", *, as_json: bool) -> None:
    show(_headline(person_status), _summary(person_status), as_json=as_json)


def _headline(person_status: "PersonStatus") -> str:
    from kiosk.counter.admin.periods import local_day

    status = person_status.status.replace("_", " ")
    if status == "suspended" and person_status.suspension and person_status.suspension.until:
        status += f" until {local_day(person_status.suspension.until)}"
    if person_status.status == "locked":
        status += f" for {ceil(person_status.locked_seconds / 60)} min"
        if not (person_status.pen_locked_seconds and person_status.upload_locked_seconds):
            status += " (pen)" if person_status.pen_locked_seconds else " (uploads)"
    if person_status.held:
        status += ", on hold"
    return f"{person_status.person.id}  {status}  {person_status.person.name}".rstrip()


def _summary(person_status: "PersonStatus") -> dict[str, object]:
    return {
        "id": person_status.person.id,
        "name": person_status.person.name,
        "status": person_status.status,
        "held": person_status.held,
        "failures": person_status.failures,
        "locked_seconds": ceil(person_status.locked_seconds),
        "pen_locked_seconds": ceil(person_status.pen_locked_seconds),
        "upload_locked_seconds": ceil(person_status.upload_locked_seconds),
    }
