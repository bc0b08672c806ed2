import contextlib
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kiosk
from kiosk.formats.reading import files_in
from kiosk.formats.writing import write
from tests.formats.reading import read_text, refusal, samples
from tests.formats.test_iso import RECORD
from tests.formats.test_native import CLEAN
from tests.formats.test_research import HWR, SVC
from tests.formats.test_signature_pad import PEN, WRAPPED


def test_the_name_of_a_file_does_not_matter(tmp_path, signature):
    file = tmp_path / "Ünï code" / "sig nature.CSV"
    write(signature, file)
    assert samples(kiosk.read(str(file.rename(file.with_suffix(".dat"))))) == samples(signature)


def test_folders_are_listed_in_natural_order(tmp_path):
    litter = ("._S1.PNG", ".DS_Store", "Thumbs.db", "desktop.ini", "~$list.xlsx", "A1B2.tmp")
    for name in ("S10.TXT", "s2.csv", "S1.PNG", *litter):
        (tmp_path / name).touch()
    (tmp_path / "old.csv").mkdir()
    assert [file.name for file in files_in(tmp_path)] == ["S1.PNG", "s2.csv", "S10.TXT"]


def test_a_file_in_a_folder_that_cannot_be_read_is_named(cli, tmp_path, signature):
    write(signature, tmp_path / "1.csv")
    (tmp_path / "2.docx").write_bytes(b"PK\3\4\0\0")
    refused = cli("compare", "-r", tmp_path, tmp_path / "1.csv")
    assert refused.status == 2
    assert "2.docx: this is a workbook, a Word file" in refused.err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"Dear customer,\nplease sign here.\n", "not a signature file"),
        (b"\x1f\x8b\x08\0\0\0\0\0", "not a signature file"),
        ('<ink xmlns="http://www.w3.org/2003/InkML">\n<trace>\n1 2 3\n', "InkML"),
        ('<?xml version="1.0"?>\n<inkml:ink>'.encode("utf-16"), "InkML"),
        ('<?xml version="1.0"?>\n<svg viewBox="0 0 1 1">', "SVG"),
        ("data:image/svg+xml;base64,PHN2ZyB4bWxucz0iIi8+", "SVG"),
        ("data:image/svg+xml,%3Csvg%20xmlns=''/%3E", "SVG"),
        ("data:image/jsignature;base30,3E13Z5_1O24Z6", "jSignature"),
        ('["image/jsignature;base30","3E13Z5_1O24Z6"]', "jSignature"),
        ('[{"x": [1, 2], "y": [3, 4]}]', "jSignature"),
        ("2\r\n1\r\n10 20\r\n30 40\r\n0\r\n", "Topaz"),
        (b"2\r\n1\r\n10 20\r\n30 40\r\n0\r\n".hex().upper(), "Topaz"),
        (b"FS\xf6\xed\x1a\1\0", "Wacom"),
        ("RlP2" + "AbCd" * 20, "Wacom"),
        (b"RIFF\0\0\0\0UINKHEAD", "Wacom"),
        (b"\0\0\0\x18ftypheic", "HEIC"),
        (b"\0\0\0\x0cjP  \r\n\x87\n", "JPEG 2000"),
        (b"P5\n# SANE data follows\n2 1\n255\n\xff\xff", "PNM"),
        (b"PK\3\4\x14\0", "a workbook"),
        (b"\xd0\xcf\x11\xe0\0\0", "a workbook"),
        ("data:image/png;base64,iVBOR*", "data URL is damaged"),
    ],
)
def test_empty_and_foreign_files(content, cause):
    assert cause in refusal(content)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(kiosk.InkError, match=r"gone\.csv: "):
        kiosk.read(tmp_path / "gone.csv")
    with pytest.raises(kiosk.InkError, match="a folder"):
        kiosk.read(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(kiosk.InkError, match="not a regular file"):
        kiosk.read(tmp_path / "pipe.csv")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "sound",
    [RECORD, *(text.encode() for text in (CLEAN, SVC, HWR, PEN, WRAPPED))],
    ids=["iso", "csv", "svc", "hwr", "json", "wrapped"],
)
@settings(max_examples=100)
@given(st.data())
def test_damage_gives_ink_or_an_ink_error(sound, data):
    start = data.draw(st.integers(0, len(sound)))
    patch = data.draw(st.binary(max_size=3) | st.text('09e-.,;"\n []', max_size=5).map(str.encode))
    with contextlib.suppress(kiosk.InkError):
        assert read_text(sound[:start] + patch + sound[start + len(patch) :]).down.any()
