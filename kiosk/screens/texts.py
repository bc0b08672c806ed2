"""The screen's language. Every text is in locale/kiosk.pot."""

import gettext
import re
from pathlib import Path

DOMAIN = "kiosk"

_catalogue = gettext.NullTranslations()


def use_language(language: str, folder: Path) -> None:
    """Take the texts from `folder`/<language>/LC_MESSAGES/kiosk.mo. English needs no file."""
    global _catalogue
    english = re.match(r"en\b|en_", language, re.IGNORECASE)
    if gettext.find(DOMAIN, folder, [language]) is None and not english:
        missing = folder / language / "LC_MESSAGES" / f"{DOMAIN}.mo"
        raise ValueError(f"screen.language: no translation into {language!r} at {missing}")
    _catalogue = gettext.translation(DOMAIN, folder, [language], fallback=True)


def _(text: str) -> str:
    return _catalogue.gettext(text) if text else ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count).format(count=count)


def N_(text: str) -> str:
    """Mark a constant for the catalogue. It is translated when it is shown."""
    return text
