"""Makes each form field's stored appearance show its value.

A field holds a value and, separately, a drawing of it. Programs that fill forms often leave the
drawing missing or stale, and then readers disagree on what the page says.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from itertools import islice
from typing import Any

from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.writer import PageObject

from kiosk.documents import appearances, lettering
from kiosk.documents.errors import DocumentError
from kiosk.documents.rendering import opened
from kiosk.documents.structure import (
    HIDDEN,
    NO_VIEW,
    PdfUpdate,
    Structure,
    entry,
    field_name,
    inherited,
    members,
    rect,
)

MAX_FIELDS = 5000
# A field's flags: ISO 32000-1, tables 226 to 230.
_MULTILINE, _PASSWORD, _RADIO, _PUSH_BUTTON, _COMBO, _COMB = (
    1 << bit for bit in (12, 13, 15, 16, 17, 24)
)
_USUAL_POINTS = 11.0


def check_field_count(structure: Structure) -> None:
    """Fields are slow to parse, so this stops at the first one past the limit."""
    listed = (each for page in structure.pages for each in entry(page, "/Annots", default=()))
    shown = (each for each in listed if _is_shown_field(each.get_object()))
    if next(islice(shown, MAX_FIELDS, None), None) is not None:
        raise DocumentError(f"the PDF has more form fields than the limit of {MAX_FIELDS:,}")


def repairs(pdf: bytes, structure: Structure) -> Iterator[tuple[Any, Callable[[], object]]]:
    """Each widget that does not show its value, with the function that mends it."""
    widgets = [widget for _, widget in structure.annotations if _is_shown_field(widget)]
    texts = [widget for widget in widgets if inherited(widget, "/FT") in ("/Tx", "/Ch")]
    for widget, shown in zip(texts, _shown_texts(pdf, texts), strict=True):
        value = _value(widget)
        is_list = inherited(widget, "/FT") == "/Ch" and not inherited(widget, "/Ff", 0) & _COMBO
        # A list's text does not tell which option it marks, so it is redrawn wherever it can be.
        if is_list and structure.signed and value in shown:
            continue
        if not _agrees(widget, value, shown, declared_stale=structure.needs_appearances):
            yield widget, partial(_redraw, structure, widget, value)
    for widget in widgets:
        if inherited(widget, "/FT") != "/Btn" or inherited(widget, "/Ff", 0) & _PUSH_BUTTON:
            continue
        state = entry(widget, "/AS", default="/Off")
        value = "/" + str(inherited(widget, "/V", state) or "Off").removeprefix("/")
        states = entry(widget, "/AP", "/N")
        if states is None:
            if (state if inherited(widget, "/Ff", 0) & _RADIO else value) != "/Off":
                yield widget, partial(_redraw, structure, widget, "✓")
        elif not isinstance(states, generic.StreamObject):
            wanted = generic.NameObject(value if value in states else "/Off")
            if wanted != state:
                yield widget, partial(widget.__setitem__, "/AS", wanted)


def _is_shown_field(widget: Any) -> bool:
    left, bottom, right, top = rect(widget)
    hidden = entry(widget, "/F", default=0) & (HIDDEN | NO_VIEW)
    return entry(widget, "/Subtype") == "/Widget" and left != right and top != bottom and not hidden


def _value(widget: Any) -> str:
    """For a choice, the labels of what is chosen."""
    value = inherited(widget, "/V", "")
    options = [option.get_object() for option in inherited(widget, "/Opt", ())]
    labels = {_text(pair[0]): _text(pair[1]) for pair in options if isinstance(pair, list)}
    chosen = map(_text, value if isinstance(value, list) else [value])
    text = "\n".join(labels.get(each, each) for each in chosen)
    return "*" * len(text) if inherited(widget, "/Ff", 0) & _PASSWORD else text


def _text(value: Any) -> str:
    if isinstance(value, generic.IndirectObject):
        value = value.get_object()
    if isinstance(value, generic.StreamObject):
        value = generic.pdf_string(value.data)
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _shown_texts(pdf: bytes, widgets: list[Any]) -> list[str]:
    """The text of each appearance, which PDFium reads from a page of its own in a scratch copy."""
    if not widgets:
        return []
    scratch = PdfUpdate(BytesIO(pdf), strict=False)
    name, table = generic.NameObject, generic.DictionaryObject
    tree = table(
        {name("/Type"): name("/Pages"), name("/Count"): generic.NumberObject(len(widgets))}
    )
    scratch.root["/Pages"] = parent = scratch.add_object(tree)
    scratch.update_root()
    contents = scratch.add_object(generic.StreamObject(stream_data=b"/Field Do"))
    tree["/Kids"] = kids = generic.ArrayObject()
    for widget in widgets:
        resources = table(entry(scratch.root, "/AcroForm", "/DR", default={}))
        resources["/XObject"] = table()
        if isinstance(entry(widget, "/AP", "/N"), generic.StreamObject):
            resources["/XObject"]["/Field"] = widget["/AP"].raw_get("/N")
        page = PageObject(contents, (0, 0, 1000, 1000), resources)
        page["/Parent"] = parent
        kids.append(scratch.add_object(page))
    scratch.write(stream := BytesIO())
    with opened(stream.getvalue()) as document:
        return [page.get_textpage().get_text_range() for page in document]


def _agrees(widget: Any, value: str, shown: str, *, declared_stale: bool) -> bool:
    value, shown = ("".join(unicodedata.normalize("NFKC", t).split()) for t in (value, shown))
    if value == shown:
        return True
    if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in value):
        return sorted(value) == sorted(shown)  # Right-to-left text is read back in either order.
    # A script may have formatted 1234.5 as $1,234.50.
    digits, shown_digits = (re.sub(r"\D", "", text).strip("0") for text in (value, shown))
    formatted = entry(inherited(widget, "/AA"), "/F") is not None
    return formatted and bool(value and shown) and digits == shown_digits and not declared_stale


def _redraw(structure: Structure, widget: Any, text: str) -> None:
    if not lettering.embedded(text):
        raise DocumentError(
            f"the form field {field_name(widget)!r} does not show its value: "
            "open the PDF in a reader and save it, or print it to a new PDF"
        )
    style = inherited(widget, "/DA") or entry(structure.reader.root, "/AcroForm", "/DA", default="")
    stated = re.search(r"(\d*\.?\d+)\s+Tf", _text(style))
    points = (float(stated[1]) if stated else 0) or _USUAL_POINTS
    flags, cells = inherited(widget, "/Ff", 0), inherited(widget, "/MaxLen", 0)
    turn = int(entry(widget, "/MK", "/R", default=0))
    with appearances.drawing(structure.writer, widget, turn) as (canvas, size):
        paper, border = (tuple(map(float, members(widget, "/MK", key))) for key in ("/BG", "/BC"))
        canvas.saveState()
        for colour, choose in ((paper, canvas.setFillColor), (border, canvas.setStrokeColor)):
            if colour:
                choose(colour * 3 if len(colour) == 1 else colour)  # type: ignore[arg-type]
        canvas.rect(0.5, 0.5, size[0] - 1, size[1] - 1, stroke=bool(border), fill=bool(paper))
        canvas.restoreState()
        if flags & _COMB and 0 < len(text) <= cells:
            cell = size[0] / cells, size[1]
            for letter in text:
                appearances.draw_value(canvas, cell, letter, points, multiline=False, alignment=1)
                canvas.translate(cell[0], 0)
        else:
            multiline, alignment = bool(flags & _MULTILINE), int(inherited(widget, "/Q", 0))
            appearances.draw_value(
                canvas, size, text, points, multiline=multiline, alignment=alignment
            )
