"""The native file: CSV headed by the names of the channels, however a spreadsheet saves it."""

import csv
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from kiosk.formats import tables
from kiosk.ink.errors import InkError
from kiosk.ink.signature import MAX_POINTS, Floats, Signature

_REQUIRED = ("t", "x", "y", "down")
_LENGTHS = {"": 1, "mm": 1, "cm": 10, "m": 1000, "in": 25.4, "px": 1}
_ANGLES = {"": 1, "deg": 1, "degrees": 1, "°": 1, "rad": 180 / math.pi}
# For each channel, the units that a header may name, and the factor that converts each to ours.
_UNITS: dict[str, dict[str, float]] = {
    "t": {"": 1, "s": 1, "sec": 1, "seconds": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9},
    "x": _LENGTHS,
    "y": _LENGTHS,
    "down": {"": 1},
    "pressure": {"": 1, "%": 0.01},
    "tilt_x": _ANGLES,
    "tilt_y": _ANGLES,
}
_NAMES = {name.replace("_", ""): name for name in _UNITS} | {
    "time": "t",
    "timestamp": "t",
    "pendown": "down",
}
_SUFFIXES = "|".join(sorted({unit for units in _UNITS.values() for unit in units if unit}))
_TITLE = re.compile(rf"(.*?)(?:[(\[]([^(\[]*)[)\]]|[_ /]({_SUFFIXES}))?", re.DOTALL)
# Excel saves TRUE and FALSE in its own language. These are the kiosk's languages.
_SWITCH = {
    **dict.fromkeys(("true", "yes", "wahr", "vrai", "verdadero"), "1"),
    **dict.fromkeys(("false", "no", "falsch", "faux", "falso"), "0"),
}
_SEPARATORS = ",;\t| "
_MAYBE_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*")


class _Header(NamedTuple):
    line: int
    separator: str
    titles: list[str]


class _Column(NamedTuple):
    position: int
    unit: str


def has_header(text: str) -> bool:
    return _find_header(tables.first_lines(text)) is not None


def parse(text: str) -> Signature:
    lines = tables.all_lines(text.replace("\N{MINUS SIGN}", "-"))
    header = _find_header(lines)
    if header is None:
        raise InkError("there is no header t,x,y,down")
    columns = _columns(header.titles)
    if len(lines) > MAX_POINTS:
        rows = lines[header.line :]
        tables.check_points(sum(bool(row.strip(_SEPARATORS + '"')) for row in rows))
    values = _plain_numbers(lines, header, columns) or _typed_numbers(lines, header, columns)
    with np.errstate(over="ignore"):
        return Signature(**{n: values[n] * _UNITS[n][columns[n].unit] for n in values})


def encode(signature: Signature) -> bytes:
    """Every digit is written, so reading gives back the very same samples."""
    channels = signature.channels
    columns = [(v.astype(int) if name == "down" else v).tolist() for name, v in channels.items()]
    rows = [channels, *(map(repr, row) for row in zip(*columns, strict=True))]
    return "".join(",".join(row) + "\n" for row in rows).encode()


def _find_header(lines: list[str]) -> _Header | None:
    for number, line in enumerate(lines, 1):
        is_json = '":' in line
        if is_json or not re.search("[xyXY]", line) or len(line) > tables.MAX_LINE_LENGTH:
            continue
        for separator in _SEPARATORS:
            titles = _cells(line, separator)
            names = {_name_and_unit(title)[0] for title in titles}
            # The words "x y" can occur in a title line, so spaces need three channel names.
            if len(names.intersection(_REQUIRED)) >= 3 or (
                separator != " " and {"x", "y"} <= names
            ):
                return _with_units_row(_Header(number, separator, titles), lines)
    return None


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _with_units_row(header: _Header, lines: list[str]) -> _Header:
    """Add to the titles any units on the row below them, where data loggers put them."""
    below = "".join(lines[header.line : header.line + 1])[: tables.MAX_LINE_LENGTH]
    units = [cell.strip(" ()[]-") for cell in _cells(below, header.separator)]
    if len(units) != len(header.titles) or re.search(r"\d", below):
        return header
    pairs = zip(header.titles, units, strict=True)
    titles = [f"{title} ({unit})" if unit else title for title, unit in pairs]
    return _Header(header.line + 1, header.separator, titles)


def _name_and_unit(title: str) -> tuple[str, str]:
    """`Time (ms)` and `t_ms` both give t and ms."""
    parts = _TITLE.fullmatch(title.strip().lower())
    assert parts  # the pattern matches any text
    name = re.sub(r"[\W_]", "", parts[1])
    return _NAMES.get(name, name), (parts[2] or parts[3] or "").strip()


def _columns(titles: list[str]) -> dict[str, _Column]:
    columns: dict[str, _Column] = {}
    others = {}
    for position, title in enumerate(titles):
        name, unit = _name_and_unit(title)
        if name not in _UNITS:
            others[name] = title
        elif name in columns:
            raise InkError(f"two columns are both {name}")
        elif unit not in _UNITS[name]:
            raise InkError(f"column {title[:30]!r}: {unit[:30]!r} is not a known unit for {name}")
        else:
            columns[name] = _Column(position, unit)
    for name in _UNITS:
        if name in columns:
            continue
        # Ignoring a misspelt channel would silently change the verdict.
        meant = get_close_matches(name, others, cutoff=0.7) or [
            other for other in others if len(name) > 1 and name.replace("_", "") in other
        ]
        if meant:
            raise InkError(f"column {others[meant[0]][:30]!r} is not known; did you mean {name}?")
        if name in _REQUIRED:
            raise InkError(f"there is no column {name}: the header needs t, x, y and down")
    if (columns["x"].unit == "px") != (columns["y"].unit == "px"):
        raise InkError("x and y must be in the same unit")
    return columns


def _plain_numbers(
    lines: list[str], header: _Header, columns: dict[str, _Column]
) -> dict[str, Floats] | None:
    """NumPy reads a full table of bare numbers several times faster. None for any other table."""
    rows = lines[header.line :]
    with suppress(ValueError):
        if any(map(str.strip, rows)):
            table = np.loadtxt(rows, delimiter=header.separator, comments=None, ndmin=2)
            if table.shape[1] == len(header.titles):
                return {name: table[:, column.position] for name, column in columns.items()}
    return None


def _typed_numbers(
    lines: list[str], header: _Header, columns: dict[str, _Column]
) -> dict[str, Floats]:
    rows = dict(_rows(lines, header, [column.position for column in columns.values()]))
    if not rows:
        raise InkError("there are no points under the header")
    cells = zip(*rows.values(), strict=True)
    # An optional column with a title and no values means that the device lacks that channel.
    filled = {
        name: column
        for name, column in zip(columns, cells, strict=True)
        if name in _REQUIRED or any(map(str.strip, column))
    }
    return _numbers(filled, tuple(rows))


def _rows(lines: list[str], header: _Header, wanted: list[int]) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, as its line number and the wanted cells."""
    reader = csv.reader(lines[header.line :], delimiter=header.separator, skipinitialspace=True)
    width, needed = len(header.titles), max(wanted) + 1
    try:
        for cells in reader:
            line = header.line + reader.line_num
            if not "".join(cells).strip():
                continue
            if len(cells) < needed or "".join(cells[width:]).strip():
                raise tables.wrong_width(line, len(cells), width)
            yield line, [cells[position] for position in wanted]
    except csv.Error:
        raise InkError("a quotation mark is never closed") from None


def _numbers(columns: dict[str, tuple[str, ...]], lines: tuple[int, ...]) -> dict[str, Floats]:
    plain = _with_decimal_points(columns, lines)
    plain["down"] = [_SWITCH.get(cell.strip().lower(), cell) for cell in plain["down"]]
    try:
        return {name: np.array(cells, dtype=np.float64) for name, cells in plain.items()}
    except ValueError:
        rows = zip(lines, zip(*plain.values(), strict=True), strict=True)
        raise tables.first_bad_cell(rows, list(plain)) from None


def _with_decimal_points(
    columns: dict[str, tuple[str, ...]], lines: tuple[int, ...]
) -> dict[str, list[str]]:
    """Turn decimal commas into points. Refuse commas that may be thousands separators."""
    everything = "".join(map("".join, columns.values()))
    if "," not in everything:
        return {name: list(cells) for name, cells in columns.items()}
    commas = (cell for cells in columns.values() for cell in cells if "," in cell)
    if "." in everything or all(map(_MAYBE_THOUSANDS.fullmatch, commas)):
        line, name, cell = next(
            (line, name, cell)
            for name, cells in columns.items()
            for line, cell in zip(lines, cells, strict=True)
            if "," in cell
        )
        beside = " beside the dots in this file" if "." in everything else ""
        raise InkError(
            f"line {line}: {name} is {cell[:30]!r}, which is ambiguous{beside}: "
            "save it with one decimal mark and no thousands separator"
        )
    return {name: [cell.replace(",", ".") for cell in cells] for name, cells in columns.items()}
