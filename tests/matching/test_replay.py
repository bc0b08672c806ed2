from functools import partial

import numpy as np
import pytest

from kiosk.evaluation import distortions
from kiosk.evaluation.corpora import load_corpus
from kiosk.formats.images import parse
from kiosk.matching.replay import fingerprint, is_replay
from tests.matching.inks import OWNER, changed, references
from tests.scans.variants import VARIANTS, page_of, scan_of


def jittered(ink):
    x, y = np.random.default_rng(0).normal(0, 0.1, (2, len(ink)))
    return changed(ink, x=ink.x + x, y=ink.y + y)


COPIES = {
    "moved": partial(distortions.moved, shift=9 - 4j, degrees=5, scale=1.3),
    "at 60 Hz": partial(distortions.resampled, rate=60),
    "slower": lambda ink: changed(ink, t=ink.t * 1.1),
    "without hover": distortions.without_hover,
    "without pressure": distortions.without_pressure,
    "jittered and resampled": lambda ink: jittered(distortions.resampled(ink, 133)),
}


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_a_changed_copy_is_a_replay_and_a_new_signature_is_not(copy):
    earlier = [fingerprint(ink) for ink in references(20)]
    assert is_replay(fingerprint(copy(OWNER.genuine(7))), earlier)
    assert not is_replay(fingerprint(copy(OWNER.genuine(20))), earlier)


@pytest.mark.parametrize("variant", ["JPEG", "150 dpi", "photo, 3° left"])
def test_the_same_paper_scanned_again_is_a_replay(variant):
    *scans, new = map(scan_of, references(6))
    earlier = [fingerprint(ink) for ink in [*scans, OWNER.genuine(5)]]
    assert is_replay(fingerprint(parse(VARIANTS[variant](page_of(scans[2])))), earlier)
    assert not is_replay(fingerprint(new), earlier)


def test_a_fingerprint_of_an_unknown_format_is_an_error_and_not_a_pass():
    mark = fingerprint(OWNER.genuine(0))
    with pytest.raises(ValueError, match="newer version"):
        is_replay(mark, [b"\x09" + mark[1:]])


@pytest.mark.parametrize(
    ("corpus", "scanned_twice"),
    [("svc2004-task2", []), ("sigcomp2009", []), ("cedar", [("47", 4), ("47", 5), ("47", 12)])],
)
def test_no_real_signature_is_taken_for_a_replay(shared, corpus, scanned_twice):
    found = []
    for writer in load_corpus(shared / "corpora" / corpus).writers:
        marks = [fingerprint(ink) for ink in writer.genuine]
        found += [(writer.id, n + 1) for n, mark in enumerate(marks) if is_replay(mark, marks[:n])]
    assert found == scanned_twice
