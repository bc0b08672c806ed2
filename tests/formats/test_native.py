import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk import Signature
from kiosk.formats.writing import encode
from tests.formats.reading import read_text, refusal, samples

CLEAN = """\
t,x,y,down,pressure
0.0,1.5,-2.25,1,0.5
0.01,1.75,-2.5,1,0.625
0.02,2.125,-2.75,1,0.75
0.03,2.5,-3.0,1,0.25
0.04,3.0,-3.5,0,0.0
"""
HEADER, BODY = CLEAN.split("\n", 1)
EXPECTED = {
    "t": [0, 0.01, 0.02, 0.03, 0.04],
    "x": [1.5, 1.75, 2.125, 2.5, 3],
    "y": [-2.25, -2.5, -2.75, -3, -3.5],
    "down": [True, True, True, True, False],
    "pressure": [0.5, 0.625, 0.75, 0.25, 0],
}


def each_row(change):
    return "".join(",".join(change(line.split(","))) + "\n" for line in CLEAN.splitlines())


def with_column(position, title, scale=1, offset=0):
    def change(cells):
        is_header = cells[0] == "t"
        cells[position] = title if is_header else repr(float(cells[position]) * scale + offset)
        return cells

    return each_row(change)


AS_PEOPLE_SAVE_IT = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": each_row(lambda row: [f'"{c.replace(".", ",")}"' for c in row]),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "space after comma": CLEAN.replace(",", ", "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows title": f"Unterschrift für Müller\n{CLEAN}".encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "upper case": CLEAN.upper(),
    "words": f"Time,X,Y,Pen down,Pressure\n{BODY}",
    "reordered": each_row(reversed),
    "extra column": each_row(lambda row: ["note", *row]),
    "trailing separator": each_row(lambda row: [*row, ""]),
    "unfilled channel": each_row(lambda row: [*row, "tilt_x" if row[0] == "t" else ""]),
    "title": f'sep=,\nPen x y data,,,,\n"Exported, today"\n\n{CLEAN}',
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "true and false": CLEAN.replace(",1,", ",TRUE,").replace(",0,", ",FALSE,"),
    "german excel": CLEAN.replace(",1,", ",WAHR,").replace(",0,", ",FALSCH,"),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "units row": f"{HEADER}\ns,mm,mm,-,\n{BODY}",
}


@pytest.mark.parametrize("text", AS_PEOPLE_SAVE_IT.values(), ids=AS_PEOPLE_SAVE_IT)
def test_a_file_as_people_save_it_gives_the_clean_samples(text):
    assert samples(read_text(text)) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        with_column(0, "t (ms)", 1000),
        with_column(0, "time_ms", 1000),
        with_column(0, "Timestamp [us]", 1e6),
        with_column(0, "t", 1000).replace("pressure\n", "pressure\n[ms],,,,\n"),
        with_column(1, "x/cm", 0.1),
        with_column(4, "Pressure (%)", 100),
    ],
)
def test_units_that_the_header_names_are_converted(text):
    for name, values in samples(read_text(text)).items():
        assert values == pytest.approx(EXPECTED[name])


def test_the_whole_file_tells_its_decimal_mark():
    fixed_places = "t;x;y;down\n0,000;12,500;30,250;1\n0,010;12,750;31,000;1\n"
    assert read_text(fixed_places).x.tolist() == [12.5, 12.75]
    assert "ambiguous" in refusal("t_ms;x;y;down\n990;1,5;2;1\n1.000;1,75;3;1\n")
    assert "ambiguous" in refusal("t_ms;x;y;down\n990;1;2;1\n1,000;2;3;1\n")


def test_epoch_seconds_keep_their_pace():
    assert read_text(with_column(0, "t", 1, 1.8e9)).duration == pytest.approx(0.03, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (with_column(0, "t", 1000), "milliseconds"),
        (with_column(0, "t", 1000, 1.8e12), "milliseconds"),
        (with_column(0, "t (ticks)"), "'ticks' is not a known unit"),
        (with_column(4, "pressure", 1024), "pressure is 512 .* wrong unit"),
        (with_column(1, "x (px)"), "same unit"),
        (with_column(4, "presure"), "did you mean pressure"),
        (with_column(4, "pressure_raw"), "did you mean pressure"),
        (with_column(4, "time"), "two columns are both t"),
        (with_column(3, "colour"), "no column down"),
        (with_column(1, "colour"), "no column x"),
        (CLEAN.replace("1.75", "nan"), "x is NaN"),
        (CLEAN.replace("1.75", "#DIV/0!"), "line 3: x is '#DIV/0!', not a number"),
        (CLEAN.replace("1.75", ""), "line 3: x is empty"),
        (CLEAN.replace("1.75", '"1,750"'), "line 3: x is '1,750', which is ambiguous"),
        (CLEAN.replace(".", ","), "line 2 has 9 values where 5"),
        (CLEAN[:-8], "line 6 has 3 values .* cut short"),
        (CLEAN.replace(",1,", ",0,"), "no ink"),
        (HEADER, "no points"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused_by_name(text, cause):
    assert re.search(cause, refusal(text))


@st.composite
def signatures(draw):
    size = draw(st.integers(1, 12))

    def column(low, high):
        return st.lists(st.floats(low, high), min_size=size, max_size=size)

    return Signature(
        t=draw(st.floats(0, 2e9)) + np.cumsum(draw(column(0.001, 0.4))),
        x=draw(column(-1e9, 1e9)),
        y=draw(column(-1e9, 1e9)),
        down=[True] + [value > 0.3 for value in draw(column(0, 1))[1:]],
        pressure=draw(st.none() | column(0, 1)),
        tilt_x=draw(st.none() | column(-90, 90)),
        tilt_y=draw(st.none() | column(-90, 90)),
    )


@given(signatures())
def test_a_round_trip_loses_nothing(signature):
    assert samples(read_text(encode(signature, ".csv"))) == samples(signature)
