"""The screen's language: the site's own, or one that the customer chose."""

import gettext
import io
import re
from functools import cache
from pathlib import Path

from kiosk.screens.translation_files import DOMAIN, SHIPPED, site_texts

_site_language = _language = "en"
_site_folder: Path | None = None
_catalogue = gettext.NullTranslations()


def use_language(language: str, folder: Path) -> None:
    """Set the site's language. Its own texts are in `folder`/<language>/LC_MESSAGES/kiosk.mo."""
    global _site_language, _site_folder
    _site_folder = folder
    require_language(language, "screen.language")
    _site_language = language
    choose_language(None)


def require_language(language: str, setting: str) -> None:
    own = site_texts(_site_folder, language)
    if not (own or _shipped_file(language).exists() or _base(language) == "en"):
        missing = Path(_site_folder or "locale", language, "LC_MESSAGES", f"{DOMAIN}.mo")
        raise ValueError(f"{setting}: no translation into {language!r} at {missing}")


def choose_language(language: str | None) -> None:
    """Switch to a customer's language, or with None back to the site's."""
    global _language, _catalogue
    _language = language or _site_language
    _catalogue = _load(_site_folder, _language)


def current_language() -> str:
    return _language


def language_name(language: str) -> str:
    """What a language calls itself, which is how its catalogue translates "English"."""
    name = _load(_site_folder, language).gettext("English")
    return name if name != "English" or _base(language) == "en" else language


def _base(language: str) -> str:
    return re.split(r"[-_.@]", language.lower())[0]


def _shipped_file(language: str) -> Path:
    return SHIPPED / f"{_base(language)}.po"


@cache
def _load(folder: Path | None, language: str) -> gettext.NullTranslations:
    """The site's texts, then the shipped ones for what those lack, then English."""
    catalogue = gettext.NullTranslations()
    if own := site_texts(folder, language):
        catalogue.add_fallback(own)
    if (shipped_file := _shipped_file(language)).exists():
        from babel.messages import mofile, pofile  # An English kiosk starts sooner without them.

        compiled = io.BytesIO()
        mofile.write_mo(compiled, pofile.read_po(io.BytesIO(shipped_file.read_bytes())))
        catalogue.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled.getvalue())))
    return catalogue


def _(text: str) -> str:
    return _catalogue.gettext(text) if text else ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count).format(count=count)


def N_(text: str) -> str:
    """Mark a constant for the catalogue. It is translated when it is shown."""
    return text
