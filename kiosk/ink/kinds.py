"""The two kinds of ink. They are never compared with each other."""

from typing import Literal

from kiosk.ink.scan import Scan
from kiosk.ink.signature import Signature

Ink = Signature | Scan
Kind = Literal["pen", "paper"]
