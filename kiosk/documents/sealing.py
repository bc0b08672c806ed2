"""Adds a PAdES signature as an incremental update, which leaves every earlier byte as it was."""

import asyncio
import json
from base64 import b64encode
from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha256
from io import BytesIO
from typing import Any

import aiohttp
from asn1crypto import cms, keys, x509
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pyhanko.sign.signers import cms_embedder
from pyhanko.sign.timestamps import HTTPTimeStamper
from pyhanko_certvalidator.registry import SimpleCertificateStore

from kiosk.documents import appearances, lettering, placing
from kiosk.documents.errors import DocumentError, TimeStampError
from kiosk.documents.model import MAX_SEALS, Place
from kiosk.documents.outline import outline
from kiosk.documents.rendering import opened, rect_of
from kiosk.documents.sealers import Sealer
from kiosk.documents.structure import PRINTED, Structure, entry, members
from kiosk.ink.signature import Signature

# The signature dictionary's entry for what the seal states, as JSON.
STATEMENT_KEY = "/KioskSeal"
TIME_STAMP_SECONDS = 5
TEST_MARK = "TEST from a sandbox: not a real signature"
_DIGEST = "sha256"
_SIGNATURE_BYTES, _TIME_STAMP_BYTES = 3000, 16_000
_VERDICTS = {
    "accepted": "Signature matched by the kiosk",
    "staff_accepted": "Not matched by the kiosk; accepted by {}",
}


def warm_up() -> None:
    lettering.load(lettering.REGULAR)


def seal(
    pdf: bytes, place: Place, ink: Signature, signer: str, receipt: bytes, sealer: Sealer
) -> bytes:
    # The receipt's picture shows pressure, so the seal names the receipt and does not hold it.
    parts = json.loads(receipt)
    facts = parts["statement"]
    if facts["outcome"] not in _VERDICTS:
        raise DocumentError(f"only an accepted signature is sealed, not one {facts['outcome']}")
    copied = ("purpose", "request", "outcome", "decided_by", "document_sha256")
    statement = {key: facts.get(key) for key in copied}
    statement |= {"signer": signer, "at": facts["finished_at"]}
    statement["receipt_signature"] = parts["signature"]
    verdict = _VERDICTS[facts["outcome"]].format(facts.get("decided_by"))
    when = datetime.fromisoformat(facts["finished_at"]).astimezone(UTC)
    reason = ". ".join(filter(None, [facts.get("purpose"), verdict, f"Receipt {facts['request']}"]))
    with opened(pdf) as document:
        structure = Structure(pdf, document)
        place = placing.still_free(structure, place)
        name, widget = field_at(structure, place)
        turn = document[place.page].get_rotation()
    with appearances.drawing(structure.writer, widget, turn) as (canvas, size):
        caption = [signer, f"{when:%Y-%m-%d %H:%M} UTC", verdict]
        caption += [TEST_MARK] if sealer.test else []
        appearances.draw_signature(canvas, size, outline(ink), caption)
    widget["/F"] = generic.NumberObject(entry(widget, "/F", default=0) | PRINTED)
    structure.writer.update_container(widget)
    return sign(structure.writer, name, statement, sealer, reason, facts.get("counter"))


def field_at(structure: Structure, place: Place) -> tuple[str, Any]:
    """The name and the widget of the place's signature field, which is made if need be."""
    if len(structure.signed) >= MAX_SEALS:
        raise DocumentError(f"the PDF already has {MAX_SEALS} signatures, which is the limit")
    if place.field is not None:
        return place.field, next(w for p, w in structure.signature_widgets if p == place)
    name, writer = placing.new_field_name(structure), structure.writer
    page = structure.pages[place.page]
    notes = entry(page, "/Annots")
    if notes is not None and sum(entry(each, "/Annots") is notes for each in structure.pages) > 1:
        # The signature would appear on every page that shares this list.
        page["/Annots"] = generic.ArrayObject(notes)
        writer.update_container(page)
    _, field = fields.prepare_sig_field(
        name,
        writer.root,
        writer,
        box=rect_of(structure.document[place.page], place),
        include_on_page=writer.find_page_for_modification(place.page)[0],
    )
    return name, field.get_object()


def sign(
    writer: IncrementalPdfFileWriter,
    field_name: str,
    statement: Mapping[str, str | None],
    sealer: Sealer,
    reason: str | None = None,
    location: str | None = None,
) -> bytes:
    """Sign the named field, or a new invisible one, and give the whole file."""
    at = statement.get("at")
    room = sum(map(len, sealer.certificates)) + _SIGNATURE_BYTES
    dictionary = signers.SignatureObject(
        timestamp=datetime.fromisoformat(at) if at else None,
        subfilter=fields.SigSeedSubFilter.PADES,
        name=statement.get("signer"),
        location=location,
        reason=f"{TEST_MARK}. {reason}" if sealer.test else reason,
        bytes_reserved=2 * (room + _TIME_STAMP_BYTES * bool(sealer.timestamp_url)),
    )
    endorsed = {**statement, "endorsement": b64encode(sealer.endorsement).decode()}
    mark = {"test": True} if sealer.test else {}
    dictionary[STATEMENT_KEY] = generic.TextStringObject(json.dumps({**endorsed, **mark}))
    steps = cms_embedder.PdfCMSEmbedder().write_cms(field_name, writer)
    field = next(steps).get_object()
    reference = steps.send(cms_embedder.SigObjSetup(dictionary, mdp_setup=_lock(field)))
    for widget in members(field, "/Kids"):  # Poppler looks for the value on the widget alone.
        widget["/V"] = reference
        writer.update_container(widget)
    digest, output = steps.send(cms_embedder.SigIOSetup(_DIGEST, output=BytesIO()))
    digest.fill_with_cms(output, asyncio.run(_signed(digest.document_digest, sealer)))
    return bytes(output.getvalue())


def _lock(field: Any) -> cms_embedder.SigMDPSetup | None:
    """A form's author can ask that signing a field locks other fields, or the whole PDF."""
    if (lock := entry(field, "/Lock")) is None:
        return None
    return cms_embedder.SigMDPSetup(
        _DIGEST,
        field_lock=fields.FieldMDPSpec.from_pdf_object(lock),
        docmdp_perms=fields.MDPPerm(lock["/P"]) if "/P" in lock else None,
    )


async def _signed(digest: bytes, sealer: Sealer) -> cms.ContentInfo:
    chain = [x509.Certificate.load(certificate) for certificate in sealer.certificates]
    key = keys.PrivateKeyInfo.load(sealer.key)
    signer = signers.SimpleSigner(chain[0], key, SimpleCertificateStore.from_certs(chain))
    if sealer.timestamp_url is None:
        return await signer.async_sign(digest, _DIGEST, use_pades=True)
    try:
        async with asyncio.timeout(TIME_STAMP_SECONDS), aiohttp.ClientSession() as session:
            server = HTTPTimeStamper(
                sealer.timestamp_url, session=session, timeout=TIME_STAMP_SECONDS + 1
            )
            signed = await signer.async_sign(digest, _DIGEST, use_pades=True, timestamper=server)
        if not has_time_stamp(signed["content"]["signer_infos"][0]):
            raise ValueError("it stamped something else")
    except TimeoutError:
        raise TimeStampError(
            f"the time-stamp server did not answer in {TIME_STAMP_SECONDS} seconds"
        ) from None
    except (OSError, ValueError, TypeError, KeyError, aiohttp.ClientError) as error:
        raise TimeStampError(f"the time-stamp server failed: {error}") from None
    return signed


def has_time_stamp(signer_info: cms.SignerInfo) -> bool:
    """Whether a time stamp names this signature. Who issued it is for a PDF reader to judge."""
    for attribute in signer_info["unsigned_attrs"] or ():
        if attribute["type"].native == "signature_time_stamp_token":
            token = attribute["values"][0]["content"]["encap_content_info"]["content"].parsed
            stamped: bytes = token["message_imprint"]["hashed_message"].native
            return stamped == sha256(signer_info["signature"].native).digest()
    return False
