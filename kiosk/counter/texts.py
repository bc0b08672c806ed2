"""What people type: checked once, and compared the way that they would expect."""

import re
import unicodedata

from kiosk.counter.errors import BadText

MAX_ID = 64
MAX_NAME = 200
MAX_PURPOSE = 300
MIN_PIN, MAX_PIN = 6, 32

# Overrides can show a purpose with its digits in another order than the one that is signed.
_REORDERING = "\u202d\u202e"


def checked(text: str, what: str, limit: int, *, optional: bool = False) -> str:
    """One line in any script, kept whole but for the spaces around it."""
    text = text.strip()
    if not text and not optional:
        raise BadText(f"the {what} is empty")
    if len(text) > limit:
        raise BadText(f"the {what} is longer than {limit} characters")
    if any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") or c in _REORDERING for c in text):
        raise BadText(f"the {what} holds a control character")
    return text


def checked_id(person_id: str) -> str:
    return checked(person_id, "ID", MAX_ID)


def checked_pin(pin: str) -> str:
    if not re.fullmatch(rf"[0-9]{{{MIN_PIN},{MAX_PIN}}}", pin):
        raise BadText(f"a PIN is {MIN_PIN} to {MAX_PIN} digits")
    return pin


def folded(text: str) -> str:
    """Caps lock or a full-width keyboard must not make another person."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def words(text: str) -> list[str]:
    """For searching: without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return re.findall(r"\w+", "".join(c for c in letters if unicodedata.category(c)[0] != "M"))
