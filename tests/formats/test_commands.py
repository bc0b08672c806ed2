from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import kiosk
from kiosk.formats.writing import encode, write
from tests.formats.reading import samples


@pytest.fixture
def source(tmp_path, signature):
    write(signature, tmp_path / "in.csv")
    return tmp_path / "in.csv"


def test_convert_to_csv_loses_nothing(cli, source, signature):
    assert cli("convert", source, source.with_name("out.CSV")).status == 0
    assert samples(kiosk.read(source.with_name("out.CSV"))) == samples(signature)


def test_a_png_is_true_to_size_and_reads_back_as_a_scan(cli, source, signature):
    picture = source.with_name("out.png")
    assert cli("convert", source, picture).status == 0
    with Image.open(picture) as image:
        inked = np.flatnonzero((np.asarray(image) < 128).any(axis=0))
    assert np.ptp(inked) / 300 * 25.4 == pytest.approx(np.ptp(signature.x[signature.down]), abs=1)
    assert kiosk.read(picture).kind == "paper"
    assert "no pen samples" in cli("convert", picture, source.with_name("back.csv")).err


def test_an_svg_has_each_stroke_and_no_hover():
    ink = kiosk.Signature(
        t=[0, 0.1, 0.2, 0.3], x=[0, 20, 90, 5], y=[0, 9, 90, 1], down=[1, 1, 0, 1]
    )
    picture = ElementTree.fromstring(encode(ink, "svg"))
    assert picture.get("viewBox") == "0 0 26.00 15.00"
    assert picture[1].get("d") == "M3.00,3.00 3.00,3.00 23.00,12.00 M8.00,4.00 8.00,4.00"


def test_convert_replaces_a_file_only_when_told(cli, source):
    target = source.with_name("out.iso")
    target.write_text("precious")
    refused = cli("convert", source, target)
    assert (refused.status, target.read_text()) == (2, "precious")
    assert "--force" in refused.err
    assert cli("convert", source, target, "--force").status == 0
    assert kiosk.read(target).kind == "pen"
    assert sorted(file.name for file in source.parent.iterdir()) == ["in.csv", "out.iso"]


def test_an_unknown_format_writes_nothing(cli, source):
    refused = cli("convert", source, source.with_name("out.pdf"))
    assert refused.status == 2
    assert "out.pdf: cannot write" in refused.err
    assert not source.with_name("out.pdf").exists()


def test_synth_is_repeatable_and_never_replaces_other_files(cli, tmp_path):
    small = ("synth", tmp_path, "--people", 2, "--genuine", 2, "--forged", 1)
    assert cli(*small, "--seed", 1).status == 0
    files = sorted(tmp_path.rglob("*.csv"))
    assert [file.relative_to(tmp_path).as_posix() for file in files] == [
        f"{person}/{name}.csv"
        for person in (1001, 1002)
        for name in ("forged/01", "genuine/01", "genuine/02")
    ]
    assert len({file.read_bytes() for file in files}) == 6
    assert cli(*small, "--seed", 1).status == 0
    assert cli(*small, "--seed", 2).status == 2
