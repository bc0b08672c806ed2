import numpy as np
import pytest

from kiosk import Gallery, InkError, Template
from kiosk.matching.gallery import SHORTLIST, search_key
from kiosk.synthetic import Signer
from tests.matching.inks import references
from tests.scans.variants import scan_of

PEOPLE = 2 * max(SHORTLIST.values())


@pytest.fixture(scope="module", params=["pen", "paper"])
def kind(request):
    return scan_of if request.param == "paper" else lambda ink: ink


@pytest.fixture(scope="module")
def templates(kind):
    return {str(seed): Template(map(kind, references(4, Signer(seed)))) for seed in range(PEOPLE)}


def test_the_writer_comes_first(templates, kind):
    gallery = Gallery(templates)
    for person in templates:
        ranking = gallery.identify(kind(Signer(int(person)).genuine(9)), top=3)
        scores = [verdict.score for _, verdict in ranking]
        assert ranking[0][0] == person
        assert len(scores) == 3 and scores == sorted(scores, reverse=True)


def test_somebody_who_is_not_enrolled_is_nobody(templates, kind):
    gallery, query = Gallery(templates), kind(Signer(3).genuine(9))
    assert gallery.identify(query)[0][1].accepted
    gallery.remove("3")
    assert not any(verdict.accepted for _, verdict in gallery.identify(query, top=PEOPLE))
    assert gallery.identify(kind(Signer(PEOPLE - 1).genuine(9)))[0][0] == str(PEOPLE - 1)


def test_a_crowd_raises_the_threshold_and_only_a_shortlist_is_loaded(templates, kind):
    loaded, query = [], kind(Signer(0).genuine(9))
    gallery = Gallery.lazy(lambda person: loaded.append(person) or templates.get(person, other))
    key, other = search_key(templates["0"].references), templates["1"]
    gallery.add("0", key)
    [(_, alone)] = gallery.identify(query)
    for number in range(2000):
        gallery.add(f"crowd-{number}", key[:1] + np.random.default_rng(number).bytes(len(key) - 1))
    person, crowded = gallery.identify(query)[0]
    assert alone == templates["0"].verify(query)
    assert (person, crowded.score) == ("0", alone.score)
    assert crowded.threshold > alone.threshold + 1
    assert len(loaded) == 1 + SHORTLIST[query.kind]


def test_an_empty_gallery_names_nobody_and_another_kind_of_ink_is_an_error():
    ink = Signer(0).genuine(0)
    assert Gallery({}).identify(ink) == []
    with pytest.raises(InkError, match="nobody has references of that kind"):
        Gallery({"0": Template([ink])}).identify(scan_of(ink))
