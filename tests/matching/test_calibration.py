import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from kiosk.evaluation.logistic import PENALTY, logistic
from kiosk.matching.pen.calibration import Calibration, shipped
from tests.evaluation.conftest import write_site
from tests.matching.inks import OWNER, template


def test_the_logistic_fit_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    genuine, forged = random.normal((1, 0.5), size=(300, 2)), random.normal(size=(700, 2))
    peer = LogisticRegression(C=1 / (PENALTY * 1000), class_weight="balanced", tol=1e-8)
    peer.fit(np.concatenate([genuine, forged]), np.arange(1000) < 300)
    expected = np.append(peer.coef_, peer.intercept_)
    assert logistic(genuine, forged) == pytest.approx(expected, abs=0.01)


def test_a_site_can_fit_a_calibration_of_its_own(cli, tmp_path):
    site, output = write_site(tmp_path / "site", 5, ".csv"), tmp_path / "fit.json"
    assert cli("calibrate", site, "-o", output, "--cores", 1).status == 0
    fitted = template(calibration=Calibration.from_json(output.read_text()))
    assert fitted.verify(OWNER.genuine(20)).accepted
    assert fitted.verify(OWNER.genuine(20)) != template().verify(OWNER.genuine(20))

    output.write_text("notes")
    assert "not a calibration" in cli("calibrate", site, "-o", output).err
    assert output.read_text() == "notes"
    assert "at least 5 writers" in cli("calibrate", site / "p0", "-o", tmp_path / "few").err


def test_the_shipped_calibration_is_what_calibrate_gives(cli, shared, tmp_path):
    output = tmp_path / "fit.json"
    assert cli("calibrate", shared / "corpora" / "svc2004-task2", "-o", output).status == 0
    again = Calibration.from_json(output.read_text())
    for with_pressure in (True, False):
        ours, theirs = shipped().fit(with_pressure), again.fit(with_pressure)
        for matcher, factors in ours.coefficients.items():
            assert theirs.coefficients[matcher] == pytest.approx(factors, abs=0.1)
        assert theirs.thresholds["balanced"] == pytest.approx(ours.thresholds["balanced"], abs=0.1)


def test_the_threshold_carries_over_to_another_tablet(cli, shared):
    finished = cli("evaluate", shared / "corpora" / "sigcomp2009", "--protocol", "first", "--json")
    figures = json.loads(finished.out)
    assert figures["equal_error"]["skilled"]["fused"]["rate"] <= 0.01
    assert figures["one_try"]["balanced"]["skilled"]["rate"] <= 0.03
    assert figures["one_try"]["balanced"]["genuine"]["rate"] <= 0.05
