import contextlib
import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk import InkError
from kiosk.formats.import_list import read_list
from kiosk.formats.spreadsheets import MAX_ROWS, MAX_UNPACKED_BYTES

HEADER = "id,name,file,page\n"
CLEAN = HEADER + "007,Zoë Müller,cards/a.pdf,2\n0420,Ann Lee,b.png,\n"
EXPECTED = [("007", "Zoë Müller", "cards/a.pdf", 2), ("0420", "Ann Lee", "b.png", None)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lists")


def listed(folder, content):
    (folder / "list").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_list(folder / "list")


def workbook(*sheets, id_format="General"):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
            sheet.cell(sheet.max_row, 1).number_format = id_format
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip:
        zip.writestr("xl/worksheets/sheet1.xml", content)
    return file.getvalue()


TABLE = [("ID", "Name", "File", "Page"), *EXPECTED]
AS_PEOPLE_SAVE_IT = {
    "clean": CLEAN,
    "excel in germany": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "titles": CLEAN.replace(HEADER, "Member ID, Full name ,FILE_NAME,Page no.\n"),
    "title and empty rows": '"Members, 2026"\n\n' + CLEAN.replace("\n", "\n,,,\n\n"),
    "header repeated": CLEAN.replace("0420", HEADER + "0420"),
    "windows path": CLEAN.replace("/", "\\"),
    "guarded zeros": CLEAN.replace("007", '="007"').replace("0420", "'0420"),
    "page as a decimal": CLEAN.replace(",2", ",2.0"),
    "name on two lines": CLEAN.replace("Ann Lee", '"Ann\nLee"'),
    "short row": CLEAN.rstrip(",\n"),
    "xlsx": workbook(TABLE),
    "xlsx with notes": workbook([["Read me"]], [["Members"], [], *TABLE]),
}


@pytest.mark.parametrize("content", AS_PEOPLE_SAVE_IT.values(), ids=AS_PEOPLE_SAVE_IT)
def test_a_list_as_people_save_it_gives_the_clean_cards(folder, content):
    cards, bad_rows = listed(folder, content)
    assert [card[1:] for card in cards] == [(i, n, folder / f, p) for i, n, f, p in EXPECTED]
    assert bad_rows == []


@pytest.mark.parametrize(
    ("number_format", "shown"),
    [
        ("General", "1234"),
        ("000000", "001234"),
        ("00", "1234"),
        ("#00000", "01234"),
        (r"000\-000", "001-234"),
        ('"M"00000', "M01234"),
        ("[$-409]00000;@", "01234"),
        ("#,##0.00", "1234"),
        ("0.000", "1234"),
    ],
)
def test_an_id_is_what_excel_shows(folder, number_format, shown):
    content = workbook([TABLE[0], (1234, "Ann Lee", "a.png")], id_format=number_format)
    assert listed(folder, content).cards[0].id == shown


@pytest.mark.parametrize("page", ["1200", '"1,200"', "1.200", "1 200"])
def test_a_page_may_have_a_thousands_separator(folder, page):
    assert listed(folder, f"{HEADER}1,Bo,a.pdf,{page}").cards[0].page == 1200


@pytest.mark.parametrize("value", [10**15, 1.5, datetime.date(2026, 1, 2), "#N/A", True])
def test_an_id_that_excel_may_have_changed_is_a_bad_row(folder, value):
    book = openpyxl.Workbook()
    for row in (*TABLE, (value, "Bo Lee", "c.png")):
        book.active.append(row)
    book.save(file := io.BytesIO())
    cards, (bad,) = listed(folder, file.getvalue())
    assert (len(cards), bad.row) == (2, 4)
    assert "format the column as text" in bad.cause


@pytest.mark.parametrize(
    ("row", "bad", "cause"),
    [
        (",Bo,c.png,", [4], "id is empty"),
        ("9,Bo,,", [4], "file is empty"),
        ("9,Bo,c.pdf,0", [4], "page is '0'"),
        ("9,Bo,c.pdf,1-2", [4], "page is '1-2'"),
        ("9,Bo,c.pdf,2.000", [4], "page is '2.000'"),
        ("1.23457E+11,Bo,c.png,", [4], "as text"),
        ("9,Lee, Bo,c.pdf,1", [4], "more cells"),
        ("007,Bo,c.png,", [2, 4], "rows 2 and 4 give this ID different names"),
        ("9,Bo,b.png,1", [3, 4], "rows 3 and 4 give this card different IDs"),
        ("0420,ANN LEE,b.png,", [4], "repeats row 3"),
        ("0420,Ann Lee,c.png,", [], ""),
    ],
)
def test_bad_rows_are_named_and_the_rest_are_kept(folder, row, bad, cause):
    cards, bad_rows = listed(folder, CLEAN + row)
    assert [it.row for it in bad_rows] == bad
    assert all(cause in it.cause for it in bad_rows)
    assert sorted([card.row for card in cards] + bad) == [2, 3, 4]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "", "no column id or name or file"),
        (lambda: HEADER, "no rows"),
        (lambda: CLEAN.replace("file", "scan"), "no column file"),
        (lambda: CLEAN.replace("page", "ID"), "two columns are both id"),
        (lambda: CLEAN.replace("Zoë", '"Zoë').replace("Ann Lee", '"Lee"'), "line 2: a quotation"),
        (lambda: CLEAN.replace("Ann", '"Ann'), "line 3: a quotation"),
        (lambda: (HEADER + "1,Иванова,a.png").encode("cp1251"), "CSV UTF-8"),
        (lambda: CLEAN.encode("mac_roman"), "CSV UTF-8"),
        (lambda: (HEADER + "1,José,a.png").encode("mac_roman"), "CSV UTF-8"),
        (lambda: (HEADER + "1,Jörg,a.png").encode("cp850"), "CSV UTF-8"),
        (lambda: "title\n" * 50 + CLEAN, "first 50 rows"),
        (lambda: zipped("<row>" + "<c/>" * 600_000 + "</row>"), "500,000 XML tags"),
        (lambda: workbook(TABLE, TABLE), "each hold a list"),
        (lambda: workbook(TABLE)[:-99], "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "password-protected or not XLSX"),
        (lambda: HEADER + "1\n" * (MAX_ROWS + 1), "100,000 rows"),
        (lambda: zipped("<row></row>" * 2 * MAX_ROWS), "100,000 rows"),
        (lambda: zipped(bytes(MAX_UNPACKED_BYTES + 1)), "128 MiB"),
    ],
)
def test_an_unusable_list_is_refused_by_name(folder, make, cause):
    with pytest.raises(InkError, match=f"list: .*{cause}"):
        listed(folder, make())


@pytest.mark.parametrize("name", ["Miloš Žagar", "O\u2019Neil", "Jo “Al” Lœb", "LOUŸS", "Acme™"])
def test_western_names_are_not_taken_for_another_code_page(folder, name):
    assert listed(folder, f"{HEADER}1,{name},a.png".encode("cp1252")).cards[0].name == name


@pytest.mark.parametrize("sound", [CLEAN.encode(), workbook(TABLE)], ids=["csv", "xlsx"])
@given(data=st.data())
def test_damage_gives_rows_or_an_ink_error(folder, sound, data):
    start = data.draw(st.integers(0, len(sound)))
    patch = data.draw(st.binary(max_size=3) | st.text(',;"\n\r', max_size=3).map(str.encode))
    with contextlib.suppress(InkError):
        assert any(listed(folder, sound[:start] + patch + sound[start + len(patch) :]))
