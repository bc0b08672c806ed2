import contextlib
import os
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kiosk
from kiosk.formats.reading import MAX_BYTES, files_in
from kiosk.formats.writing import write
from kiosk.ink.signature import MAX_POINTS
from tests.formats.reading import read_text, refusal, samples
from tests.formats.test_iso import RECORD
from tests.formats.test_native import CLEAN
from tests.formats.test_research import HWR, SVC
from tests.formats.test_signature_pad import PEN


def test_the_name_of_a_file_does_not_matter(tmp_path, signature):
    file = tmp_path / "Ünï code" / "sig nature.CSV"
    write(signature, file)
    assert samples(kiosk.read(str(file.rename(file.with_suffix(".dat"))))) == samples(signature)


def test_folders_are_listed_in_natural_order(tmp_path):
    for name in ("S10.TXT", "s2.csv", "S1.PNG", "._S1.PNG", "notes.docx"):
        (tmp_path / name).touch()
    (tmp_path / "old.csv").mkdir()
    assert [file.name for file in files_in(tmp_path)] == ["S1.PNG", "s2.csv", "S10.TXT"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"Dear customer,\nplease sign here.\n", "not a signature file"),
        (b"PK\3\4\0\0\0\0", "not a signature file"),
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


def test_a_huge_file_is_not_loaded(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(4 * MAX_BYTES)
    with pytest.raises(kiosk.InkError, match="limit of 32 MiB"):
        kiosk.read(file.name)


PAST_A_LIMIT = {
    "csv points": (lambda: "t,x,y,down\n" + "0,1,1,1\n" * (MAX_POINTS + 1), "200,000"),
    "csv rows": (lambda: "t,x,y,down\n" + "1\n" * 5_000_000, "200,000"),
    "csv columns": (lambda: "t,x,y,down\n" + "," * 10_000_000, "4,096 characters"),
    "svc points": (lambda: "9\n" + "0 1 1 1\n" * (MAX_POINTS + 1), "200,000"),
    "json values": (lambda: "[" + "[]," * 3_000_000 + "[]]", "200,000"),
    "json nesting": (lambda: "[" * 100_000, "16 levels"),
    "json nesting behind strings": (lambda: "[" + '["]",' * 100_000, "16 levels"),
    "duration": (lambda: "t,x,y,down\n0,0,0,1\n601,1,1,1\n", "limit of 600"),
}


@pytest.mark.parametrize(("make", "limit"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_in_little_memory(make, limit):
    content = make().encode()
    tracemalloc.start()
    try:
        assert limit in refusal(content)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "sound",
    [RECORD, *(text.encode() for text in (CLEAN, SVC, HWR, PEN))],
    ids=["iso", "csv", "svc", "hwr", "json"],
)
@settings(max_examples=100)
@given(st.data())
def test_damage_gives_ink_or_an_ink_error(sound, data):
    start = data.draw(st.integers(0, len(sound)))
    patch = data.draw(st.binary(max_size=3) | st.text('09e-.,;"\n []', max_size=5).map(str.encode))
    with contextlib.suppress(kiosk.InkError):
        assert read_text(sound[:start] + patch + sound[start + len(patch) :]).down.any()
