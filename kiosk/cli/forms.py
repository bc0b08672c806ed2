"""Blank forms, and where the signature goes on each."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kiosk.cli.context import open_counter, operator, place
from kiosk.cli.output import JsonFlag, say, show, warn
from kiosk.ink.errors import naming

if TYPE_CHECKING:
    from kiosk.ink.paper import Form

commands = typer.Typer(name="forms", help="Blank forms, whose pages are read without cropping.")


@commands.command()
def add(
    context: typer.Context,
    blank: Annotated[Path, typer.Argument(help="A scan or a PDF of the form, not filled in.")],
    field: Annotated[
        str, typer.Option(help="The signature's place, in pixels: LEFT,TOP,WIDTH,HEIGHT.")
    ],
    name: Annotated[str, typer.Option(help="By default, the name of the file.")] = "",
    page: Annotated[int | None, typer.Option(min=1, help="Which page of a PDF or TIFF.")] = None,
) -> None:
    """Add a blank form. Its pages are then read at the field, at every counter."""
    form, name = read_form(blank, field, page), name or blank.stem
    open_counter(context).forms.add(name, form, by=operator())
    say(f"added the form {_described(name, form)}")


@commands.command("list")
def list_forms(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the forms, newest first."""
    for name, form in open_counter(context).forms.all():
        field = dict(zip(("left", "top", "width", "height"), form.field, strict=True))
        show(_described(name, form), {"name": name, "field": field}, as_json=as_json)


@commands.command()
def remove(context: typer.Context, name: str) -> None:
    """Remove a form. The signatures that were read with it stay."""
    open_counter(context, create=False).forms.remove(name, by=operator())
    say(f"removed the form {name}")


def read_form(blank: Path, field: str, page: int | None = None) -> "Form":
    from kiosk.formats.reading import read_page
    from kiosk.ink.paper import Form

    try:
        left, top, width, height = map(int, field.split(","))
    except ValueError:
        raise ValueError("a form needs --field LEFT,TOP,WIDTH,HEIGHT, in whole pixels") from None
    image = read_page(blank, page)
    with naming(blank):
        return Form.from_blank(image, (left, top, width, height))


def stored_forms() -> Sequence["Form"]:
    """The store's forms, for the commands that also work without a store."""
    from kiosk.formats.lazy_forms import LazyForms

    return LazyForms(_fetch_stored_forms)


def _fetch_stored_forms() -> list["Form"]:
    paths = place()
    if not paths.key_file.exists():  # This spares the slow import of the database's libraries.
        return []
    from kiosk.counter.admin.forms import forms_at
    from templates_store.errors import StoreError

    try:
        return forms_at(paths)
    except StoreError as error:
        warn(f"pages are read without the store's forms: {error}")
        return []


def _described(name: str, form: "Form") -> str:
    left, top, width, height = form.field
    across, down = f"{left:.0%} to {left + width:.0%}", f"{top:.0%} to {top + height:.0%}"
    return f"{name}: signed from {across} across the page, and from {down} down"
