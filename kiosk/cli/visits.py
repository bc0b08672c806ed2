"""Finding visits, deciding one that went to staff, and erasing an unverified one."""

from typing import TYPE_CHECKING, Annotated

import typer

from kiosk.cli.context import open_counter, operator
from kiosk.cli.dates import FromOption, ToOption
from kiosk.cli.output import JsonFlag, say, show, warn
from kiosk.cli.prompts import YesFlag, confirm

if TYPE_CHECKING:
    from kiosk.counter.storage.records import VisitRecord

commands = typer.Typer(name="visits", help="Find, decide or erase visits.")

VisitId = Annotated[str, typer.Argument(metavar="VISIT")]
_CHECKS = "photo_id, card_and_pin, security_questions or known_to_staff"


@commands.command("list")
def list_visits(
    context: typer.Context,
    person: Annotated[str | None, typer.Option(metavar="ID")] = None,
    state: Annotated[
        str | None, typer.Option(help="Such as see_staff, or several with commas.")
    ] = None,
    counter: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    teller: Annotated[str | None, typer.Option(help="Who asked, or who decided.")] = None,
    since: FromOption = None,
    until: ToOption = None,
    limit: Annotated[int, typer.Option(help="Visits on a page, up to 500.")] = 50,
    before: Annotated[str | None, typer.Option(help="Where the page before ended.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List visits, newest first, and say how many await a decision."""
    from kiosk.counter.admin.export import readable
    from kiosk.counter.admin.periods import Period

    period, search = Period.parse(since, until), open_counter(context, create=False).visit_search
    page = search.find(
        person=person,
        state=state,
        counter=counter,
        teller=teller,
        period=period,
        before=before,
        limit=limit,
    )
    for visit in page.visits:
        show(_line(visit), readable(visit), as_json=as_json)
    if page.next:
        warn(f"there are more: add --before {page.next}")
    if awaiting := search.count_awaiting():
        warn(f"visits that await a decision: {awaiting}. See `kiosk visits list --state see_staff`")


@commands.command()
def accept(
    context: typer.Context,
    visit_id: VisitId,
    identity_check: Annotated[str, typer.Option(help=f"How you checked who they are: {_CHECKS}.")],
    update: Annotated[
        bool, typer.Option("--update", help="Also update the signature on file, and unlock.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Accept a visit that the kiosk sent to staff."""
    from kiosk.counter.storage.records import Role
    from kiosk.counter.visits.decisions import checked_identity

    check = checked_identity(identity_check.strip().lower().replace("-", "_"))
    counter, by = open_counter(context, create=False), operator()
    if update:
        visit = counter.updates.accept_and_update(visit_id, check, by=by, role=Role.ADMIN)
    else:
        visit = counter.visits.decide(visit_id, accept=True, by=by, identity_check=check)
    show_visit(visit, as_json=as_json)


@commands.command()
def decline(context: typer.Context, visit_id: VisitId, as_json: JsonFlag = False) -> None:
    """Decline a visit that the kiosk sent to staff."""
    visits = open_counter(context, create=False).visits
    show_visit(visits.decide(visit_id, accept=False, by=operator()), as_json=as_json)


@commands.command()
def erase(context: typer.Context, visit_id: VisitId, yes: YesFlag = False) -> None:
    """Erase the visit of somebody who is not on file, with its signature and receipt."""
    from kiosk.counter.dates import iso_time

    visits = open_counter(context, create=False).visits
    visit = visits.get(visit_id)
    if visit.request and (signer := visit.request.unverified):
        who = signer.name or signer.id or "an unnamed signer"
        if visit.request.document:
            warn("a PDF that they signed goes too, with any other signatures in it")
        confirm(f"Erase the visit of {who} at {iso_time(visit.started)} for good?", yes=yes)
    visits.erase(visit_id, by=operator())
    say(f"{visit_id}: erased")


def _line(visit: "VisitRecord") -> str:
    from kiosk.counter.admin.periods import local_time

    request = visit.request
    facts = [
        *(local_time(visit.started), visit.id, f"{visit.state:14}", visit.counter),
        f"ID {visit.person_id}" if visit.person_id else "not on file",
        f"asked by {request.by}" if request else "walk-up",
        visit.decided_by and f"decided by {visit.decided_by}",
        request.purpose if request else None,
    ]
    return "  ".join(filter(None, facts))


def show_visit(visit: "VisitRecord", *, as_json: bool) -> None:
    from kiosk.counter.admin.export import readable

    words = f"{visit.id}: {visit.state}"
    if visit.request and visit.request.document:
        words += f"; document {visit.request.document}"
    if visit.request and visit.request.enrolment and visit.request.enrolment.like_another:
        words += "; this signature is also accepted for another ID"
    if note := visit.in_passing:
        words += f"; {note.count} of {note.needed} signatures gathered"
        words += f" ({note.reason})" if note.reason else ""
    show(words, readable(visit), as_json=as_json)
