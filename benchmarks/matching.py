"""One verification, beside what a user would write instead with NumPy and dtaidistance."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from dtaidistance import dtw_ndim

from benchmarks.inks import HANDS
from benchmarks.timing import Timing, median, milliseconds
from kiosk import Signature, Template
from kiosk.evaluation.corpora import load_corpus
from kiosk.formats.images import parse
from kiosk.formats.writing import encode
from kiosk.ink.signature import Floats
from kiosk.matching.template import warm_up
from kiosk.synthetic import Signer

CORPORA = [
    Path("../shared/corpora", name) for name in ("svc2004-task2", "susig-visual", "sigcomp2009")
]
# How many times as fast as the peer a verification should be.
LEAST, TARGETS = 2.0, {"svc2004": 4.0, "susig": 8.0, "initial": 2.5}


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
        yield from _race(name, [[hand(n) for n in range(25)]])
    for folder in filter(Path.is_dir, CORPORA):
        corpus = load_corpus(folder)
        people = [writer.genuine[:8] + writer.forged[:3] for writer in corpus.writers]
        yield from _race(f"a real signature of {folder.name}", people)
    yield from _scans()


def _race(name: str, people: list[list[Signature]]) -> Iterator[Timing]:
    """Each person's first five are the references. Taking turns, both sides meet the same noise."""
    taken = []
    for inks in people:
        references = inks[:5]
        runners = (
            Template(references).verify,
            Peer(references).verify,
            partial(_ours_from_the_start, references),
            partial(_peer_from_the_start, references),
        )
        taken += [[min(milliseconds(partial(it, ink), 3)) for it in runners] for ink in inks[5:]]
    jobs = f"verify {name}", f"prepare five references, then verify {name}"
    medians = np.median(taken, axis=0).reshape(2, 2).tolist()
    targets = next((it for part, it in TARGETS.items() if part in name), LEAST), LEAST
    for job, (own, theirs), target in zip(jobs, medians, targets, strict=True):
        yield Timing("library", job, own)
        beside = f"… beside the peer's {theirs:.3g} ms"
        yield Timing("library", beside, theirs / own, "times as fast", at_least=target)


def _ours_from_the_start(references: list[Signature], query: Signature) -> float:
    return Template(references).verify(query).score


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
