"""A real server on loopback, and the people on either side of it."""

import re
import ssl
import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from io import BytesIO
from ipaddress import ip_address

import httpx
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from reportlab.pdfgen.canvas import Canvas

from drivers.events import DeviceInfo, DeviceKind
from kiosk.counter.storage.records import Readiness, Role
from kiosk.formats.writing import encode
from kiosk.synthetic import Signer
from kiosk.teller.server import Server
from tests.counter.rig import genuine, scan
from tests.pace import HANG_SECONDS, ROOT, wait_until

ID, NAME, PURPOSE = "CUST-1001", "Demo signer", "Withdraw 500.00 from account …1234"
STAFF = {
    "Teller 1": Role.TELLER,
    "Teller 2": Role.TELLER,
    "Admin 1": Role.ADMIN,
    "Fraud system": Role.MONITOR,
}
PAD = DeviceInfo("Test pad", DeviceKind.TABLET, 160, 100, has_pressure=True)


def signed(n, seed=1):
    return genuine(n, seed)


@cache
def forged(n):
    return Signer(1).forgery(n)


def by_another(n):
    return signed(n, seed=2)


def upload(ink, field="file", suffix="csv"):
    return field, (f"signature.{suffix}", encode(ink, suffix))


def pdf(lines=3, pages=2):
    """With 50 lines, a page has no clear space."""
    canvas = Canvas(content := BytesIO(), invariant=True)
    for _ in range(pages):
        for line in range(lines):
            canvas.drawString(10, 825 - 16.5 * line, "The terms of this agreement. " * 4)
        canvas.showPage()
    canvas.save()
    return content.getvalue()


@contextmanager
def serving(counter, tls=None):
    server = Server(counter, "127.0.0.1", 0, tls)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server.url
    finally:
        server.stop()
        thread.join()


@contextmanager
def serve_command(shared_clock):
    """`kiosk serve` as a process. Gives its address, and a list that ends up with its log."""
    command, log = shared_clock.command("serve", "--port", "0"), []
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=ROOT, encoding="utf-8", **pipes) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0], log
        finally:
            server.terminate()
            log += server.stdout.readlines()


def self_signed(folder):
    """A PEM file with a certificate for 127.0.0.1 and its key."""
    key, now, pem = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), folder / "a.pem"
    name, day = x509.Name.from_rfc4514_string("CN=test"), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    encoding, layout = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(encoding, layout, serialization.NoEncryption())
    pem.write_bytes(certificate.public_bytes(encoding) + private)
    return pem


def client(url, token=None, certificate=None):
    trusted = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if certificate:
        trusted.load_verify_locations(certificate)
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(
        base_url=f"{url}/api",
        headers=headers,
        timeout=HANG_SECONDS,
        trust_env=False,
        verify=trusted,
    )


class Branch:
    def __init__(self, counter, url, clock=None):
        self.counter, self.url, self.clock = counter, url, clock
        self.tokens = {
            name: counter.tokens.create(name, role, by="test") for name, role in STAFF.items()
        }
        self.teller, self.admin = (
            client(url, self.tokens[name]) for name in ("Teller 1", "Admin 1")
        )
        self.stranger = client(url)
        self.enrol(ID, NAME)
        counter.presence.beat(Readiness.READY)

    def enrol(self, person_id, name, seed=1):
        files = {str(n): signed(n, seed) for n in range(5)}
        self.counter.enrolments.from_files(person_id, files, by="test", name=name)

    def enrol_card(self, person_id, name, seed):
        self.counter.enrolments.from_files(person_id, {"card": scan(0, seed)}, by="test", name=name)

    def next_day(self):
        self.clock.now += 25 * 3600
        self.counter.presence.beat(Readiness.READY)

    def waiting(self):
        return wait_until(self.counter.requests.waiting, "a request")

    def sign_in(self, page, name="Teller 1"):
        sign_in(page, self.url, name, self.tokens[name])

    def ask(self, key=None, wait=0, **fields):
        body = {"counter": "counter", "person": ID, "purpose": PURPOSE, **fields}
        headers = {"Idempotency-Key": key} if key else {}
        return self.teller.post("/requests", json=body, headers=headers, params={"wait": wait})

    def answer(self, *signatures):
        """The customer signs for the request that the counter shows."""
        visit = self.counter.visits.answer(self.waiting())
        if question := visit.consent_question():
            visit.agree(question, "I agree.")
        self._sign(visit, signatures)

    def walk_up(self, *signatures, person_id=ID):
        self._sign(self.counter.visits.walk_up(person_id), signatures)

    def _sign(self, visit, signatures):
        for signature in signatures:
            visit.sign(signature, PAD)


def button(page, name):
    return page.get_by_role("region", name="Result").get_by_role("button", name=name, exact=True)


def accept(page, check="photo ID"):
    button(page, "Accept").click()
    page.get_by_label(check).check()
    page.keyboard.press("Enter")


def open_visit(page, text):
    page.get_by_role("region", name="Recent visits").get_by_role("button", name=text).first.click()


def headline(page):
    return page.get_by_role("region", name="Result").get_by_role("heading")


def sign_in(page, url, name, token):
    page.goto(url)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    page.get_by_role("option", name="counter").wait_for(state="attached")
