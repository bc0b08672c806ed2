"""The protocol of Kalera, Srihari and Xu: single pairs, and identification by nearest neighbours.

The first two thirds of each writer's samples train and the rest test, so both share their writers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kiosk.evaluation.corpora import Corpus, Writer
from kiosk.evaluation.parallel import in_parallel
from kiosk.evaluation.rates import equal_error_rate
from kiosk.ink.errors import InkError
from kiosk.ink.kinds import Ink
from kiosk.ink.scan import Bitmap, Scan
from kiosk.ink.signature import Floats
from kiosk.matching.published.gsc import BITS, gsc_bits
from kiosk.matching.published.kalera import Bayes, nearest_writer, similarities
from kiosk.matching.published.kalera_drawing import drawn, levelled, strokes_of

NEIGHBOURS = (1, 2, 3, 5, 10, 15)


@dataclass(frozen=True)
class Result:
    writers: int
    training_pairs: dict[str, int]
    test_pairs: dict[str, int]
    bayes: Bayes
    genuine_refused: float
    skilled_accepted: float
    equal_error: float
    known: int
    queries: int
    identified: dict[int, float]
    """The share of queries given to the right writer, by the number of neighbours."""

    def lines(self) -> Iterator[str]:
        yield f"The protocol of Kalera et al.: {self.writers} writers"
        for name, pairs in (("Training", self.training_pairs), ("Test", self.test_pairs)):
            yield f"{name} pairs: {pairs['same']:,} genuine, {pairs['different']:,} with a forgery"
        yield (
            f"Mean similarity: same writer {self.bayes.same_writer:.3f}, "
            f"different writer {self.bayes.different_writer:.3f}; "
            f"variance {self.bayes.variance:.4f}"
        )
        yield (
            f"Bayes decision: {self.genuine_refused:.2%} of genuine pairs refused, "
            f"{self.skilled_accepted:.2%} of forged pairs accepted"
        )
        yield f"Equal error rate: {self.equal_error:.2%}"
        yield f"Identification of {self.queries:,} signatures among {self.known:,}:"
        yield from (f"  k = {k:<2} {share:8.2%}" for k, share in self.identified.items())


@dataclass(frozen=True)
class _Samples:
    writer: str
    genuine: Bitmap
    forged: Bitmap


def training_count(samples: int) -> int:
    return 2 * samples // 3


def run(corpus: Corpus, cores: int | None = None) -> Result:
    """Pen data is levelled and drawn first, like the paper's database B."""
    training, test = zip(*in_parallel(_split, corpus.writers, "Encoding", cores), strict=True)
    taught, tried = _pairs(training), _pairs(test)
    if not all(map(len, (*taught.values(), *tried.values()))):
        raise InkError("this protocol needs a writer with 4 genuine signatures and 2 forgeries")
    bayes = Bayes.fit(**taught)
    same, different = bayes.log_ratio(tried["same"]), bayes.log_ratio(tried["different"])
    (known, names), (queries, truth) = _labelled(training), _labelled(test)
    table = similarities(queries, known)
    return Result(
        writers=len(training),
        training_pairs={name: len(pairs) for name, pairs in taught.items()},
        test_pairs={name: len(pairs) for name, pairs in tried.items()},
        bayes=bayes,
        genuine_refused=float(np.mean(same < 0)),
        skilled_accepted=float(np.mean(different >= 0)),
        equal_error=equal_error_rate(genuine=same, forged=different),
        known=len(known),
        queries=len(queries),
        identified={
            k: float(np.mean(np.equal([nearest_writer(row, names, k) for row in table], truth)))
            for k in NEIGHBOURS
        },
    )


def _split(writer: Writer) -> tuple[_Samples, _Samples]:
    genuine, forged = (
        np.split(_bits(inks), [training_count(len(inks))])
        for inks in (writer.genuine, writer.forged)
    )
    return _Samples(writer.id, genuine[0], forged[0]), _Samples(writer.id, genuine[1], forged[1])


def _bits(inks: Sequence[Ink]) -> Bitmap:
    scans = (ink if isinstance(ink, Scan) else drawn(levelled(strokes_of(ink))) for ink in inks)
    return np.array([gsc_bits(scan.ink) for scan in scans], bool).reshape(-1, BITS)


def _pairs(writers: Sequence[_Samples]) -> dict[str, Floats]:
    same = [similarities(w.genuine, w.genuine)[np.triu_indices(len(w.genuine), 1)] for w in writers]
    different = [similarities(w.genuine, w.forged).ravel() for w in writers]
    return {"same": np.concatenate(same), "different": np.concatenate(different)}


def _labelled(writers: Sequence[_Samples]) -> tuple[Bitmap, list[str]]:
    names = [samples.writer for samples in writers for _ in samples.genuine]
    return np.concatenate([samples.genuine for samples in writers]), names
