"""What `evtest` prints: the device's codes and ranges, then its events."""

import re

from drivers.decoders import evdev
from drivers.decoders.evdev import AbsRange
from drivers.recordings import lines
from drivers.recordings.evemu import Node

_IDS = re.compile(r"device ID: bus 0x([\da-f]+) vendor 0x([\da-f]+) product 0x([\da-f]+)")
_NAME = re.compile(r'^ *Input device name: "(.*)"', re.MULTILINE)
_PROPERTY = re.compile(r"Property type (\d{1,2})\b")
_DESCRIBED = re.compile(r"\b(Event type|Event code|Min|Max|Resolution) +(-?\d{1,9})\b")
_EVENT_LINE = re.compile(r"^ *Event: (.*)", re.MULTILINE)
_EVENT = re.compile(
    r"time ([\d.]+), (?:type (\d+) \([^)]*\), code (\d+) \([^)]*\), value (-?\w+)"
    r"|[-+>]+ (.+) [-+<]{4})"
)
_SYNC_CODES = {
    "SYN_REPORT": evdev.SYN_REPORT,
    "EV_SYN": evdev.SYN_REPORT,
    "Report Sync": evdev.SYN_REPORT,
    "SYN_DROPPED": evdev.SYN_DROPPED,
}


def parse(text: str) -> list[lines.Track]:
    node = _described(text.partition("Event: time")[0])
    for line in _EVENT_LINE.finditer(text):
        try:
            _add_event(node, line[1])
        except ValueError:
            raise lines.damaged(text, line.start()) from None
    return [node.track()]


def _described(head: str) -> Node:
    node = Node(properties=frozenset(map(int, _PROPERTY.findall(head))))
    if name := _NAME.search(head):
        node.name = name[1][: lines.LONGEST_NAME]
    if ids := _IDS.search(head):
        node.ids = lines.parse_ids(" ".join(ids.groups()))
    keys, kind, code = set(), 0, 0
    for word, number in _DESCRIBED.findall(head):
        if word == "Event type":
            kind = int(number)
        elif word == "Event code":
            code = int(number)
            if kind == evdev.EV_KEY:
                keys.add(code)
        elif kind == evdev.EV_ABS:
            part = {"Min": "low", "Max": "high", "Resolution": "resolution"}[word]
            node.axes[code] = node.axes.get(code, AbsRange(0, 0))._replace(**{part: int(number)})
    node.keys = frozenset(keys)
    return node


def _add_event(node: Node, line: str) -> None:
    if not (event := _EVENT.match(line)):
        raise ValueError(line)
    stamp, kind, code, value, sync = event.groups()
    t = lines.parse_stamp(stamp)
    if sync in _SYNC_CODES:
        node.add(t, evdev.EV_SYN, _SYNC_CODES[sync], 0)
    elif kind and int(kind) in (evdev.EV_KEY, evdev.EV_ABS):  # others may be printed in hex
        node.add(t, int(kind), int(code), int(value))
