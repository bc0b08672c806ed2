"""From a recording of any kind to pen events, through the decoders that live devices use."""

import math
import re
from collections.abc import Callable

from drivers.cleaning import Cleaner
from drivers.digitizer import DeviceError
from drivers.events import PenEvent
from drivers.recordings import evemu, evtest, hid_recorder, serial_log
from drivers.recordings.lines import Track

# hid-recorder opens with its descriptor spelt out in comments, which can be this long.
_HEAD_CHARACTERS = 1_000_000
_FIRST_SIGN = re.compile(
    r"""^[ \t]*(?:
        (?P<serial>S:\ (?:wacom[45]|isdv4)\b)
        | (?P<hid>R:\ \d+\ [\da-fA-F]{2}\b)
        | (?P<evemu>A:\ [\da-fA-F]{2}\ -?\d|E:\ \d+\.\d+\ [\da-fA-F]{4}\ )
        | (?P<evtest>Input\ driver\ version|Event:\ time\ \d)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_PARSERS: dict[str | None, Callable[[str], list[Track]]] = {
    "serial": serial_log.parse,
    "hid": hid_recorder.parse,
    "evemu": evemu.parse,
    "evtest": evtest.parse,
}


def is_recording(text: str) -> bool:
    return _FIRST_SIGN.search(text, endpos=_HEAD_CHARACTERS) is not None


def read_tracks(text: str) -> list[Track]:
    if not (sign := _FIRST_SIGN.search(text, endpos=_HEAD_CHARACTERS)):
        raise DeviceError("not a hid-recorder, evemu, evtest or serial recording")
    return _PARSERS[sign.lastgroup](text)


def read_events(text: str) -> list[PenEvent]:
    """The pen's events, cleaned. Of several interfaces, the one with the most ink counts."""
    pens, refusals = [], []
    for track in read_tracks(text):
        if track.packets:
            try:
                pens.append(_events(track))
            except DeviceError as refusal:
                refusals.append(refusal)
    if not pens:
        raise refusals[0] if refusals else DeviceError("the recording holds no input")
    return max(pens, key=lambda events: sum(event.contact for event in events))


def _events(track: Track) -> list[PenEvent]:
    decoder = track.identity.decoder()
    start = track.packets[0][0]  # near zero, where a float still resolves microseconds
    samples = [sample for t, data in track.packets for sample in decoder.decode(t - start, data)]
    if len(samples) > 3 and all(t == start for t, _ in track.packets):
        raise DeviceError("the recording's clock does not advance")
    cleaner = Cleaner(streams=decoder.sensor.streams)
    cleaned = cleaner.clean(samples) + cleaner.silence(math.inf)
    # The cleaner has ended the stroke before any lost samples.
    return [sample for sample in cleaned if isinstance(sample, PenEvent)]
