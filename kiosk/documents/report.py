"""The evidence report's words, for a reader who knows neither this program nor biometrics."""

import json
from base64 import b64decode
from datetime import UTC, datetime
from hashlib import sha256
from io import BytesIO

from pyhanko.pdf_utils import embed
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter

from kiosk.documents import lettering, sealing
from kiosk.documents.evidence import Evidence
from kiosk.documents.sealers import Sealer
from kiosk.documents.typesetting import Typesetter

_OUTCOMES = {
    "accepted": "The kiosk matched the signature with this person's references, and accepted it.",
    "staff_accepted": "The kiosk did not match the signature. A member of staff accepted it.",
    "staff_declined": "The kiosk did not match the signature. A member of staff declined it.",
    "see_staff": "The kiosk did not match the signature, and no member of staff has decided.",
    "refused": "The kiosk did not match the signature, and refused it.",
    "cancelled": "The request was cancelled. No signature was accepted.",
    "expired": "The request ran out of time. No signature was accepted.",
    "counter_dead": "The kiosk stopped answering. No signature was accepted.",
}


def write(evidence: Evidence, sealer: Sealer) -> bytes:
    title, footer = "Evidence of a signature", f"Evidence for visit {evidence.visit}"
    if sealer.test:
        title, footer = f"TEST: {title}", f"{sealing.TEST_MARK}. {footer}"
    pages = Typesetter(title, footer)
    for section in (_summary, _pictures, _tries, _consent, _matcher):
        section(pages, evidence)
    _how_to_check(pages, evidence, sealer)
    writer = IncrementalPdfFileWriter(BytesIO(pages.finish()), strict=False)
    for name, content in _attachments(evidence, sealer).items():
        file = embed.EmbeddedFileObject.from_file_data(writer, content)
        embed.embed_file(writer, embed.FileSpec(name, name, file))
    statement = {
        "signer": evidence.made_by,
        "at": f"{datetime.fromtimestamp(evidence.made_at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "purpose": "Evidence report",
        "request": evidence.visit,
        "receipt_signature": json.loads(evidence.receipt or "{}").get("signature"),
    }
    return sealing.sign(writer, "Evidence", statement, sealer, "Evidence report")


def _summary(pages: Typesetter, evidence: Evidence) -> None:
    pages.paragraph(
        f"{evidence.made_by} made this report on {_time(evidence.made_at)}, from the records of "
        "the signature kiosk. Times come from the site's own clocks. It holds biometric data "
        "that would help a forger, so keep it confidential."
    )
    pages.heading("1. What was signed, when and where")
    pages.facts(
        {
            "Name on record": evidence.person_name,
            "ID": evidence.person_id,
            "Purpose shown": evidence.purpose,
            "Document": evidence.document_name,
            "Document's SHA-256": evidence.document_sha256,
            "Counter": evidence.counter,
            "Asked by": evidence.asked_by,
            "Started": _time(evidence.asked_at),
            "Finished": _time(evidence.finished_at),
            "Visit": evidence.visit,
        }
    )
    if not lettering.embedded(evidence.person_name):
        pages.paragraph(
            "Letters that a PDF reader may lack are also given in brackets, by their numbers in "
            "the Unicode standard."
        )
    pages.heading("2. Who decided, and why")
    pages.paragraph(_OUTCOMES.get(evidence.outcome, evidence.outcome))
    if evidence.outcome in ("accepted", "refused"):
        why = "The score of each try, against the threshold: see section 4."
        pages.facts({"Decided by": "The kiosk", "Why": "\n".join(evidence.reasons) or why})
    elif evidence.decided_by or evidence.reasons:
        pages.facts({"Decided by": evidence.decided_by, "Why": "\n".join(evidence.reasons)})


def _pictures(pages: Typesetter, evidence: Evidence) -> None:
    pages.heading("3. The signature beside its references", keep=150)
    pages.paragraph("References are the signatures on file that this one was compared with.")
    if evidence.signature is None:
        pages.paragraph("No signature was given, or it is no longer kept.")
    if not evidence.references:
        pages.paragraph("No references were used, or they are no longer kept.")
    pages.pictures([*filter(None, [evidence.signature]), *evidence.references], 3, 90)
    pages.pictures(evidence.charts, 1, 360)
    if not evidence.charts:
        pages.paragraph("No record of speed and pressure is available.")


def _tries(pages: Typesetter, evidence: Evidence) -> None:
    pages.heading("4. Every try", keep=110)
    if not evidence.tries:
        pages.paragraph("No try is on record.")
        return
    pages.paragraph(
        "A higher score means more like the references. To match, the score must reach the "
        "threshold. A score is not the probability that this person signed."
    )
    head = {"Time": 0.17, "Device": 0.17, "Score": 0.1, "Threshold": 0.13, "Result": 0.43}
    rows = [
        [
            _time(each.at) or "",
            each.device,
            *("none" if n is None else f"{n:.2f}" for n in (each.score, each.threshold)),
            "\n".join([each.outcome, *each.reasons]),
        ]
        for each in evidence.tries
    ]
    pages.table(head, rows)


def _consent(pages: Typesetter, evidence: Evidence) -> None:
    pages.heading("5. Consent")
    pages.facts(
        {
            "Given": _time(evidence.consent_at),
            "Confirmed by": evidence.consent_by,
            "Wording": evidence.consent_text,
            "Records kept until": _time(evidence.kept_until),
            **({"Legal hold": "Nothing is deleted until the hold ends."} if evidence.held else {}),
        }
    )


def _matcher(pages: Typesetter, evidence: Evidence) -> None:
    pages.heading("6. The matcher, and how often it is wrong", keep=170)
    pages.facts({"Version": evidence.matcher_version, "Strictness": evidence.strictness})
    if not evidence.error_rates:
        pages.paragraph(
            "No error rates were measured for this matcher, its settings and this kind of device."
        )
        return
    pages.paragraph(
        "The matcher is the program that compares signatures. These rates were measured on other "
        "people's signatures, one try at a time. They can differ with the pad and the person, "
        "and several tries give a forger several chances. A match is evidence, not proof."
    )
    head = {
        "Measured on": 0.48,
        "Genuine signatures refused (FRR)": 0.26,
        "Skilled forgeries accepted (FAR)": 0.26,
    }
    rows = [[r.measured_on, f"{r.frr:.1f}%", f"{r.far:.1f}%"] for r in evidence.error_rates]
    pages.table(head, rows)


def _how_to_check(pages: Typesetter, evidence: Evidence, sealer: Sealer) -> None:
    pages.heading("7. How to check this without the kiosk's program", keep=140)
    pages.paragraph(
        "Anybody can make a key. So first ask the organisation, by a route that you trust, "
        "whether these two are its own. The copies attached to this report cannot prove that."
    )
    certificate = sha256(sealer.certificates[0]).hexdigest()
    key = _receipt_keys(evidence, sealer).decode().splitlines()[1]
    pages.facts({"Certificate's SHA-256": certificate, "Receipt key": key})
    pages.paragraph(
        "This report. It carries a digital seal (a PAdES signature). A PDF reader's signature "
        "panel should say that nothing has changed since, and show the certificate above. With "
        "the free tools poppler and OpenSSL, this checks the seal and saves the attached files:"
    )
    pages.command("pdfsig -nocert report.pdf")
    pages.command("pdfdetach -saveall report.pdf")
    pages.paragraph(
        "Look for “Signature is Valid” and “Total document signed”. Then print the certificate "
        "that made the seal, which must be the one in the attached certificate.pem:"
    )
    pages.command("pdfsig -dump report.pdf")
    pages.command("openssl cms -cmsout -inform DER -in report.pdf.sig0 -noout -certsout used.pem")
    pages.command("openssl x509 -in used.pem -noout -fingerprint -sha256")
    if evidence.receipt is None:
        pages.paragraph("This visit has no receipt.")
        return
    pages.paragraph(
        "The receipt. statement.json gives the person, times, purpose, document and outcome, and "
        "statement.sig is its Ed25519 signature. Both come from the attached receipt.json. This "
        "must print “Signature Verified Successfully”:"
    )
    pages.command(
        "openssl pkeyutl -verify -pubin -inkey receipts.pem -rawin -in statement.json "
        "-sigfile statement.sig"
    )
    if evidence.document_sha256:
        pages.paragraph(
            "The document. The SHA-256 in section 1 is a digest of the file as it was sent for "
            "signing, and changes if one byte of it does:"
        )
        pages.command("openssl dgst -sha256 document.pdf")
        pages.paragraph(
            "If the signature was sealed into a PDF, that PDF starts with the same bytes. Check "
            f"it as you did this report: its seal gives the reason “Receipt {evidence.visit}”."
        )


def _receipt_keys(evidence: Evidence, sealer: Sealer) -> bytes:
    """The receipt's own key comes first, because OpenSSL reads no other."""
    return b"".join(dict.fromkeys(filter(None, [evidence.receipt_key, sealer.receipt_key_pem])))


def _attachments(evidence: Evidence, sealer: Sealer) -> dict[str, bytes]:
    keys = _receipt_keys(evidence, sealer)
    files = {"certificate.pem": sealer.certificate_pem, "receipts.pem": keys}
    if evidence.receipt is not None:
        receipt = json.loads(evidence.receipt)
        signed = json.dumps(receipt["statement"], sort_keys=True, separators=(",", ":"))
        files["receipt.json"] = evidence.receipt
        files["statement.json"] = signed.encode()
        files["statement.sig"] = b64decode(receipt["signature"])
    return dict(sorted(files.items()))


def _time(seconds: float | None) -> str | None:
    return None if seconds is None else f"{datetime.fromtimestamp(seconds, UTC):%F %T} UTC"
