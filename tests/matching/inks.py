"""Synthetic ink for the matchers' tests."""

import numpy as np

from kiosk import Signature, Template
from kiosk.synthetic import Signer

OWNER, STRANGER = Signer(3), Signer(4)


def references(count=5, signer=OWNER):
    return [signer.genuine(n) for n in range(count)]


def template(**options):
    return Template(references(), **options)


def changed(ink, **channels):
    return Signature(**ink.channels | channels)


def drawn(x, y, seconds=1.0):
    return Signature(t=np.linspace(0, seconds, len(x)), x=x, y=y, down=np.ones(len(x)))
