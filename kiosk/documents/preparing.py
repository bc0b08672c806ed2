"""Refuses a PDF that cannot be signed, and settles whatever could look different in a reader."""

import secrets
import zlib
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from typing import Any

import pypdfium2 as pdfium
from asn1crypto.pem import armor
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pyhanko.pdf_utils import generic

from kiosk.documents import checking, forms, placing, sealing
from kiosk.documents.errors import BrokenSeal, DocumentError
from kiosk.documents.model import MAX_PAGES, Document, PagePoint
from kiosk.documents.rendering import draw, opened
from kiosk.documents.sealers import store_sealer
from kiosk.documents.structure import HIDDEN, NO_VIEW, PRINTED, Structure, entry, lineage, members

# ISO 32000-1 allows a page 200 inches a side.
_SIDE_POINTS = (72, 14_400)
_MAX_ASPECT = 6
_FLATTEN = "print it to a new PDF, and send that"
# These actions only move about, or open a link when it is clicked.
_HARMLESS_ACTIONS = ("/GoTo", "/GoToR", "/URI", "/Named", "/Thread")


def prepare(upload: bytes) -> Document:
    with opened(upload) as document:
        sizes = _page_sizes(document)
        structure = Structure(upload, document)
        forms.check_field_count(structure)
        _refuse_damage(structure)
        _refuse_hidden_content(structure)
        pdf = _settled(upload, structure)
    with opened(pdf) as document:
        structure = Structure(pdf, document)
        prepared = Document(pdf, sizes, tuple(structure.empty_fields()), len(structure.signed))
        _rehearse(structure)
    return prepared


def _page_sizes(document: pdfium.PdfDocument) -> tuple[tuple[float, float], ...]:
    if len(document) > MAX_PAGES:
        raise DocumentError(f"the PDF has {len(document):,} pages: the limit is {MAX_PAGES}")
    sizes = tuple(document.get_page_size(index) for index in range(len(document)))
    for number, size in enumerate(sizes, 1):
        short, long = sorted(size)
        if short < _SIDE_POINTS[0] or long > min(_SIDE_POINTS[1], _MAX_ASPECT * short):
            raise DocumentError(
                f"page {number} is {size[0] / 72:.2f} by {size[1] / 72:.2f} inches: a side must be "
                f"1 to 200 inches, and at most {_MAX_ASPECT} times the other"
            )
    return sizes


def _refuse_damage(structure: Structure) -> None:
    """PDFium quietly repairs or skips what is broken, and other readers do so differently."""
    document = structure.document
    indexed = pdfium.raw.FPDF_DocumentHasValidCrossReferenceTable(document)
    if not indexed or len(structure.pages) != len(document):
        raise DocumentError(f"the PDF is damaged: its index is wrong; {_FLATTEN}")
    for number, page in enumerate(structure.pages, 1):
        contents = entry(page, "/Contents", default=[])
        for stream in members(page, "/Contents") if isinstance(contents, list) else [contents]:
            if entry(stream, "/Filter") in ("/FlateDecode", ["/FlateDecode"]):
                try:
                    zlib.decompressobj().decompress(stream.encoded_data)
                except zlib.error:
                    raise DocumentError(f"the PDF is damaged on page {number}") from None
    for signature in structure.reader.embedded_signatures:
        if not checking.intact(signature):
            raise DocumentError(f"the PDF's earlier signature {signature.field_name!r} is broken")


def _refuse_hidden_content(structure: Structure) -> None:
    root = structure.reader.root
    if (flag := entry(root, "/NeedsRendering")) and flag.value:
        raise DocumentError(f"the PDF is a dynamic XFA form, which few readers show: {_FLATTEN}")
    if "/Collection" in root:
        raise DocumentError("the PDF is a portfolio of files: send the one to be signed")
    layers = entry(root, "/OCProperties")
    switched = any(
        entry(layer, "/Usage", "/View", "/ViewState") == "/OFF"
        or entry(layer, "/Usage", "/Print", "/PrintState") == "/OFF"
        or any(entry(layer, "/Usage", key) for key in ("/Zoom", "/Language", "/User"))
        for layer in members(layers, "/OCGs")
    )
    if switched or members(layers, "/D", "/OFF") or entry(layers, "/D", "/BaseState") == "/OFF":
        raise DocumentError(f"the PDF has layers that are not always shown: {_FLATTEN}")
    for index, annotation in structure.annotations:
        flags, kind = entry(annotation, "/F", default=0), entry(annotation, "/Subtype")
        only_printed = flags & NO_VIEW and flags & PRINTED
        undrawn = kind in ("/FreeText", "/Stamp", "/Line", "/Polygon", "/PolyLine") and (
            "/AP" not in annotation
        )
        if not flags & HIDDEN and (only_printed or undrawn):
            raise DocumentError(
                f"page {index + 1} has a note or field that the kiosk cannot show: {_FLATTEN}"
            )


def _settled(upload: bytes, structure: Structure) -> bytes:
    """The upload, followed by an update that draws its fields and removes its scripts."""
    repairs = list(forms.repairs(upload, structure))
    active = list(_active_entries(structure))
    root = structure.reader.root
    # Copying pages can leave fields without a form. PDFium shows them only once a seal adds one.
    widgets = [each for _, each in structure.annotations if entry(each, "/Subtype") == "/Widget"]
    formless = widgets if entry(root, "/AcroForm") is None else []
    if not (repairs or active or formless or structure.needs_appearances):
        return upload
    if structure.signed and (repairs or active):
        fault = "scripts or XFA" if active else "a form field that does not show its value"
        raise DocumentError(f"the PDF has {fault}, and mending that would break its signatures")
    writer = structure.writer
    if formless:
        tops = dict.fromkeys([*lineage(widget)][-1].container_ref for widget in formless)
        references = [generic.IndirectObject(top.idnum, top.generation, writer) for top in tops]
        fields = {generic.NameObject("/Fields"): generic.ArrayObject(references)}
        root["/AcroForm"] = writer.add_object(generic.DictionaryObject(fields))
        writer.update_root()
    if not structure.signed:  # A grant of extra rights in Adobe Reader would not survive this.
        active.append((entry(root, "/Perms"), "/UR3"))
    for owner, key in [*active, (entry(root, "/AcroForm"), "/NeedAppearances")]:
        if owner and owner.pop(key, None) is not None:
            writer.update_container(owner)
    for widget, repair in repairs:
        repair()
        writer.update_container(widget)
    writer.write(stream := BytesIO())
    return stream.getvalue()


def _active_entries(structure: Structure) -> Iterator[tuple[Any, str]]:
    """The dictionaries and keys through which a reader could change what a page shows."""
    root = structure.reader.root
    for owner, key in ((entry(root, "/AcroForm"), "/XFA"), (entry(root, "/Names"), "/JavaScript")):
        if entry(owner, key):
            yield owner, key
    fields = [node for _, annotation in structure.annotations for node in lineage(annotation)]
    for owner in (root, *structure.pages, *fields):
        if entry(owner, "/AA"):
            yield owner, "/AA"
        for key in ("/A", "/OpenAction"):
            if isinstance(action := entry(owner, key), dict) and (
                entry(action, "/S") not in _HARMLESS_ACTIONS or "/Next" in action
            ):
                yield owner, key


def _rehearse(structure: Structure) -> None:
    """Seal a copy with a throwaway key, so that no fault first shows after the customer signed."""
    sealer = store_sealer(secrets.token_bytes(32), Ed25519PrivateKey.generate())
    place = placing.choose(structure, point=PagePoint(len(structure.pages) - 1, 0.5, 0.5))
    # A change since an earlier kiosk seal would fail every later check, so those are checked too.
    earlier = b"".join(
        armor("CERTIFICATE", signature.signer_cert.dump())
        for signature in structure.reader.embedded_signatures
        if sealing.STATEMENT_KEY in signature.sig_object
    )
    name, _ = sealing.field_at(structure, place)
    sealed = sealing.sign(structure.writer, name, {}, sealer)
    try:
        checking.check(sealed, sealer.receipt_key_pem + earlier)
    except BrokenSeal as error:
        if earlier:
            raise DocumentError(str(error)) from None
        raise DocumentError(f"the PDF is damaged, and a seal would not hold: {_FLATTEN}") from None
    annotated = {index for index, _ in structure.annotations}
    with opened(sealed) as after:
        for index in range(len(after)):
            # Every page is drawn, so that one which PDFium cannot draw is found now.
            picture = _thumbnail(after, index)
            if index in annotated and picture != _thumbnail(structure.document, index):
                raise DocumentError(f"page {index + 1} would change when sealed: {_FLATTEN}")


def _thumbnail(document: pdfium.PdfDocument, index: int) -> bytes:
    with closing(document[index]) as page:
        return draw(page, 200).tobytes()
