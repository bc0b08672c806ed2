import shutil
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from unittest.mock import patch

import pytest
from asn1crypto import keys, tsp
from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.signers import PdfTimeStamper
from pyhanko.sign.timestamps import DummyTimeStamper

from kiosk import documents
from kiosk.documents import BrokenSeal, DocumentError, TimeStampError, worker
from tests.documents import samples
from tests.documents.samples import (
    PUBLIC_KEY,
    RECEIPT_KEY,
    SEALER,
    STRANGER,
    form,
    letter,
    names_receipt,
    poppler,
    receipt,
    signed,
    signed_elsewhere,
    with_entries,
)
from tests.pace import HANG_SECONDS

SITE_KEY = rsa.generate_private_key(65537, 2048)
CLEAR = (320, 400, 520, 450)


def site_file(days=30):
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Example branch")])
    now = datetime.now(UTC)
    validity = now - timedelta(9), now + timedelta(days)
    builder = x509.CertificateBuilder(name, name, SITE_KEY.public_key(), 7, *validity)
    certificate = builder.sign(SITE_KEY, hashes.SHA256())
    return pkcs12.serialize_key_and_certificates(
        b"site", SITE_KEY, certificate, None, BestAvailableEncryption(b"secret")
    )


@pytest.fixture(scope="module")
def sealed():
    return signed(samples.with_fields(form(), "holder 1", "holder 2"))


def test_several_people_sign_in_turn_after_another_program(tmp_path):
    start = signed_elsewhere(letter(3))
    once = signed(documents.prepare(start).pdf, "山田 محمد (Zoë)")
    staff = {"outcome": "staff_accepted", "decided_by": "Teller 1", "request": "r-18"}
    twice = signed(once, **staff)
    assert twice.startswith(once)
    assert once.startswith(start)
    notary, first, second = documents.check(twice, PUBLIC_KEY)
    assert (notary.trusted, notary.signer) == (False, None)
    assert (first.signer, first.outcome) == ("山田 محمد (Zoë)", "accepted")
    assert (first.at, first.purpose) == ("2026-03-04T10:15:00Z", "Open a joint account")
    assert second.decided_by == "Teller 1"
    assert names_receipt(first, receipt())
    assert not names_receipt(first, receipt(**staff))
    stated = PdfFileReader(BytesIO(twice), strict=False).embedded_signatures
    assert stated[1].sig_object["/Name"] == first.signer
    assert "accepted by Teller 1" in stated[2].sig_object["/Reason"]
    said = poppler("pdfsig", twice, tmp_path)
    assert said.count("Signature is Valid") == 3
    assert said.count("ETSI.CAdES.detached") == 2
    assert "U+5C71 U+7530" in poppler("pdftotext", twice, tmp_path, "-")


@pytest.mark.parametrize("outcome", ["see_staff", "staff_declined", "cancelled", "expired"])
def test_only_an_accepted_signature_is_sealed(outcome):
    with pytest.raises(DocumentError, match="only an accepted"):
        signed(letter(), outcome=outcome)


def test_a_field_with_a_separate_widget_is_signed_for_every_reader(tmp_path):
    pdf = samples.with_fields(letter(), "a", "b", combine_annotation=False)
    pdf = signed(signed_elsewhere(signed(pdf)))
    assert [seal.field for seal in documents.check(pdf, PUBLIC_KEY)] == ["a", "Notary", "b"]
    assert poppler("pdfsig", pdf, tmp_path).count("Signature is Valid") == 3


def test_the_store_always_has_the_same_certificate(sealed):
    assert documents.store_sealer(b"s" * 32, RECEIPT_KEY) == SEALER
    assert documents.check(sealed, SEALER.certificate_pem)[0].trusted


@pytest.mark.parametrize("trusted", [PUBLIC_KEY, SEALER.certificate_pem], ids=["key", "cert"])
def test_the_certificate_inside_is_not_trusted(trusted):
    for forger in (STRANGER, replace(STRANGER, endorsement=SEALER.endorsement)):
        with pytest.raises(BrokenSeal, match="not sealed with this key"):
            documents.check(signed(letter(), sealer=forger), trusted)


def test_no_seal_fails_and_no_key_is_an_error(sealed):
    with pytest.raises(BrokenSeal, match="no seal"):
        documents.check(letter(), PUBLIC_KEY)
    with pytest.raises(DocumentError, match="not a public key") as raised:
        documents.check(sealed, b"rubbish")
    assert not isinstance(raised.value, BrokenSeal)


def blanked(pdf):
    def change(writer):
        page = writer.find_page_for_modification(0)[0].get_object()
        page["/Contents"] = writer.add_object(generic.StreamObject(stream_data=b""))
        writer.update_container(page)

    return samples.edited(pdf, change)


def annotated(pdf):
    note = samples.value({"/Subtype": "/Square", "/Rect": [0, 0, 99, 99]})
    return samples.edited(
        pdf, lambda w: w.register_annotation(w.find_page_for_modification(0)[0], w.add_object(note))
    )


CHANGES = {
    "a byte": lambda pdf: pdf.replace(b"(100)", b"(900)"),
    "the signer": lambda pdf: pdf.replace(b"Customer 1001", b"Customer 1002"),
    "a field": lambda pdf: with_entries(pdf, "amount", V="900"),
    "the page": blanked,
    "the crop": lambda pdf: with_entries(pdf, "page", CropBox=[0, 0, 595, 700]),
    "a note": annotated,
    "the ink": lambda pdf: with_entries(pdf, "holder 1", AP=None),
    "hidden ink": lambda pdf: with_entries(pdf, "holder 1", F=2),
    "an unsigned field": lambda pdf: samples.with_fields(pdf, "x", "y", "patch"),
    "a script": lambda pdf: with_entries(pdf, "root", OpenAction={"/S": "/JavaScript"}),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("then", [bytes, signed, signed_elsewhere])
def test_any_change_fails_even_under_a_later_seal(sealed, change, then):
    changed = then(CHANGES[change](sealed))
    assert changed != sealed
    with pytest.raises(BrokenSeal):
        documents.check(changed, PUBLIC_KEY)


def test_added_or_missing_bytes_fail(sealed):
    for changed in (sealed + b"% more\n", sealed[:-200], sealed.replace(b"0000>", b"0010>")):
        with pytest.raises(BrokenSeal):
            documents.check(changed, PUBLIC_KEY)


@pytest.mark.parametrize("where", [{}, {"box": CLEAR}, {"field": "holder 2"}], ids=str)
def test_another_program_may_add_its_seal(sealed, where):
    seals = documents.check(signed(signed_elsewhere(sealed, **where)), PUBLIC_KEY)
    assert [seal.trusted for seal in seals] == [True, False, True]


def test_a_later_seal_may_not_cover_the_print(sealed):
    with pytest.raises(BrokenSeal, match="covers part of page 1"):
        documents.check(signed_elsewhere(sealed, box=(62, 734, 120, 752)), PUBLIC_KEY)


def test_a_site_certificate_is_checked_with_the_receipt_key(tmp_path):
    sealer = documents.site_sealer(site_file(), "secret", RECEIPT_KEY)
    pdf = signed(letter(), sealer=sealer)
    assert documents.check(pdf, PUBLIC_KEY) == documents.check(pdf, sealer.certificate_pem)
    said = poppler("pdfsig", pdf, tmp_path)
    assert "Example branch" in said
    assert "Signature is Valid" in said


def test_a_bad_site_certificate_is_refused():
    with pytest.raises(DocumentError, match="password"):
        documents.site_sealer(site_file(), "wrong", RECEIPT_KEY)
    with pytest.raises(DocumentError, match="valid only from"):
        documents.site_sealer(site_file(days=-1), "secret", RECEIPT_KEY)


@pytest.mark.parametrize(
    ("content", "password", "cause"),
    [
        (SEALER.certificate_pem, "secret", "this is PEM.*openssl pkcs12 -export"),
        (site_file(), None, "it needs a password"),
        (site_file(), "sec\0ret", "password is wrong"),
    ],
    ids=["pem", "no password", "nul"],
)
def test_a_mistake_with_the_site_certificate_is_named(content, password, cause):
    with pytest.raises(DocumentError, match=cause):
        documents.site_sealer(content, password, RECEIPT_KEY)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs OpenSSL")
def test_a_certificate_that_cannot_seal_is_refused_before_anybody_signs(tmp_path):
    for command in (
        "req -x509 -newkey rsa-pss -nodes -subj /CN=Branch -keyout key.pem -out site.pem",
        "pkcs12 -export -inkey key.pem -in site.pem -passout pass:secret -out site.p12",
    ):
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    with pytest.raises(DocumentError, match="RSA-PSS"):
        documents.site_sealer((tmp_path / "site.p12").read_bytes(), "secret", RECEIPT_KEY)


def time_stamper():
    site = documents.site_sealer(site_file(), "secret", RECEIPT_KEY)
    certificate, key = Certificate.load(site.certificates[0]), keys.PrivateKeyInfo.load(site.key)
    return DummyTimeStamper(certificate, key)


def test_an_archive_may_time_stamp_the_whole_file(sealed):
    writer = IncrementalPdfFileWriter(BytesIO(sealed), strict=False)
    stamped = PdfTimeStamper(time_stamper()).timestamp_pdf(writer, "sha256").getvalue()
    assert [seal.trusted for seal in documents.check(stamped, PUBLIC_KEY)] == [True, False]


@contextmanager
def time_stamp_server(behaviour):
    stamper = time_stamper()
    finished = threading.Event()
    seconds = 0.1 if behaviour == "silent" else HANG_SECONDS

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
            if behaviour == "silent":
                finished.wait()
                return
            if behaviour == "another digest":
                request["message_imprint"]["hashed_message"] = bytes(32)
            answer = stamper.request_tsa_response(request).dump()
            self.send_response(500 if behaviour == "error" else 200)
            self.send_header("Content-Type", "application/timestamp-reply")
            self.end_headers()
            self.wfile.write(b"rubbish" if behaviour == "rubbish" else answer)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            limited = partial(worker.run, "tests.documents.stamp_limit:within", seconds)
            with patch.object(worker, "run", limited):
                yield replace(SEALER, timestamp_url=f"http://127.0.0.1:{server.server_port}/")
        finally:
            finished.set()
            server.shutdown()


def test_a_time_stamp_is_sealed_in(sealed, tmp_path):
    with time_stamp_server("sound") as sealer:
        pdf = signed(sealed, sealer=sealer)
    assert [seal.time_stamped for seal in documents.check(pdf, PUBLIC_KEY)] == [False, True]
    assert poppler("pdfsig", pdf, tmp_path).count("Signature is Valid") == 2


@pytest.mark.parametrize("behaviour", ["error", "rubbish", "another digest", "silent"])
def test_a_failing_time_stamp_server_is_named(behaviour):
    cause = "did not answer" if behaviour == "silent" else "failed"
    with time_stamp_server(behaviour) as sealer, pytest.raises(TimeStampError, match=cause):
        signed(letter(), sealer=sealer)
