"""Signature verification. Names load on first use, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kiosk.formats.reading import read
    from kiosk.ink.errors import InkError
    from kiosk.ink.scan import Scan
    from kiosk.ink.signature import Signature
    from kiosk.matching.gallery import Gallery
    from kiosk.matching.template import Template
    from kiosk.matching.verdict import Verdict

__all__ = ["Gallery", "InkError", "Scan", "Signature", "Template", "Verdict", "read"]

_HOMES = {
    "Gallery": "kiosk.matching.gallery",
    "InkError": "kiosk.ink.errors",
    "Scan": "kiosk.ink.scan",
    "Signature": "kiosk.ink.signature",
    "Template": "kiosk.matching.template",
    "Verdict": "kiosk.matching.verdict",
    "read": "kiosk.formats.reading",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kiosk' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value
