"""The screen's language: the site's own, or one that the customer chose."""

import gettext
import io
import re
import struct
from functools import cache
from pathlib import Path
from string import Formatter

DOMAIN = "kiosk"
SHIPPED = Path(__file__).with_name("locale")

# Plural rules look at a count's last two digits, and at whether it is past a hundred.
_COUNTS = range(200)
# Some languages have a form of its own for each count up to this, which can then be a word.
_LARGEST_WORD = 2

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
    """Read the site's file now, so that no fault in it waits for a customer."""
    own = _site_texts(_site_folder, language)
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
    if own := _site_texts(folder, language):
        catalogue.add_fallback(own)
    if (shipped_file := _shipped_file(language)).exists():
        from babel.messages import mofile, pofile  # An English kiosk starts sooner without them.

        compiled = io.BytesIO()
        mofile.write_mo(compiled, pofile.read_po(io.BytesIO(shipped_file.read_bytes())))
        catalogue.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled.getvalue())))
    return catalogue


@cache
def _site_texts(folder: Path | None, language: str) -> gettext.GNUTranslations | None:
    if not (folder and (file := gettext.find(DOMAIN, folder, [language]))):
        return None
    content = Path(file).read_bytes()
    try:
        own = gettext.GNUTranslations(io.BytesIO(content))
        misfit = _first_misfit(own)
    except (OSError, struct.error):
        raise ValueError(f"{file}: not a compiled translation, or cut short: run msgfmt") from None
    except (ValueError, LookupError, ArithmeticError) as error:
        cause = f"the charset or the Plural-Forms in its header is missing or wrong ({error})"
        raise ValueError(f"{file}: {cause}") from None
    if misfit:
        raise ValueError(f"{file}: the translation of {misfit!r} must keep its words in braces")
    return own


def _first_misfit(own: gettext.GNUTranslations) -> str | None:
    """The first English text whose translation has other placeholders than it has."""
    from babel.messages import pofile

    for message in pofile.read_po(io.BytesIO((SHIPPED / f"{DOMAIN}.pot").read_bytes())):
        if not isinstance(message.id, str):
            singular, plural = message.id
            for count in _COUNTS:
                text = own.ngettext(singular, plural, count)
                found = _placeholders(text)
                is_a_word = text and found == set() and count <= _LARGEST_WORD
                if found != _placeholders(plural) and not is_a_word:
                    return plural
        elif message.id and _placeholders(own.gettext(message.id)) != _placeholders(message.id):
            return message.id
    return None


def _placeholders(text: str) -> set[tuple[str | None, ...]] | None:
    """Each one's name and format, or None if a brace is unmatched."""
    try:
        return {part[1:] for part in Formatter().parse(text) if part[1] is not None}
    except ValueError:
        return None


def _(text: str) -> str:
    return _catalogue.gettext(text) if text else ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count).format(count=count)


def N_(text: str) -> str:
    """Mark a constant for the catalogue. It is translated when it is shown."""
    return text
