"""The certificate and key that seal, and the receipt key's endorsement of that certificate.

PDF readers do not know Ed25519, so the receipt key cannot seal. It signs the sealing certificate
instead, and so whoever trusts the receipt key can check a seal, whichever certificate made it.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, pkcs12

from kiosk.documents.errors import DocumentError

# A receipt's signed text starts with "{", so neither kind of signature can pass for the other.
_ENDORSED = b"kiosk-seal-certificate-1\n"
_PEM_BLOCK = re.compile(rb"-----BEGIN (PUBLIC KEY|CERTIFICATE)-----[^-]+-----END \1-----")


@dataclass(frozen=True, repr=False)
class Sealer:
    """The key and certificates are DER, and the first certificate is the key's own."""

    key: bytes
    certificates: tuple[bytes, ...]
    endorsement: bytes
    receipt_key_pem: bytes
    timestamp_url: str | None = None
    test: bool = False  # Whatever it seals is marked as a test.

    @property
    def certificate_pem(self) -> bytes:
        return x509.load_der_x509_certificate(self.certificates[0]).public_bytes(Encoding.PEM)


def store_sealer(
    secret: bytes, receipt_key: Ed25519PrivateKey, timestamp_url: str | None = None
) -> Sealer:
    """A self-signed certificate. The same secret always gives the same one, so none is stored."""
    if len(secret) != 32:
        raise ValueError("the secret must be 32 random bytes")
    # Dropping one bit keeps the number below the order of the curve.
    key = ec.derive_private_key(int.from_bytes(secret) // 2 + 1, ec.SECP256R1())
    digest = sha256(key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))
    title = f"Signature kiosk {digest.hexdigest()[:8]}"
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, title)])
    signing_only = x509.KeyUsage(True, True, False, False, False, False, False, False, False)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), int(digest.hexdigest()[:32], 16))
        .not_valid_before(datetime(2020, 1, 1, tzinfo=UTC))
        .not_valid_after(datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC))  # RFC 5280: no expiry.
        .add_extension(signing_only, critical=True)
        .sign(key, hashes.SHA256(), ecdsa_deterministic=True)
    )
    return _sealer(key, [certificate], receipt_key, timestamp_url)


def site_sealer(
    pkcs12_file: bytes,
    password: str | None,
    receipt_key: Ed25519PrivateKey,
    timestamp_url: str | None = None,
) -> Sealer:
    if b"-----BEGIN " in pkcs12_file:
        raise DocumentError("this is PEM, not PKCS#12: convert it with `openssl pkcs12 -export`")
    if "\0" in (password or ""):  # The library would panic.
        raise DocumentError("the password is wrong: it holds a NUL character")
    try:
        key, certificate, chain = pkcs12.load_key_and_certificates(
            pkcs12_file, password.encode() if password else None
        )
    except (ValueError, UnsupportedAlgorithm):
        cause = "the password is wrong" if password else "it needs a password"
        raise DocumentError(f"{cause}, or this is not a whole PKCS#12 file") from None
    if certificate is None or not isinstance(key, rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey):
        raise DocumentError("the PKCS#12 file must hold an RSA or ECDSA key and its certificate")
    if certificate.public_key_algorithm_oid == x509.PublicKeyAlgorithmOID.RSASSA_PSS:
        raise DocumentError("a key for RSA-PSS alone cannot seal: use plain RSA, or ECDSA")
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if not start <= datetime.now(UTC) <= end:
        raise DocumentError(f"the certificate is valid only from {start:%F} to {end:%F}")
    return _sealer(key, [certificate, *chain], receipt_key, timestamp_url)


def _sealer(
    key: rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey,
    chain: list[x509.Certificate],
    receipt_key: Ed25519PrivateKey,
    timestamp_url: str | None,
) -> Sealer:
    if timestamp_url and not timestamp_url.lower().startswith(("http://", "https://")):
        raise DocumentError("the time-stamp server's address must start with http:// or https://")
    certificates = tuple(certificate.public_bytes(Encoding.DER) for certificate in chain)
    plain = serialization.NoEncryption()
    return Sealer(
        key.private_bytes(Encoding.DER, serialization.PrivateFormat.PKCS8, plain),
        certificates,
        receipt_key.sign(_ENDORSED + certificates[0]),
        receipt_key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo),
        timestamp_url or None,
    )


class TrustedKeys:
    """The public keys and certificates of a PEM file. A certificate stands for its own key only."""

    def __init__(self, pem: bytes) -> None:
        try:
            self._keys = [
                x509.load_pem_x509_certificate(block[0]).public_key()
                if block[1] == b"CERTIFICATE"
                else serialization.load_pem_public_key(block[0])
                for block in _PEM_BLOCK.finditer(pem)
            ]
        except (ValueError, UnsupportedAlgorithm):
            self._keys = []
        if not self._keys:
            raise DocumentError("not a public key or certificate: `kiosk receipt key` prints one")

    def vouch_for(self, certificate: bytes, endorsement: bytes) -> bool:
        for key in self._keys:
            if isinstance(key, Ed25519PublicKey):
                try:
                    key.verify(endorsement, _ENDORSED + certificate)
                except InvalidSignature:
                    continue
                return True
            if key == x509.load_der_x509_certificate(certificate).public_key():
                return True
        return False
