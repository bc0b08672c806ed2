"""One verification, beside what a user would write instead with NumPy and dtaidistance."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import numpy as np
from dtaidistance import dtw_ndim

from benchmarks.inks import HANDS
from benchmarks.timing import Timing, median, milliseconds
from kiosk import Signature, Template
from kiosk.formats.images import parse
from kiosk.formats.writing import encode
from kiosk.ink.signature import Floats
from kiosk.matching.template import warm_up
from kiosk.synthetic import Signer


class Peer:
    """Eight standardised time functions, and the mean of five warped distances."""

    def __init__(self, references: list[Signature]) -> None:
        self._tables = list(map(_time_functions, references))

    def verify(self, query: Signature) -> float:
        table = _time_functions(query)
        return sum(dtw_ndim.distance_fast(table, each) for each in self._tables) / 5

    def spread(self) -> float:
        """Without it, no one threshold serves everybody."""
        return sum(dtw_ndim.distance_fast(*two) for two in combinations(self._tables, 2)) / 10


def run() -> Iterator[Timing]:
    warm_up()
    for name, hand in HANDS.items():
        references, queries = [hand(n) for n in range(5)], [hand(n) for n in range(5, 25)]
        ours, peer = Template(references), Peer(references)
        yield from _race(f"verify {name}", ours.verify, peer.verify, queries)
        yield from _race(
            f"prepare five references, then verify {name}",
            lambda query, references=references: Template(references).verify(query),
            partial(_peer_from_the_start, references),
            queries,
        )
    yield from _scans()


def _race(what: str, ours: Callable, peer: Callable, queries: list[Signature]) -> Iterator[Timing]:
    """They take turns, so that both meet the same noise."""
    taken = [
        [min(milliseconds(partial(verify, query), 3)) for verify in (ours, peer)]
        for query in queries
    ]
    own, theirs = np.median(taken, axis=0).tolist()
    yield Timing("library", what, own)
    beside = f"… beside the peer's {theirs:.3g} ms"
    yield Timing("library", beside, theirs / own, "times as fast", at_least=2)


def _peer_from_the_start(references: list[Signature], query: Signature) -> float:
    peer = Peer(references)
    return peer.verify(query) / peer.spread()


def _time_functions(ink: Signature) -> Floats:
    x, y, pressure = ink.x[ink.down], ink.y[ink.down], ink.pressure[ink.down]
    vx, vy = np.gradient(x), np.gradient(y)
    heading = np.arctan2(vy, vx)
    table = np.c_[x, y, vx, vy, np.hypot(vx, vy), np.cos(heading), np.sin(heading), pressure]
    return np.ascontiguousarray((table - table.mean(axis=0)) / (table.std(axis=0) + 1e-9))


def _scans() -> Iterator[Timing]:
    """What was worked out for a scan is kept, so each is timed once only."""
    files = [encode(Signer(1).genuine(n), "png") for n in range(30)]
    yield Timing("library", "read a scan", median(milliseconds(partial(parse, files[0]))))
    template, queries = Template(map(parse, files[:5])), map(parse, files[5:])
    yield Timing("library", "prepare five scans", milliseconds(template.prepare, 1)[0])
    taken = median([milliseconds(partial(template.verify, query), 1)[0] for query in queries])
    yield Timing("library", "verify a scan", taken)
