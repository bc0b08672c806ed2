"""The list for `kiosk import`: whose signature each scanned card shows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from kiosk.formats import spreadsheets
from kiosk.formats.reading import content_of
from kiosk.formats.spreadsheets import HEAD_ROWS, MAX_ROWS, TOO_MANY_ROWS, Rows, UnreliableCell
from kiosk.ink.errors import InkError, naming

# The titles of each column, in lower case and without spaces or punctuation.
_TITLES = {
    "id": re.compile(r"(member|customer|person)?id(no|number)?|(member|customer)(no|number)"),
    "name": re.compile(r"(full|member|customer)?name"),
    "file": re.compile(r"file(name|path)?"),
    "page": re.compile(r"pages?(no|nr|number)?"),
}
_REQUIRED = {"id", "name", "file"}
# What Excel leaves in a CSV of a long number, or of a formula that failed.
_SPOILT = re.compile(r"\d([.,]\d+)?E\+\d+|#(N/A|[A-Z/0]+[!?]|#+)", re.I)


class ListedCard(NamedTuple):
    row: int  # as a spreadsheet numbers it, from 1
    id: str
    name: str
    file: Path
    page: int | None


class BadRow(NamedTuple):
    row: int
    id: str
    cause: str
    is_repeat: bool = False  # An earlier row lists the same card, so nothing is lost.


class ImportList(NamedTuple):
    cards: list[ListedCard]
    bad_rows: list[BadRow]


class _Table(NamedTuple):
    header_row: int
    titles: list[str]
    rows: Rows
    is_csv: bool


def read_list(path: Path) -> ImportList:
    """Every row that is not empty, as a card or a bad row. An unusable file raises InkError.

    An ID may have several cards. The files are not opened, and IDs and names are not validated.
    """
    with naming(path):
        rows = list(islice(_rows(_table(content_of(path)), path.parent), MAX_ROWS + 1))
        if len(rows) > MAX_ROWS:
            raise InkError(TOO_MANY_ROWS)
        if not rows:
            raise InkError("there are no rows under the header")
    cards = [row for row in rows if isinstance(row, ListedCard)]
    bad = {row.row: row for row in (*_conflicts(cards), *rows) if isinstance(row, BadRow)}
    return ImportList([card for card in cards if card.row not in bad], sorted(bad.values()))


def _table(content: bytes) -> _Table:
    is_csv = not spreadsheets.is_workbook(content)
    sheets = spreadsheets.csv_readings(content) if is_csv else spreadsheets.workbook_sheets(content)
    tables, fewest_missing = {}, _REQUIRED
    for name, rows in sheets.items():
        for number, cells in enumerate(islice(rows, HEAD_ROWS), 1):
            titles = [_column_name(cell) for cell in cells]
            fewest_missing = min(fewest_missing, _REQUIRED - set(titles), key=len)
            if _REQUIRED.issubset(titles):
                tables[name] = _Table(number, titles, rows, is_csv)
                break
        if tables and is_csv:
            break
    if not tables:
        missing = " or ".join(name for name in _TITLES if name in fewest_missing)
        raise InkError(
            f"there is no column {missing}: the header needs id, name and file, "
            f"within the first {HEAD_ROWS} rows and {spreadsheets.MAX_COLUMNS} columns"
        )
    if len(tables) > 1:
        raise InkError(f"the sheets {' and '.join(map(repr, tables))} each hold a list: keep one")
    return tables.popitem()[1]


def _column_name(title: str) -> str:
    plain = re.sub(r"[\W_]", "", title.lower())
    return next((name for name, pattern in _TITLES.items() if pattern.fullmatch(plain)), plain)


def _rows(table: _Table, folder: Path) -> Iterator[ListedCard | BadRow]:
    for name in _TITLES:
        if table.titles.count(name) > 1:
            raise InkError(f"two columns are both {name}: rename one")
    positions = {name: table.titles.index(name) for name in _TITLES if name in table.titles}
    for number, cells in enumerate(table.rows, table.header_row + 1):
        if not "".join(cells).strip():
            continue
        wanted = {name: cells[at] if at < len(cells) else "" for name, at in positions.items()}
        if all(_column_name(cell) == name for name, cell in wanted.items()):
            continue  # A printed report repeats its header on each page.
        try:
            if table.is_csv and "".join(cells[len(table.titles) :]).strip():
                raise InkError("it has more cells than the header: is there a comma in the name?")
            yield _card(number, wanted, folder)
        except InkError as error:
            yield BadRow(number, wanted["id"].strip(), str(error))


def _card(row: int, cells: dict[str, str], folder: Path) -> ListedCard:
    for name, cell in cells.items():
        if isinstance(cell, UnreliableCell) or _SPOILT.fullmatch(cell.strip()):
            raise InkError(f"{name} is {cell[:30]!r}: format the column as text, and type it again")
    # ="007" and '007 are the ways to make Excel keep the zeros of a CSV.
    person_id = re.sub(r"""^(="(.*)"$|')""", r"\2", cells["id"].strip())
    file, page = cells["file"].strip().strip('"'), cells.get("page", "").strip()
    if not person_id or not file:
        raise InkError(f"{'file' if person_id else 'id'} is empty")
    if re.search(r"[\0-\x1f]", file):
        raise InkError(f"file is {file[:30]!r}, which is no file name")
    name, path = " ".join(cells["name"].split()), folder / file.replace("\\", "/")
    return ListedCard(row, person_id, name, path, _page_number(page) if page else None)


def _page_number(cell: str) -> int:
    # 1.200 is page 1200, and 2.0 is page 2, but 2.000 could be either kind of number.
    match = re.fullmatch(r"(\d{1,9})(?:[.,]00?|(?:[\s']|[.,](?!000))(\d{3}))?", cell)
    if not match or not (number := int(match[1] + (match[2] or ""))):
        raise InkError(f"page is {cell[:30]!r}: write it as plain digits, counting from 1")
    return number


def _conflicts(cards: list[ListedCard]) -> Iterator[BadRow]:
    """Rows that contradict each other are all bad, since the list cannot say which is right."""
    names: dict[str, dict[str, int]] = defaultdict(dict)
    owners: dict[tuple[Path, int], dict[str, int]] = defaultdict(dict)
    for card in cards:
        if card.name:
            names[card.id.casefold()].setdefault(card.name.casefold(), card.row)
        owners[card.file, card.page or 1].setdefault(card.id.casefold(), card.row)
    for card in cards:
        named, owned = names[card.id.casefold()], owners[card.file, card.page or 1]
        for rows, cause in ((named, "this ID different names"), (owned, "this card different IDs")):
            if len(rows) > 1:
                first, second = islice(rows.values(), 2)
                yield BadRow(card.row, card.id, f"rows {first} and {second} give {cause}")
        if len(owned) == 1 and (first := min(owned.values())) != card.row:
            yield BadRow(card.row, card.id, f"it repeats row {first}", is_repeat=True)
