"""Where translations lie, and reading a site's own so that no fault in it waits for a customer."""

import gettext
import io
import struct
from functools import cache
from pathlib import Path
from string import Formatter

DOMAIN = "kiosk"
SHIPPED = Path(__file__).with_name("locale")

# Plural rules look at a count's last two digits, and at whether it is past a hundred.
_COUNTS = range(200)
# Some languages have a separate form for each count up to this, which may spell it as a word.
_LARGEST_WORD = 2


@cache
def site_texts(folder: Path | None, language: str) -> gettext.GNUTranslations | None:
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
