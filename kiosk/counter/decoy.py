"""A made-up person, matched in place of an unknown one so that both take as long."""

from functools import cache

from kiosk.counter.encoding import encode_ink
from kiosk.counter.records import FILE, Reference
from kiosk.matching.replay import fingerprint
from kiosk.synthetic import Signer


@cache
def decoy(count: int) -> tuple[list[Reference], list[bytes], list[bytes]]:
    """References, their stored ink, and their fingerprints."""
    inks = [Signer(seed=0).genuine(n) for n in range(count)]
    return (
        [Reference(n, "pen", FILE, at=0) for n in range(count)],
        [encode_ink(ink) for ink in inks],
        [fingerprint(ink) for ink in inks],
    )
