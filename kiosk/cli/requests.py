"""A teller's request from the command line: sending it, and fetching what it leaves."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kiosk.cli.context import open_counter, operator
from kiosk.cli.output import JsonFlag, Status, require_new, save_file
from kiosk.cli.visits import show_visit

if TYPE_CHECKING:
    from kiosk.counter.counter import Counter
    from kiosk.counter.storage.records import VisitRecord

commands = typer.Typer(name="requests", help="Ask a counter for a signature.")

RequestId = Annotated[str, typer.Argument(metavar="REQUEST")]
CounterOption = Annotated[
    str | None, typer.Option("--counter", metavar="NAME", help="Default: this machine's.")
]
StyleOption = Annotated[str | None, typer.Option(help="Such as initials; else the main one.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="A new file.")]
_POLL_SECONDS = 0.2


@commands.command()
def send(
    context: typer.Context,
    person_id: Annotated[str, typer.Argument(metavar="ID")],
    purpose: Annotated[str, typer.Argument(help="What is being signed.")],
    counter_name: CounterOption = None,
    style: StyleOption = None,
    unverified: Annotated[
        bool, typer.Option("--unverified", help="Allow somebody who is not on file.")
    ] = False,
    name: Annotated[str, typer.Option(help="The name of such a signer.")] = "",
    sha256: Annotated[str | None, typer.Option(help="Of a document that is not sent.")] = None,
    pdf: Annotated[Path | None, typer.Option(help="A PDF to show and sign.")] = None,
    document: Annotated[
        str | None, typer.Option(help="A stored PDF's ID, to add a signer.")
    ] = None,
    field: Annotated[str | None, typer.Option(help="The PDF's signature field.")] = None,
    point: Annotated[
        tuple[int, float, float] | None,
        typer.Option(metavar="PAGE X Y", help="Else the place, from 0 to 1 across and down."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Have a counter ask for a signature, and wait for the result. Ctrl+C cancels it."""
    from kiosk import documents
    from kiosk.formats.files import read_at_most

    if pdf and document:
        raise typer.BadParameter("give --pdf or --document, not both")
    counter, by = open_counter(context, create=False), operator()
    if pdf:
        document = counter.documents.add(read_at_most(pdf, documents.MAX_PDF_BYTES), by=by).id
    visit = counter.requests.ask(
        counter_name or counter.name,
        person_id,
        purpose,
        by=by,
        document_sha256=sha256,
        style=style,
        unverified=unverified,
        name=name,
        document=document,
        field=field,
        point=documents.PagePoint(point[0] - 1, *point[1:]) if point else None,
    )
    _follow(counter, visit, as_json=as_json)


@commands.command()
def enrol(
    context: typer.Context,
    person_id: Annotated[str, typer.Argument(metavar="ID")],
    name: Annotated[str, typer.Option(help="Their full name.")] = "",
    counter_name: CounterOption = None,
    style: StyleOption = None,
    add: Annotated[bool, typer.Option("--add", help="Add what an enrolled ID lacks.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace references.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Have a counter take somebody's consent and references, and wait for that."""
    from kiosk.counter.storage.records import Role

    counter = open_counter(context, create=False)
    visit = counter.requests.ask_to_enrol(
        counter_name or counter.name,
        person_id,
        name,
        by=operator(),
        role=Role.ADMIN,
        replace=replace,
        add=add,
        style=style,
    )
    _follow(counter, visit, as_json=as_json)


@commands.command()
def cancel(context: typer.Context, request_id: RequestId, as_json: JsonFlag = False) -> None:
    """Cancel a request, unless it has already ended."""
    requests = open_counter(context, create=False).requests
    show_visit(requests.cancel(request_id, by=operator()), as_json=as_json)


@commands.command()
def receipt(
    context: typer.Context, request_id: RequestId, output: Output, as_json: JsonFlag = False
) -> None:
    """Save a finished request's receipt."""
    require_new(output)
    content = open_counter(context, create=False).receipts.receipt(request_id)
    save_file(output, content, as_json=as_json)


@commands.command("pdf")
def signed_pdf(
    context: typer.Context,
    request_id: RequestId,
    output: Output,
    incomplete: Annotated[
        bool, typer.Option("--incomplete", help="Even if a signature could not be put into it.")
    ] = False,
    own_certificate: Annotated[
        bool, typer.Option("--own-certificate", help="Do not wait for the site's certificate.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Save a request's PDF, with every signature accepted so far."""
    from kiosk.counter.errors import NotFound, NotSealedYet

    require_new(output)
    counter = open_counter(context, create=False)
    if not ((request := counter.visits.get(request_id).request) and request.document):
        raise NotFound("no PDF was sent with this request")
    if not own_certificate and counter.documents.awaits_another_machine(request.document):
        raise NotSealedYet(
            "its seal is left to a machine whose settings have [documents]: fetch it there, "
            "or give --own-certificate to seal it with the store's own"
        )
    content = counter.documents.signed_pdf(request.document, by=operator(), incomplete=incomplete)
    save_file(output, content, as_json=as_json)


def _follow(counter: "Counter", visit: "VisitRecord", *, as_json: bool) -> None:
    from kiosk.counter.storage.records import State

    try:
        while (visit := counter.visits.get(visit.id)).state == State.WAITING:
            time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        visit = counter.requests.cancel(visit.id, by=operator())
    show_visit(visit, as_json=as_json)
    if visit.state not in (State.ACCEPTED, State.STAFF_ACCEPTED, State.ENROLLED):
        raise typer.Exit(Status.REFUSED)
