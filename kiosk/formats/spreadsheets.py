"""The rows of a CSV or XLSX file, as the text that a spreadsheet program shows."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, StringIO
from itertools import islice, pairwise
from typing import Any
from zipfile import ZipFile

from kiosk.ink.errors import InkError

MAX_ROWS = 100_000
MAX_COLUMNS = 100
MAX_UNPACKED_BYTES = 128 * 1024 * 1024
# openpyxl holds a whole row, or all the formatting, in memory, at about 800 bytes a tag.
MAX_TAGS_AT_ONCE = 500_000
# The header must be within this many rows of the top.
HEAD_ROWS = 50
TOO_MANY_ROWS = f"the list is past the limit of {MAX_ROWS:,} rows"

_SEPARATORS = ",;\t|"
_LAST_EXCEL_ROW = 2**20
_EXCEL_DIGITS = 15
# One part of a number format: a digit's place, literal text in three spellings, or padding.
_FORMAT_PART = re.compile(r'([0#])|"([^"]*)"|\\(.)|([-/ ()A-DF-Z])|[_*].|\[\$-\w+\]')
# How text in another code page looks when it is read as Windows-1252.
_OTHER_CODE_PAGE = re.compile(
    "[^\0-\x7f\xa0]{4}|[\0\ufffd]"  # other alphabets
    "|[a-z][\xa1-\xb3\xb5-\xbf][a-z]|Ã[\xa1-\xbf]"  # Central European, and UTF-8 in part
    # Excel's "CSV (Macintosh)" and "CSV (MS-DOS)" give symbols and capitals for accented letters.
    "|[A-Za-z][\u201aƒ„†‡\u02c6‰\u2039\u02dc\u203a]|[a-z][ŠŒŽŸ]|Ÿ[a-z]|[A-Za-z][“”•™][a-z]"
)

Rows = Iterator[list[str]]


class UnreliableCell(str):
    """A cell that may not hold what was typed, such as a date or a rounded number."""


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def csv_readings(content: bytes) -> dict[str, Rows]:
    """The rows as each usual separator would split them. The header shows which is right."""
    text = _text(content)
    # Some programs write an empty line after every row.
    if max(text.count("\n"), text.count("\r")) > 2 * (MAX_ROWS + HEAD_ROWS):
        raise InkError(TOO_MANY_ROWS)
    return {separator: _csv_rows(text, separator) for separator in _SEPARATORS}


def _text(content: bytes) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        # Excel's plain "CSV" is in the Windows code page, which the file does not name.
        text = content.decode("cp1252", "replace")
    if _OTHER_CODE_PAGE.search(text):
        raise InkError('this is not text in a known encoding: save it as "CSV UTF-8" or XLSX')
    return text


def _csv_rows(text: str, separator: str) -> Rows:
    lines = StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start, number = 0, 1
    try:
        for cells in reader:
            if reader.line_num > number or (cells[-1:] and cells[-1].endswith(("\n", "\r"))):
                # A cell may hold line ends, but so does one whose quotation mark was left open.
                record = [text[start : lines.tell()]]
                next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
            yield cells[:MAX_COLUMNS]
            start, number = lines.tell(), reader.line_num + 1
    except csv.Error:
        raise InkError(f"line {number}: a quotation mark is never closed") from None


def workbook_sheets(content: bytes) -> dict[str, Rows]:
    """The visible sheets, by name."""
    import openpyxl  # slow to import

    with _reading_workbook():
        archive = ZipFile(BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InkError(f"unpacked, it is past the limit of {MAX_UNPACKED_BYTES // 2**20} MiB")
        for part in archive.infolist():
            _check_part(part.filename, archive.read(part))
        book = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True)
        return {it.title: _sheet_rows(it) for it in book.worksheets if it.sheet_state == "visible"}


def _check_part(name: str, xml: bytes) -> None:
    """Counting tags is far quicker than parsing them."""
    if xml.count(b"row>") > MAX_ROWS + HEAD_ROWS:
        raise InkError(f"{TOO_MANY_ROWS}, counting empty rows that are formatted")
    if re.search("worksheets/|styles", name):
        ends = [0, *(end.start() for end in re.finditer(b"row>", xml)), len(xml)]
        if max(xml.count(b"<", *span) for span in pairwise(ends)) > MAX_TAGS_AT_ONCE:
            raise InkError(
                f"a row or the formatting is past the limit of {MAX_TAGS_AT_ONCE:,} XML tags: "
                "save the list as CSV"
            )


@contextmanager
def _reading_workbook() -> Iterator[None]:
    try:
        yield
    except InkError:
        raise
    except Exception as error:  # a damaged file can make the parser raise almost anything
        raise InkError(
            "the workbook is damaged, password-protected or not XLSX: save it as XLSX or CSV"
        ) from error


def _sheet_rows(sheet: Any) -> Rows:
    with _reading_workbook():
        sheet.reset_dimensions()  # Some programs state a smaller size than the sheet has.
        for cells in islice(sheet.iter_rows(), _LAST_EXCEL_ROW):
            yield [_shown(cell) for cell in cells[:MAX_COLUMNS]]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "s":
        return str(value or "")
    if cell.data_type != "n" or abs(value) >= 10**_EXCEL_DIGITS or value % 1 or value < 0:
        return UnreliableCell(value)
    return _formatted(str(int(value)), cell.number_format or "General")


def _formatted(digits: str, number_format: str) -> str:
    """A whole number through its format: `00000` shows 123 as 00123, and `"M"000` as M123."""
    pattern = number_format.split(";")[0]
    if _FORMAT_PART.sub("", pattern) or not re.search("[0#]", pattern):
        # Decimals and thousands separators are no part of an ID, but added zeros would be.
        return UnreliableCell(digits) if re.search(r"(?<![.0])0[-, \\]*0", pattern) else digits
    parts = _FORMAT_PART.findall(pattern)
    shown = ["".join(texts) for _, *texts in parts]
    places = [index for index, (place, *_) in enumerate(parts) if place]
    for index in reversed(places):
        # Digits fill the places from the right, and the first place takes all that are left.
        cut = 0 if index == places[0] else -1
        shown[index], digits = digits[cut:] or parts[index][0].strip("#"), digits[:cut]
    return "".join(shown) + digits
