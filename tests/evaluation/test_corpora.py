import shutil

import pytest

from kiosk import InkError
from kiosk.evaluation.corpora import load_corpus


def fill(folder, sample, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(sample / "p0/genuine/1.csv", folder / name)
    return folder


@pytest.mark.parametrize(
    ("layout", "id", "genuine", "forged"),
    [
        ("SVC2004", "7", ["U7S2.TXT", "u7s10.txt", "U7S20.TXT"], ["U7S21.TXT"]),
        ("SigComp2009", "002", ["genuines/NFI-00201002.hwr"], ["forgeries/NFI-00603002.hwr"]),
        ("CEDAR", "3", ["a/original_3_2.csv", "a/original_3_11.csv"], ["b/forgeries_3_1.csv"]),
        ("folders", "é 1", ["é 1/Genuine/9.csv", "é 1/Genuine/10.csv"], ["é 1/FORGED/U1S1.txt"]),
        ("folders", "x", ["x/genuine/1.csv"], []),
    ],
)
def test_each_layout_in_signing_order(site, tmp_path, layout, id, genuine, forged):
    others = ["readme.txt", ".hidden/genuine/1.csv"]
    corpus = load_corpus(fill(tmp_path, site, genuine + forged + others))
    [writer] = corpus.writers
    assert (corpus.layout, corpus.kind, writer.id) == (layout, "pen", id)
    assert writer.genuine_files == tuple(tmp_path / name for name in genuine)
    assert writer.forged_files == tuple(tmp_path / name for name in forged)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["notes.txt"], "no corpus here"),
        (["U1S1.TXT", "x/genuine/1.csv"], "several corpora"),
        (["task1/U1S1.TXT", "task2/U1S1.TXT"], "several corpora"),
    ],
)
def test_a_folder_that_is_not_one_corpus(site, tmp_path, names, cause):
    with pytest.raises(InkError, match=cause):
        load_corpus(fill(tmp_path, site, names))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("svc2004-task2", (40, 800, 800)),
        ("sigcomp2009", (79, 932, 620)),
        ("cedar", (55, 1320, 1320)),
    ],
)
def test_the_real_corpora(shared, name, counts):
    writers = load_corpus(shared / "corpora" / name).writers
    genuine, forged = zip(
        *((len(w.genuine_files), len(w.forged_files)) for w in writers), strict=True
    )
    assert (len(writers), sum(genuine), sum(forged)) == counts
