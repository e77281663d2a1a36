"""A small run of the real workflow on bundled data, and Snakemake's conventions."""

import subprocess
import sys

import numpy as np
import pytest

from rrlearn.support import storage
from workdir import ROOT, Workdir, finish

NARROWED = {"study": "quick", "datasets": "glass,car,sat", "methods": "ripper.*.none"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Started from elsewhere, with -s and --directory."""
    elsewhere, workdir = tmp_path_factory.mktemp("here"), Workdir(tmp_path_factory.mktemp("there"))
    Workdir(elsewhere).run("--directory", workdir.path, repeats=2, **NARROWED)
    assert not list(elsewhere.iterdir())
    return workdir


def test_the_results_are_those_of_the_stored_predictions(finished):
    results = finished.table(report="quick").set_index(["dataset", "binarization"])
    assert len(results) == 9
    assert set(results["decoder"]) == {"default"}
    for name, protocol, repeats, rows in (("car", "cv", 2, 1728), ("sat", "holdout", 1, 2000)):
        files = finished.path.glob(f"data/predictions/{name}-*/ripper.ordered.none/*.parquet")
        stored = [storage.read(file)[0] for file in files]
        errors = np.mean([(x["label"] != x["prediction:default"]).sum() for x in stored])
        row = results.loc[name, "ordered"]
        assert row[["protocol", "repeats", "n_test", "errors"]].tolist() == [
            protocol,
            repeats,
            rows,
            errors,
        ]
        assert row["error_pct"] == pytest.approx(100 * errors / rows)


def test_each_claim_has_a_verdict_and_repeats_differ(finished):
    claims = finished.table("claims", "quick").groupby("claim")["verdict"].first()
    assert len(claims) == 21
    assert claims["F1"] != claims["F4"] == "not run"
    assert finished.table("repeats", "quick")["ratio"].nunique() == 4


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run(repeats=2, **NARROWED)


def test_snakemakes_own_report(finished):
    finished.run("--report", "snakemake.html", repeats=2, **NARROWED)
    assert "index.html" in (finished.path / "snakemake.html").read_text()


def test_a_dry_run_and_the_rule_graph_fit_nothing(workdir):
    assert "models to fit" in workdir.run("-n", study="paper")
    assert 'label = "train"' in workdir.run("--rulegraph", study="questions")
    assert not workdir.stamps()


def test_the_lint_is_clean(tmp_path):
    command = [sys.executable, "-m", "snakemake", "--lint", "-s", ROOT / "Snakefile"]
    linted = finish(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True), True)
    assert "good condition" in linted.stdout + linted.stderr


def test_a_misspelt_key_is_refused_without_a_traceback(workdir):
    output = workdir.run(ok=False, study=None, sede=3)
    assert "Did you mean 'seed'?" in output
    assert "Traceback" not in output


def test_all_the_open_questions_get_an_answer(workdir):
    workdir.run(study="questions", datasets="glass,car", folds=2)
    claims = workdir.table("claims", "questions").query("claim.str.startswith('Q')")
    assert claims["claim"].nunique() == 8
    assert set(claims["verdict"]) <= {"yes", "no", "inconclusive"}
    errors = workdir.table(report="questions").query("learner == 'ripper'")
    errors = errors.query("binarization == 'double_round_robin'").set_index("decoder")["errors"]
    assert errors["qweighted"].tolist() == errors["vote"].tolist() == errors["default"].tolist()
