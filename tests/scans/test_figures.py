"""The figures in docs/scans.md, on a few writers. The bounds leave room for so small a sample."""

from dataclasses import replace

import pytest

from kiosk.evaluation import known_forms, paper
from kiosk.evaluation.corpora import load_corpus


def sample(shared, name, writers):
    corpus = load_corpus(shared / "corpora" / name)
    forged = [writer for writer in corpus.writers if writer.forged_files]
    return replace(corpus, writers=tuple(forged[:writers]))


@pytest.mark.long
def test_three_answers_with_shipped_and_cross_fitted_thresholds(shared):
    corpora = [sample(shared, name, 6) for name in ("cedar", "sigcomp2009-scans")]
    records = [finding.records[0] for finding in paper.outcomes(corpora, counts=[5], cores=1)]
    assert [record["thresholds"] for record in records] == ["shipped", "fitted on the others"] * 2
    for record in records[::2]:
        assert record["skilled"]["accepted"] <= 0.02
        assert record["genuine"]["refused"] <= 0.03
        assert record["genuine"]["accepted"] >= 0.5
        assert record["strangers"]["refused"] >= 0.96


def test_a_card_names_a_stranger_and_accepts_nobody(shared):
    pen, scans = (sample(shared, name, 5) for name in ("sigcomp2009", "sigcomp2009-scans"))
    [finding] = paper.pen_against_paper(pen, scans, counts=[1], cores=1)
    [record] = finding.records
    # Each writer has 12 signatures, of which one is on the card.
    assert record["genuine"]["queries"] == 5 * 11
    assert record["genuine"]["review"] >= 0.9 and record["strangers"]["refused"] >= 0.9


def test_cheques_read_as_white_paper_does(shared):
    [finding] = known_forms.on_forms(sample(shared, "cedar", 3), shared / "corpora/cheques", 1)
    [counts] = finding.records
    assert counts["unsigned, blank"] == 3
    on_white = sum(count for what, count in counts.items() if what.startswith("accepted"))
    assert counts["accepted on white, accepted on the form"] == pytest.approx(on_white, abs=1)
