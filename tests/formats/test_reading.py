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
