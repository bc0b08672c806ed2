"""The figures of docs/accuracy.md, in %, at the shipped calibration."""

from functools import cache, partial
from itertools import pairwise

import numpy as np
import pytest

from kiosk import Template
from kiosk.evaluation.distortions import paced, resampled, without_pressure
from kiosk.evaluation.habits import HABITS
from kiosk.evaluation.rates import equal_error_rate
from kiosk.matching.pen.error_rates import ERROR_RATES
from kiosk.matching.pen.explain import departures
from tests.matching.inks import changed

SVC = "svc2004-task2"


def unchanged(ink):
    return ink


@cache
def enrolled(writer):
    return Template(writer.genuine[:5])


def later(corpus, change=unchanged, template=enrolled):
    first = 5 if corpus.layout == "SigComp2009" else 10
    return [
        verdict
        for writer in corpus.writers
        for verdict in map(template(writer).verify, map(change, writer.genuine[first:]))
    ]


def forged(corpus, change=unchanged, template=enrolled):
    writers = [it for it in corpus.writers if corpus.layout != "folders" or it.genuine[10:]]
    return [v for it in writers for v in map(template(it).verify, map(change, it.forged))]


def accepted(verdicts):
    return 100 * np.mean([verdict.accepted for verdict in verdicts])


@cache
def usually_accepted(queries, corpus):
    return accepted(queries(corpus))


@pytest.mark.parametrize(
    ("name", "published"),
    list(zip((SVC, "susig-visual", "japanese", "sigcomp2009"), ERROR_RATES, strict=True)),
)
def test_the_published_error_rates_hold(corpus, name, published):
    own, others = later(corpus(name)), forged(corpus(name))
    scores = {"genuine": [it.score for it in own], "forged": [it.score for it in others]}
    assert 100 * equal_error_rate(**scores) <= published.equal_error + 0.7
    assert 100 - accepted(own) <= published.refused["balanced"] + 1
    assert accepted(others) <= published.forgeries_accepted["balanced"] + 0.7


@pytest.mark.parametrize("name", list(HABITS)[:10])
def test_an_ordinary_habit_costs_the_owner_little_and_gains_a_forger_nothing(corpus, name):
    svc, habit = corpus(SVC), HABITS[name]
    allowed = 10 if name.startswith(("stops", "signs")) else 3
    assert accepted(later(svc, habit)) >= usually_accepted(later, svc) - allowed
    assert accepted(forged(svc, habit)) < usually_accepted(forged, svc) + 1


@pytest.mark.parametrize("share", [0.9, 0.8, 0.67, 0.5])
def test_a_hurried_forgery_is_still_refused(corpus, share):
    assert accepted(forged(corpus(SVC), partial(paced, share=share))) <= 5


@pytest.mark.parametrize(
    ("strictness", "ceiling"), [("strict", 1), ("balanced", 3), ("lenient", 6)]
)
def test_poisoning_stays_inside_the_ceiling(corpus, strictness, ceiling):
    def poisoned(writer):
        template = Template(writer.genuine[:5], strictness=strictness)
        for forgery in writer.forged:
            template = template.learn(forgery)
        return template

    assert accepted(forged(corpus(SVC), template=poisoned)) <= ceiling


def test_staff_can_confirm_the_owners_refused_signatures_but_no_other_persons(corpus):
    writers, learnt = corpus(SVC).writers, []
    for writer, other in pairwise(writers):
        template = enrolled(writer)
        assert template.learn(other.genuine[0], confirmed=True) is template
        refused = [ink for ink in writer.genuine[10:] if not template.verify(ink).accepted]
        learnt += [template.learn(ink, confirmed=True).learned == (ink,) for ink in refused]
    assert np.mean(learnt) > 0.9


@pytest.mark.parametrize("name", [SVC, "susig-visual", "japanese"])
def test_the_picture_agrees_with_the_verdict(corpus, name):
    for writer in corpus(name).writers:
        for ink in (writer.genuine[-1], writer.forged[0]):
            verdict, found = enrolled(writer).verify(ink), departures(enrolled(writer), ink)
            warm = np.mean(found.departure[found.query.down] > 0.5)
            assert warm < 0.15 if verdict.accepted else warm > 0.5


@pytest.mark.parametrize("shares", [(1, 0, 0), (0.1, 0.7, 0.2), (0, 0, 1)])
def test_other_weights_get_thresholds_that_hold_the_ceiling(corpus, shares):
    weights = dict(zip(("log_gabor", "euler", "ddm"), shares, strict=True))
    verdicts = forged(corpus(SVC), template=lambda it: Template(it.genuine[:5], weights=weights))
    assert 0 < accepted(verdicts) <= 3


def test_a_slow_and_shaky_hand_earns_its_forgers_no_allowance(corpus):
    random = np.random.default_rng(0)

    def shaky(ink):
        slow = resampled(without_pressure(paced(ink, 3)), 60)
        x, y = random.normal(0, 0.3, (2, len(slow)))
        return changed(slow, x=slow.x + x, y=slow.y + y)

    def template(writer):
        return Template(map(shaky, writer.genuine[:5]))

    assert accepted(forged(corpus(SVC), shaky, template)) <= 4
    assert accepted(later(corpus(SVC), shaky, template)) >= 75
