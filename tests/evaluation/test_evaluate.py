import json
import shutil
from itertools import product

import pytest
from PIL import Image, ImageDraw

import kiosk
from kiosk.evaluation import identification, studies
from kiosk.evaluation.rates import equal_error_rate
from kiosk.evaluation.scoring import run_job
from kiosk.formats.writing import write
from kiosk.matching.pen.calibration import shipped
from kiosk.synthetic import Signer, as_mouse


@pytest.fixture
def evaluate(cli):
    def run(*arguments):
        finished = cli("evaluate", *arguments, "--json", "--cores", 1)
        assert (finished.status, finished.err) == (0, "")
        return finished.records

    return run


def test_plain_evaluate_on_every_core_prints_both_protocols_and_plots(cli, site, tmp_path):
    finished = cli("evaluate", site, "--det", tmp_path / "det.png")
    assert finished.status == 0
    assert "first5: 3 writers; queries: 12 genuine, 9 skilled, 6 random" in finished.out
    assert "random5: 3 writers; queries: 120 genuine, 90 skilled, 6 random" in finished.out
    labels = {line.split()[0] for line in finished.out.splitlines() if line}
    assert labels >= {"log_gabor", "euler", "ddm", "fused", "strict", "balanced", "lenient"}
    assert Image.open(tmp_path / "det.png").size == (1320, 660)


def test_the_figures_are_those_of_the_library(evaluate, site, tmp_path):
    mixed = shutil.copytree(site, tmp_path / "site")
    shutil.copy(site / "p0/genuine/9.csv", mixed / "p0/forged/4.csv")
    shutil.copy(site / "p1/forged/1.csv", mixed / "p1/genuine/9.csv")
    verdicts = {"genuine": [], "forged": []}
    for person in mixed.iterdir():
        genuine, forged = (list(map(kiosk.read, sorted((person / s).iterdir()))) for s in verdicts)
        template = kiosk.Template(genuine[:4], strictness="strict")
        verdicts["genuine"] += map(template.verify, genuine[4:])
        verdicts["forged"] += map(template.verify, forged)

    [found] = evaluate(mixed, "--protocol", "first", "--references", 4)
    scores = {side: [verdict.score for verdict in own] for side, own in verdicts.items()}
    assert found["equal_error"]["skilled"]["fused"]["rate"] == equal_error_rate(**scores) > 0
    strict = found["one_try"]["strict"]
    assert strict["genuine"]["rate"] == sum(not v.accepted for v in verdicts["genuine"]) / 15
    assert strict["skilled"]["rate"] == sum(v.accepted for v in verdicts["forged"]) / 10
    assert "p0" in found["worst"]["skilled"]


def test_later_tries_only_the_other_sitting_and_leads(evaluate, site):
    later, first, _ = evaluate(site, "--sitting", 7)
    assert (later["protocol"], later["queries"]["genuine"]) == ("later5", 3 * 2)
    assert (first["protocol"], first["queries"]["genuine"]) == ("first5", 3 * 4)
    [one_sitting] = evaluate(site, "--protocol", "later")
    assert one_sitting["protocol"] == "first5"


def test_a_corpus_held_out_whole_is_scored_by_the_others(cli, evaluate, tmp_path, monkeypatch):
    for seed, name in ((1, "north"), (2, "south")):
        cli("synth", tmp_path / name, "--people", 5, "--genuine", 5, "--forged", 1, "--seed", seed)
    jobs = []
    monkeypatch.setattr(studies, "run_job", lambda job: jobs.append(job) or run_job(job))
    options = "--protocol", "first", "--references", 3, "--calibration", "corpora"
    found = evaluate(tmp_path / "north", tmp_path / "south", *options)
    assert [record["folder"] for record in found] == ["north", "south"]
    assert jobs[0].calibration.writers == tuple(job.writer.checksum for job in jobs[5:])


def test_a_site_without_forgeries_and_with_failures(evaluate, site, tmp_path):
    own = shutil.copytree(site, tmp_path / "site", ignore=shutil.ignore_patterns("forged"))
    (own / "p0/genuine/2.csv").write_text("t,x,y,down\n0,1,1,1\n")
    (own / "p0/genuine/3.csv").write_text("t,x,y,down\n0,1,1,0\n")
    shutil.copy(site / "p2/genuine/1.csv", own / "p1/genuine/3.csv")
    (own / "new/genuine").mkdir(parents=True)
    shutil.copy(site / "p2/forged/1.csv", own / "new/genuine")
    [found] = evaluate(own, "--protocol", "first")
    assert (found["writers"], found["left_out"]) == (3, ["new"])
    assert found["failed_to_acquire"]["genuine"] == 2
    assert found["asked_again_to_enrol"] == ["p1"]
    assert list(found["equal_error"]) == ["random"]
    assert found["one_try"]["balanced"]["skilled"] is None


def test_stress_and_learning(evaluate, site):
    found = {record["condition"]: record for record in evaluate(site, "--stress", "--learning")}
    assert found["queries shifted"]["flips"] == 0
    assert found["3 references"]["queries"]["genuine"] == 18
    assert "10 references" not in found
    assert found["synthetic tracing"]["queries"]["skilled"] == 9
    assert found["after learning"]["queries"] == {"genuine": 6, "skilled": 9, "random": 0}


def test_table_one_for_both_methods(evaluate, site):
    [default] = evaluate(site, "--table1")
    hindsight, papers = evaluate(site, "--table1", "--method", "published")
    assert papers["table1"]["fused"]["threshold"] == 0.823
    accuracies = [found["table1"]["fused"]["accuracy"] for found in (default, hindsight, papers)]
    assert accuracies == sorted(accuracies, reverse=True)


def test_folds_score_nobody_with_a_calibration_fitted_on_them(cli, evaluate, tmp_path, monkeypatch):
    cli("synth", tmp_path / "site", "--people", 6, "--genuine", 6, "--forged", 2)
    jobs = []
    monkeypatch.setattr(studies, "run_job", lambda job: jobs.append(job) or run_job(job))
    folds, shipped = evaluate(tmp_path / "site", "--protocol", "first", "--calibration", "folds")
    checksums = {job.writer.checksum for job in jobs}
    for job in jobs[:6]:
        assert set(job.calibration.writers) == checksums - {job.writer.checksum}
    assert [job.calibration for job in jobs[6:]] == [None] * 6
    assert "other folds" in folds["calibration"]
    assert shipped["calibration"].startswith("shipped")


def test_scans(evaluate, paper_site):
    [found] = evaluate(paper_site, "--protocol", "first")
    assert found["queries"] == {"genuine": 8, "skilled": 6, "random": 2}
    assert found["equal_error"]["random"]["fused"]["rate"] == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--references", 9], "nobody has a genuine signature to try"),
        (["--method", "published", "--learning"], "--learning is for the default method"),
        (["--as-images", "--references", 3], "--references does not apply"),
        (["--det", "plot.doc"], "plot.doc"),
        (["--calibration", "folds"], "writers"),
    ],
)
def test_what_cannot_be_measured_is_one_line(cli, site, options, cause):
    finished = cli("evaluate", site, "--cores", 1, *options)
    assert (finished.status, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert cause in finished.err


def test_a_damaged_file_is_named_and_the_rest_is_measured(cli, site, paper_site, tmp_path):
    own = shutil.copytree(site, tmp_path / "site")
    bad = [own / name for name in ("p0/genuine/1.csv", "p1/genuine/scan.png", "p2/forged/2.csv")]
    bad[0].write_text("")
    shutil.copy(paper_site / "p0/genuine/1.png", bad[1])
    bad[2].write_text("not ink")
    finished = cli("evaluate", own, "--protocol", "first", "--json", "--cores", 1)
    assert finished.status == 2
    for file, line in zip(bad, finished.err.splitlines(), strict=True):
        assert line.startswith(f"kiosk: {file}: ")
    found = json.loads(finished.out)
    assert found["unreadable_files"] == 3
    assert found["queries"] == {"genuine": 11, "skilled": 8, "random": 6}


def test_svc_names_and_four_columns_are_not_taken_for_the_calibration_corpus(evaluate, tmp_path):
    for writer in (1, 2):
        signer = Signer(writer)
        for n in (*range(1, 8), 21, 22):
            ink = signer.genuine(n) if n <= 20 else signer.forgery(n)
            rows = [
                f"{100 * ink.x[i]:.0f} {-100 * ink.y[i]:.0f} {10 * i} {int(i > stroke.start)}"
                for stroke in ink.strokes
                for i in range(stroke.start, stroke.stop)
            ]
            (tmp_path / f"U{writer}S{n}.TXT").write_text("\n".join([str(len(rows)), *rows]))
    [found] = evaluate(tmp_path, "--protocol", "first")
    assert found["calibration"] == "shipped, and fitted on none of these writers"
    assert found["queries"] == {"genuine": 4, "skilled": 4, "random": 2}
    assert found["equal_error"]["random"]["fused"]["rate"] == 0


def test_writers_that_the_calibration_has_seen_are_known_in_any_format(evaluate, shared, tmp_path):
    for writer, n in product((1, 2), range(1, 7)):
        ink = kiosk.read(shared / f"corpora/svc2004-task2/U{writer}S{n}.TXT")
        write(ink, tmp_path / f"person {writer}/genuine/{n}.csv")
    [found] = evaluate(tmp_path, "--protocol", "first")
    assert found["calibration"] == "shipped, and fitted on 2 of these writers"


def test_identification_uses_the_sites_calibration_and_weights(evaluate, site, home, monkeypatch):
    assert evaluate(site, "--identify")[0]["right_named"] > 0.5
    fields = json.loads(shipped().to_json())
    fields["with_pressure"]["margins"]["balanced"] = [99] * len(shipped().with_pressure.counts)
    (home / "own.json").write_text(json.dumps(fields))
    (home / "config.toml").write_text(
        '[matching]\ncalibration = "own.json"\nweights = {log_gabor = 0, euler = 0, ddm = 1}'
    )
    given = {}
    monkeypatch.setattr(identification, "Gallery", lambda it: given.update(it) or kiosk.Gallery(it))
    [found] = evaluate(site, "--identify")
    assert found["calibration"].startswith("the site's")
    assert found["right_named"] == 0
    assert given["p0"].weights == {"log_gabor": 0, "euler": 0, "ddm": 1}


def test_a_scan_too_small_to_judge_counts_as_refused(evaluate, paper_site, tmp_path):
    own = shutil.copytree(paper_site, tmp_path / "site")
    page = Image.new("L", (60, 60), 255)
    ImageDraw.Draw(page).arc((20, 20, 38, 38), 0, 270, fill=0)
    page.save(own / "p0/forged/4.png")
    assert max(kiosk.read(own / "p0/forged/4.png").ink.shape) < 24
    [found] = evaluate(own, "--outcomes", "--references", 1)
    assert found["skilled"]["queries"] == 7
    assert found["skilled"]["refused"] >= 1 / 7


def test_no_thresholds_are_fitted_on_scans_without_forgeries(evaluate, paper_site, tmp_path):
    own = shutil.copytree(paper_site, tmp_path / "site", ignore=shutil.ignore_patterns("forged"))
    found = evaluate(paper_site, own, "--outcomes", "--references", 1)
    assert [it["thresholds"] for it in found] == ["shipped", "shipped", "fitted on the others"]


@pytest.mark.parametrize("fields", ["file,left,top\na.png,1,2", "file,left,top,width,height\na,1"])
def test_a_bad_list_of_fields_is_named(cli, paper_site, tmp_path, fields):
    (tmp_path / "fields.csv").write_text(fields)
    finished = cli("evaluate", paper_site, "--forms", tmp_path, "--cores", 1)
    assert finished.status == 2
    assert "fields.csv: each row needs" in finished.err


def test_a_folder_that_the_published_method_cannot_use_is_named_first(cli, site, tmp_path):
    write(as_mouse(Signer(0).genuine(0)), tmp_path / "mice" / "p0" / "genuine" / "1.csv")
    refused = cli("evaluate", site, tmp_path / "mice", "--method", "published")
    assert (refused.status, refused.out) == (2, "")
    assert "mice has none" in refused.err
