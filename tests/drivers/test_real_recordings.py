"""Recordings of real hardware, against the values that other decoders made of them."""

import csv
import math

import numpy as np
import pytest

import kiosk
from drivers.events import Connected, PenEvent
from drivers.recordings.reading import read_tracks
from tests.drivers.serial_tablets import Isdv4, isdv4_packet

# Rows, strokes, counts a millimetre in x and y, full pressure, and counts a degree.
RECORDINGS = {
    "wacom-pth660-three-strokes.hid": (838, 3, 200, 200, 8191, 1),
    "wacom-pth660-eraser.hid": (480, 0, 200, 200, 8191, 1),
    "ntrig-duosense.hid": (1543, 7, 9600 / 256.3, 7200 / 144.1, 256, None),
    "ntrig-duosense.evemu": (1341, 7, 37, 50, 256, None),
    "atmel-maxtouch.hid": (503, 3, 4095 / 256, 4095 / 144, 255, None),
    "wacom-ctl460-opaque.hid": (3613, 6, 100, 100, 1023, None),
    "wacom-cintiq12wx.evemu": (362, 1, 200, 200, 1023, math.radians(57)),
    "dell-canvas.evemu": (978, 1, 100, 100, 4095, math.radians(5730)),
    "uclogic-wp5540u.evemu": (506, 1, 235, 323, 1023, None),
    "wacom-serial-x201t.evtest": (1007, 5, 100, 100, 255, None),
}
WITH_INK = [name for name, (_, strokes, *_) in RECORDINGS.items() if strokes]


def expected_rows(shared, name):
    with (shared / "recordings" / f"{name}.csv").open() as file:
        return [{k: float(v or 0) for k, v in row.items()} for row in csv.DictReader(file)]


def is_ink(row):
    if "tip" in row:
        return bool(row["tip"] and not row["invert"] and not row["eraser"])
    return bool(row["touch"] and not row["tool_rubber"])


def in_units(rows, name):
    """Columns in millimetres, shares and degrees."""
    _, _, x, y, pressure, tilt = RECORDINGS[name]
    scales = {"x": x, "y": y, "pressure": pressure}
    scales |= {"tilt_x": tilt, "tilt_y": tilt} if tilt else {}
    return {key: np.array([row[key] for row in rows]) / scale for key, scale in scales.items()}


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_row_is_decoded(shared, name):
    track = read_tracks((shared / "recordings" / name).read_text())[0]
    decoder = track.identity.decoder()
    events = [event for packet in track.packets for event in decoder.decode(*packet)]
    rows = expected_rows(shared, name)
    assert len(events) == len(rows) == RECORDINGS[name][0]
    assert [event.t for event in events] == [row["time"] for row in rows]
    assert [event.contact for event in events] == [is_ink(row) for row in rows]
    # Where a report has no position, Linux holds the last one and we mark the pen out of range.
    placed = [n for n, event in enumerate(events) if event.in_range or "opaque" not in name]
    for channel, values in in_units([rows[n] for n in placed], name).items():
        assert [getattr(events[n], channel) for n in placed] == pytest.approx(values), channel


@pytest.mark.parametrize("name", WITH_INK)
def test_a_recording_is_read_as_its_strokes(shared, name):
    signature = kiosk.read(shared / "recordings" / name)
    ink = [row for row in expected_rows(shared, name) if is_ink(row)]
    columns = in_units(ink, name)
    assert len(signature.strokes) == RECORDINGS[name][1]
    assert set(signature.channels) == {"t", "down", *columns}
    for channel, values in columns.items():
        assert signature.channels[channel][signature.down] == pytest.approx(values), channel
    assert signature.duration == pytest.approx(ink[-1]["time"] - ink[0]["time"], abs=1e-5)
    assert np.hypot(signature.x, signature.y).min() > 0, "a pen that leaves is not at the origin"


@pytest.mark.parametrize("name", WITH_INK)
def test_convert_keeps_every_sample(shared, name, cli, tmp_path):
    source, target = shared / "recordings" / name, tmp_path / "ink.csv"
    assert cli("convert", source, target).status == 0
    np.testing.assert_equal(kiosk.read(target).channels, kiosk.read(source).channels)


def test_the_eraser_leaves_no_ink(shared, cli, tmp_path):
    result = cli("convert", shared / "recordings/wacom-pth660-eraser.hid", tmp_path / "ink.csv")
    assert result.status == 2
    assert "there is no ink" in result.err


def test_the_x201t_values_come_through_the_serial_driver(shared, plug, find):
    rows = expected_rows(shared, "wacom-serial-x201t.evtest")
    tablet = plug(Isdv4)
    finder = find(port=tablet.port, protocol="isdv4")
    finder.next(Connected)
    finder.until(tablet.streaming.is_set)
    for row in rows:
        x, y, pressure = (int(row[key]) for key in ("x", "y", "pressure"))
        switches = row["touch"] + 2 * row["stylus"] + 4 * (row["stylus2"] or row["tool_rubber"])
        near = bool(row["tool_pen"] or row["tool_rubber"])
        tablet.send(isdv4_packet(x, y, pressure, switches=int(switches), near=near))
    tablet.send(isdv4_packet(100, 100))
    finder.until(lambda: finder.events and finder.events[-1][1:3] == (1, 1))
    ink = [(e.x, e.y) for e in finder.events if isinstance(e, PenEvent) and e.contact]
    assert ink == [(row["x"] / 100, row["y"] / 100) for row in rows if is_ink(row)]
