from functools import partial

import numpy as np
import pytest

from kiosk import Signature
from kiosk.evaluation import distortions
from kiosk.evaluation.habits import HABITS
from kiosk.formats.images import parse
from kiosk.matching.replay import ReplayDigests, is_replay, pen, replay_digest
from tests.matching.inks import OWNER, changed, drawn, references
from tests.scans.variants import VARIANTS, page_of, scan_of


def jittered(ink):
    x, y = np.random.default_rng(0).normal(0, 0.1, (2, len(ink)))
    return changed(ink, x=ink.x + x, y=ink.y + y)


def cut(ink, start, stop):
    inked = np.flatnonzero(ink.down)
    rows = slice(inked[int(start * len(inked))], inked[int(stop * len(inked)) - 1] + 1)
    return Signature(**{name: values[rows] for name, values in ink.channels.items()})


COPIES = {
    "moved": partial(distortions.moved, shift=9 - 4j, degrees=5, scale=1.3),
    "at 60 Hz": partial(distortions.resampled, rate=60),
    "slower": lambda ink: changed(ink, t=ink.t * 1.1),
    "without hover": distortions.without_hover,
    "without pressure": distortions.without_pressure,
    "jittered and resampled": lambda ink: jittered(distortions.resampled(ink, 133)),
    "cut at the end": partial(cut, start=0, stop=0.95),
    "cut at both ends": partial(cut, start=0.1, stop=0.85),
    "cut and slower": lambda ink: distortions.paced(cut(ink, 0.05, 1), 1.2),
    **{name: habit for name, habit in HABITS.items() if "stroke" not in name or "mid" in name},
}


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_a_changed_copy_is_a_replay_and_a_new_signature_is_not(copy):
    earlier = [replay_digest(ink) for ink in references(20)]
    assert is_replay(copy(OWNER.genuine(7)), earlier)
    assert not is_replay(copy(OWNER.genuine(20)), earlier)


@pytest.mark.parametrize("variant", ["JPEG", "150 dpi", "photo, 3° left"])
def test_the_same_paper_scanned_again_is_a_replay(variant):
    *scans, new = map(scan_of, references(6))
    earlier = [replay_digest(ink) for ink in [*scans, OWNER.genuine(5)]]
    assert is_replay(parse(VARIANTS[variant](page_of(scans[2]))), earlier)
    assert not is_replay(new, earlier)


def test_a_digest_of_an_unknown_format_is_an_error_and_not_a_pass():
    mark = replay_digest(OWNER.genuine(0))
    with pytest.raises(ValueError, match="newer version"):
        is_replay(OWNER.genuine(1), [b"\x09" + mark[1:]])


@pytest.mark.parametrize(
    ("name", "filed_twice"),
    [
        ("svc2004-task2", []),
        ("sigcomp2009", []),
        ("japanese", []),
        ("susig-visual", [("113", 10)]),
        ("cedar", [("47", 4), ("47", 5), ("47", 12)]),
    ],
)
def test_no_real_signature_is_taken_for_a_replay(corpus, name, filed_twice):
    found = []
    for writer in corpus(name).writers:
        inks = writer.genuine
        digests = list(map(replay_digest, inks))
        found += [(writer.id, n + 1) for n, ink in enumerate(inks) if is_replay(ink, digests[:n])]
    assert found == filed_twice


@pytest.mark.parametrize(("start", "stop"), [(0, 0.95), (0.05, 1), (0.1, 0.9)])
def test_real_references_that_are_cut_are_replays(corpus, start, stop):
    for writer in corpus("svc2004-task2").writers:
        digests = list(map(replay_digest, writer.genuine[:5]))
        assert all(is_replay(cut(ink, start, stop), digests) for ink in writer.genuine[:2])


def test_a_whole_copy_is_found_however_many_signatures_are_like_it(corpus):
    for writer in corpus("japanese").writers[-3:]:
        earlier = ReplayDigests(map(replay_digest, writer.genuine))
        for copy in (COPIES["at 60 Hz"], HABITS["signs 25% slower"], jittered):
            assert earlier.is_replay(copy(writer.genuine[2]))


def test_a_cut_copy_is_found_among_thousands_that_were_added_bit_by_bit():
    earlier = ReplayDigests()
    for start, stop in ((0, 100), (100, 500), (500, 1200)):
        assert not earlier.is_replay(OWNER.genuine(stop - 1))
        earlier.add(replay_digest(OWNER.genuine(n)) for n in range(start, stop))
        assert earlier.is_replay(cut(OWNER.genuine(stop - 1), 0.1, 0.85))
    assert all(earlier.is_replay(cut(OWNER.genuine(n), 0.05, 1)) for n in range(0, 1200, 100))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-312, 1e-320])
def test_ink_of_subnormal_size_gives_the_kernels_only_finite_numbers(scale):
    ink = OWNER.genuine(0)
    digest = replay_digest(changed(ink, x=ink.x * scale, y=ink.y * scale))
    assert np.isfinite(pen._trace_in(digest[1:]).path).all()
    assert not is_replay(OWNER.genuine(1), [digest])


@pytest.mark.parametrize("count", [30, 200, 2000])
def test_a_stored_dot_or_line_makes_no_signature_a_replay(count):
    random, along = np.random.default_rng(count), np.linspace(0, 30, count)
    marks = [
        drawn(slope * along + x, y, seconds=count / 200)
        for slope in (0, 1)
        for x, y in random.normal(0, 0.03, (5, 2, count))
    ]
    for digest in map(replay_digest, marks):
        assert not any(is_replay(ink, [digest]) for ink in references(5))
