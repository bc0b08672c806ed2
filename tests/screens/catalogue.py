"""Writes the template for translators from the source: `python -m tests.screens.catalogue`."""

import io
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import write_po

import kiosk.screens

SCREENS = Path(kiosk.screens.__file__).parent
TEMPLATE = SCREENS / "locale" / "kiosk.pot"
HEADER = """\
# The texts of the kiosk's screens. Words in {braces} stay as they are.
msgid ""
msgstr ""
"Project-Id-Version: signature-kiosk\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Content-Transfer-Encoding: 8bit\\n"

"""


def template():
    catalogue = Catalog()
    for file, _, message, *_ in extract_from_dir(SCREENS):
        catalogue.add(message, locations=[(Path(file).as_posix(), None)])
    body = io.BytesIO()
    write_po(body, catalogue, omit_header=True, include_lineno=False)
    return HEADER + body.getvalue().decode().rstrip() + "\n"


if __name__ == "__main__":
    TEMPLATE.write_text(template(), encoding="utf-8", newline="\n")
