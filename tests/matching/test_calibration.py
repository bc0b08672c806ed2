import json

import numpy as np
import pytest

from kiosk.evaluation.logistic import PENALTY, logistic
from kiosk.matching.pen import calibration
from kiosk.matching.pen.calibration import Calibration, shipped
from kiosk.matching.pen.matchers import MATCHERS
from kiosk.matching.template import Template
from tests.evaluation.conftest import write_site
from tests.matching.inks import OWNER, template


def test_the_logistic_fit_finds_the_likelihood_ratio_of_two_normal_classes():
    random = np.random.default_rng(0)
    genuine, forged = random.normal((1, 0.5), size=(30_000, 2)), random.normal(size=(70_000, 2))
    found = logistic(np.concatenate([genuine, forged]), np.repeat([1.0, -1.0], [30_000, 70_000]))
    assert found == pytest.approx([1, 0.5, -(1 + 0.5**2) / 2], abs=0.025)


@pytest.mark.parametrize("seed", range(20))
def test_no_small_change_within_the_limits_improves_a_logistic_fit(seed):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(100, 12)) @ (random.normal(size=(12, 12)) + 10 * (seed % 2))
    signs = np.where(
        rows @ random.normal(size=12) + random.normal(size=100) * (seed % 3) > 0, 1, -1
    )
    most = np.where(random.random(12) < 0.8, -random.random(12) * (seed % 5) / 4, np.inf)

    def loss(fit):
        each = np.logaddexp(0, -signs * (rows @ fit[:-1] + fit[-1]))
        penalty = PENALTY * np.sum((fit[:-1] * (rows.std(axis=0) + 1e-3)) ** 2)
        return (each[signs > 0].mean() + each[signs < 0].mean() + penalty) / 2

    best, limits = logistic(rows, signs.astype(float), most), np.append(most, np.inf)
    assert (best <= limits + 1e-12).all()
    for change in 1e-5 * np.concatenate([np.eye(13), -np.eye(13)]):
        assert loss(np.minimum(best + change, limits)) > loss(best) - 1e-11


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


def test_a_factor_keeps_within_its_limit():
    rows = np.random.default_rng(0).normal(size=(200, 2))
    free, bounded = (
        logistic(rows, np.sign(rows.sum(axis=1)), most) for most in (None, np.array([-1, np.inf]))
    )
    assert free[0] > 0
    assert bounded[0] == pytest.approx(-1)


@pytest.mark.parametrize("with_pressure", [True, False])
def test_no_difference_ever_raises_a_score(with_pressure):
    for name, matcher in MATCHERS.items():
        factors = shipped().fit(with_pressure).coefficients[name]
        assert max(factors[distance] for distance in matcher.DISTANCES) <= 0
        assert min(factors[distance] for distance in matcher.DISTANCES) < 0


def test_a_calibration_of_the_released_matchers_is_refused_with_the_remedy():
    old = json.loads(shipped().to_json())
    del old["version"]
    with pytest.raises(ValueError, match="kiosk calibrate"):
        Calibration.from_json(json.dumps(old))


def test_a_sites_calibration_is_a_setting_for_every_command(cli, tmp_path):
    site, config = write_site(tmp_path / "site", 1, ".csv"), tmp_path / "config.toml"
    fields = json.loads(shipped().to_json())
    fields["with_pressure"]["margins"]["balanced"] = [99] * len(shipped().with_pressure.counts)
    config.write_text('[matching]\ncalibration = "own.json"', encoding="utf-8")
    *references, query = sorted((site / "p0/genuine").iterdir())[:6]
    compare = "compare", *(part for file in references for part in ("-r", file)), query
    assert "own.json" in cli(*compare, "--config", config).err

    (tmp_path / "own.json").write_text(json.dumps(fields), encoding="utf-8")
    assert (cli(*compare).status, cli(*compare, "--config", config).status) == (0, 1)
    assert cli("enrol", "1001", *references).status == 0
    assert cli("verify", "1001", query, "--config", config).status == 1
    assert cli("verify", "1001", query).status == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda fit: fit["margins"].update(balanced=[-np.inf] * len(fit["counts"])),
        lambda fit: fit["margins"].pop("strict"),
        lambda fit: fit["margins"]["lenient"].pop(),
        lambda fit: fit["coefficients"]["ddm"].pop("excess"),
        lambda fit: fit["coefficients"]["ddm"].update(excess="-1"),
        lambda fit: fit["coefficients"].pop("euler"),
        lambda fit: fit["counts"].reverse(),
        lambda fit: fit.update(forged_means=None),
    ],
)
def test_a_damaged_calibration_is_refused_before_it_judges_anybody(damage):
    fields = json.loads(shipped().to_json())
    damage(fields["without_pressure"])
    with pytest.raises(ValueError, match="not a calibration"):
        Calibration.from_json(json.dumps(fields))


def test_a_fit_lists_its_matchers_in_the_order_that_thresholds_assume():
    assert tuple(MATCHERS) == calibration._ORDER


def test_sorting_the_keys_of_a_calibration_changes_no_verdict():
    resaved = json.dumps(json.loads(shipped().to_json()), sort_keys=True)
    references, query = [OWNER.genuine(n) for n in range(5)], OWNER.genuine(9)
    verdict = Template(references, calibration=Calibration.from_json(resaved)).verify(query)
    expected = Template(references).verify(query)
    assert verdict.thresholds == expected.thresholds
    assert verdict.score == pytest.approx(expected.score)
