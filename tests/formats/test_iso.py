import re
from base64 import b64encode

import pytest

import kiosk
from kiosk.formats.writing import encode
from kiosk.synthetic import as_mouse
from tests.formats.reading import read_text, refusal, stroke_lengths

START = "53444900 20313000"
# X and Y at 1000 a metre, T at 1000 a second, F from 0 to 200, and three points.
RECORD = bytes.fromhex(
    f"{START} C140 80CFA0 80CFA0 80CFA0 60000000C8 00 00 000003"
    "84B0 7FFF 0000 0000  84B1 8000 000A 0064  84B3 8002 0014 00C8"
)


def test_a_record_is_read_to_the_letter():
    signature = read_text(RECORD)
    assert signature.x.tolist() == [1200, 1201, 1203]
    assert signature.y.tolist() == [-1, 0, 2]
    assert signature.t.tolist() == [0, 0.01, 0.02]
    assert signature.pressure.tolist() == [0, 0.5, 1]
    assert signature.down.all()


def test_a_record_is_written_to_the_letter():
    signature = kiosk.Signature(t=[5, 5.01], x=[1, 2], y=[-1, 0], down=[1, 0], pressure=[1, 0])
    assert encode(signature, ".iso") == bytes.fromhex(
        f"{START} C160"
        "E0FC3580328064 E0FC357FCE8000 E0FC35000001F4 E0FC350000C350 00 00 00 000002"
        "8032 7FCE 0000 C350 01  8064 8000 01F4 0000 00"
    )


def test_an_earlier_release_s_record_without_ranges_is_read():
    record = f"{START} C160 80FC35 80FC35 80FC35 600000FFFF 00 00 00 000001 8032 7FCE 0000 FFFF 01"
    assert read_text(bytes.fromhex(record)).y.tolist() == [-1]


def test_a_clock_that_runs_over_keeps_going():
    record = f"{START} C100 00 00 80CFA0 0000 000002 8000 8000 FFFA 8001 8001 0004"
    assert read_text(bytes.fromhex(record)).duration == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("name", "strokes", "first", "last"),
    [
        ("asNEW.sign", [43, 55, 39], (699, 313, 0), (854, 379, 52)),
        ("newA.sign", [47, 54, 50], (651, 352, 0), (775, 496, 40)),
    ],
)
def test_another_system_s_records(shared, name, strokes, first, last):
    signature = kiosk.read(shared / "ink-samples" / name)
    assert stroke_lengths(signature) == strokes
    assert signature.duration == pytest.approx((sum(strokes) - 1) / 200)
    for row, point in ((0, first), (-1, last)):
        x, y, pressure = signature.x[row], signature.y[row], signature.pressure[row]
        assert (x * 11.812, y * 11.812, pressure * 512) == pytest.approx(point)


@pytest.mark.parametrize("change", [lambda signature: signature, as_mouse])
def test_a_round_trip_keeps_every_row_and_channel(signature, change):
    written = change(signature)
    again = read_text(encode(written, ".iso"))
    assert again.channels.keys() == written.channels.keys()
    assert (again.down == written.down).all()
    assert again.t == pytest.approx(written.t - written.t[0], abs=5e-4)
    for name in written.channels.keys() - {"t", "down"}:
        assert again.channels[name] == pytest.approx(written.channels[name], abs=0.011)


def test_a_signature_longer_than_a_millisecond_clock_is_written_whole():
    slow = kiosk.Signature(t=[0, 100, 100.01], x=[0, 1, 2], y=[0, 1, 2], down=[1, 1, 1])
    assert read_text(encode(slow, ".iso")).t.tolist() == [0, 100, 100.01]


def test_a_record_cut_anywhere_is_refused():
    for end in range(8, len(RECORD)):
        assert "cut short" in refusal(RECORD[:end])


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (RECORD.replace(b" 10\0", b"020\0"), "2014 edition"),
        (RECORD.replace(b" 10\0", b"030\0"), "version '030"),
        (RECORD.replace(b"\0\0\0\0\3", b"\0\0\xff\xff\xff"), "past the limit of 200,000"),
        (RECORD.replace(b"\0\0\0\0\3", b"\0\x80\0\0\3") + b"\0\5abc", "cut short"),
        (bytes.fromhex(f"{START} C000 00 00 0000 000001 8000 8000"), "no time channel"),
        (bytes.fromhex(f"{START} 0100 80CFA0 0000 000001 0000"), "no X and Y"),
    ],
)
def test_other_editions_and_broken_records_are_refused_by_name(record, cause):
    assert cause in refusal(record)


@pytest.mark.parametrize("padding", [b"\r\n", bytes(512)])
def test_bytes_after_a_record_are_passed_over(padding):
    assert read_text(RECORD + padding).x.tolist() == [1200, 1201, 1203]


def test_a_file_of_two_records_is_not_taken_for_its_first():
    assert "more than one" in refusal(RECORD + RECORD)


@pytest.mark.parametrize(
    ("content", "form"),
    [
        *((b64encode(bytes(wrapper) + RECORD), "base64") for wrapper in range(3)),
        (b"\x5f\x2e\x06" + bytes(6), "compact form"),
        (b"\x7f\x2e\x08\x81\x06" + bytes(6), "compact form"),
        (b'<?xml version="1.0"?><a xmlns="http://standards.iso.org/iso-iec/19794/-7"/>', "XML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_form_that_is_not_read_is_named(content, form):
    assert re.search(f"this is ISO 19794-7 in (the )?{form}", refusal(content))
