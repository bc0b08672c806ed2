"""Checking receipts and signed PDFs."""

import json
from base64 import b64decode
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kiosk.cli.context import open_counter
from kiosk.cli.output import JsonFlag, Status, say, show, warn

if TYPE_CHECKING:
    from kiosk.documents import CheckedSeal

commands = typer.Typer(name="receipt", help="Check receipts and signed PDFs.")


@commands.command("key")
def print_key(context: typer.Context) -> None:
    """Print the public key that checks this store's receipts, then those of merged stores."""
    print(open_counter(context).receipts.public_keys().decode(), end="")


@commands.command()
def certificate(context: typer.Context) -> None:
    """Print the certificate that seals PDFs, for a PDF reader's list of those it trusts."""
    print(open_counter(context).documents.sealer().certificate_pem.decode(), end="")


@commands.command()
def check(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="RECEIPT", help="A receipt or a signed PDF.")],
    key: Annotated[Path | None, typer.Option(help="The public key; else this store's.")] = None,
    document: Annotated[Path | None, typer.Option(help="It must be for this file.")] = None,
    picture: Annotated[Path | None, typer.Option(help="Save the signature as this PNG.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check a receipt or a signed PDF, and print what it says. A refusal has a receipt too."""
    from hashlib import file_digest

    from kiosk import documents
    from kiosk.counter.errors import CounterError
    from kiosk.counter.visits import receipt_file
    from kiosk.formats.files import open_regular, read_at_most

    content, digest = read_at_most(file, documents.MAX_SEALED_BYTES), None
    if document:
        with open_regular(document) as stream:
            digest = file_digest(stream, "sha256").hexdigest()
    if key:
        saved = read_at_most(key, receipt_file.MAX_RECEIPT_BYTES)
        # Windows PowerShell's > saves it as UTF-16.
        public_key = saved.decode(json.detect_encoding(saved), "replace").encode()
    else:
        public_key = open_counter(context, create=False).receipts.public_keys()
    try:
        if not documents.is_pdf(content):
            statement = receipt_file.check(content, public_key, digest)
            if picture:
                _save_picture(content, picture)
            _show_receipt(file, statement, for_document=bool(document), as_json=as_json)
        elif picture:
            raise CounterError("--picture is for a receipt: a PDF shows its signatures itself")
        else:
            seals = documents.check(content, public_key)
            if digest and digest not in [seal.document_sha256 for seal in seals]:
                raise receipt_file.FailedCheck("no seal in it is for this document")
            _show_seals(file, seals, as_json=as_json)
    except (receipt_file.FailedCheck, documents.BrokenSeal) as error:
        record = {"file": file, "genuine": False, "cause": str(error)}
        show(f"{file}: failed: {error}", record, as_json=as_json)
        raise typer.Exit(Status.REFUSED) from None
    except (CounterError, documents.DocumentError) as error:
        raise CounterError(f"cannot check {file}: {error}") from None


def _show_receipt(
    file: Path, statement: Mapping[str, object], *, for_document: bool, as_json: bool
) -> None:
    sort = "TEST receipt from a sandbox" if statement.get("test") else "receipt"
    scope = " for this document" if for_document else ""
    heading = f"{file}: a genuine {sort}{scope}, with the outcome {statement['outcome']}"
    show(heading, {"file": file, "genuine": True, **statement}, as_json=as_json)
    if not as_json:
        _say_fields(statement)


def _show_seals(file: Path, seals: "Sequence[CheckedSeal]", *, as_json: bool) -> None:
    record = {"file": file, "genuine": True, "seals": [asdict(seal) for seal in seals]}
    sort = "a genuine TEST from a sandbox" if any(seal.test for seal in seals) else "genuine"
    show(f"{file}: {sort}, and unchanged since it was sealed", record, as_json=as_json)
    for number, seal in enumerate([] if as_json else seals, 1):
        if seal.trusted:
            say(f"seal {number}:")
            _say_fields(asdict(seal) | dict.fromkeys(["trusted", "receipt_signature", "test"]))
        else:
            say(f"seal {number}, in the field {seal.field}: made with another key, so not checked")


def _say_fields(fields: Mapping[str, object]) -> None:
    for name, value in fields.items():
        if value is not None:
            say(f"  {name:16} {value}")


def _save_picture(checked_receipt: bytes, target: Path) -> None:
    if (encoded := json.loads(checked_receipt)["picture_png"]) is None:
        warn("nothing was signed, so the receipt has no picture")
        return
    with target.open("xb") as stream:
        stream.write(b64decode(encoded))
