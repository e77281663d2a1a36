"""A report's results outlive its cache, and give the same report again."""

import re
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy.stats import ttest_rel
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, log_loss

from helpers import FILES
from rrlearn import load_predictions
from rrlearn.methods.temperature import fit_scaling
from rrlearn.pipeline.rebuild import rebuild
from rrlearn.study.analysis.findings import analyze
from rrlearn.study.description import bundled_results
from rrlearn.study.evaluation.provenance import commit, processor
from rrlearn.study.results.stored import StoredResults
from rrlearn.support.errors import InputError
from rrlearn.support.files import pack_archive, unpack_archive
from workdir import ROOT, Workdir, blank_figures, rrlearn, table

FORMAT_1 = FILES / "format-1"
NATIVE, PAIRS, BAGGED = "logistic.native.none", "logistic.round_robin.none", "c45.native.bagging"
COUPLED = f"{PAIRS}/probabilities"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    workdir = Workdir(tmp_path_factory.mktemp("stored"))
    workdir.study(
        NATIVE, PAIRS, BAGGED, decoders=["probabilities"], comparisons=[[PAIRS, NATIVE]], repeats=2
    )
    workdir.steps()
    workdir.report = workdir.path / "reports" / "study"
    return workdir


def rebuilt(results, folder, metric=None):
    """From a copy, far from any data or cache."""
    copy = Path(shutil.copy(results, folder))
    with blank_figures():
        rebuild(copy, folder / "again", metric)
    return folder / "again"


def with_probabilities(study, method, repeat=None):
    """The lines of one method on the table a."""
    name, _, decoder = method.partition("/")
    rows = load_predictions(study.report, probabilities=True)
    rows = rows[(rows["dataset"] == "a") & (rows["method"] == name)]
    rows = rows[rows["decoder"] == (decoder or "default")]
    return rows if repeat is None else rows[rows["repeat"] == repeat]


def test_a_rebuilt_report_has_the_runs_tables(study, tmp_path):
    again = rebuilt(study.report / "results.zip", tmp_path)
    tables = sorted(study.report.glob("tables/*.*"))
    assert len(tables) > 10
    for path in tables:
        assert (again / "tables" / path.name).read_text() == path.read_text(), path.name


def test_the_stored_predictions_are_those_of_the_cache(study):
    stored = load_predictions(study.report / "results.zip")
    cached = load_predictions(study.report, probabilities=True)[list(stored)]
    order = ["dataset", "method", "decoder", "repeat", "row"]
    stored, cached = (each.sort_values(order, ignore_index=True) for each in (stored, cached))
    pd.testing.assert_frame_equal(stored, cached, check_dtype=False)


def test_each_metric_is_scikit_learns_and_a_vote_has_the_coupled_probabilities(study):
    results = study.table().query("dataset == 'a'").set_index("method")
    for method, source in ((NATIVE, NATIVE), (COUPLED, COUPLED), (PAIRS, COUPLED)):
        expected = []
        for _, rows in with_probabilities(study, source).groupby("repeat"):
            truth, shares = rows["label"], rows[["p_a", "p_b", "p_c"]]
            expected.append((log_loss(truth, shares), brier_score_loss(truth, shares)))
        found = results.loc[method, ["raw_log_loss", "raw_brier"]].tolist()
        assert found == pytest.approx(np.mean(expected, axis=0), rel=1e-5)
    rows = with_probabilities(study, PAIRS)
    balanced = balanced_accuracy_score(rows["label"], rows["prediction"])
    assert results.loc[PAIRS, "balanced_accuracy_pct"] == pytest.approx(100 * balanced)


def calibrated_losses(study, method, repeat):
    """Each row's log loss, by a scaling of the other folds alone."""
    rows = with_probabilities(study, method, repeat).sort_values("row")
    shares = rows[["p_a", "p_b", "p_c"]].to_numpy()
    truth = np.searchsorted(["a", "b", "c"], rows["label"])
    losses = np.empty(len(rows))
    for fold in rows["fold"].unique():
        own = (rows["fold"] == fold).to_numpy()
        scaling = fit_scaling(shares[~own], truth[~own], np.ones((~own).sum()))
        losses[own] = -np.log(scaling.apply(shares[own])[np.arange(own.sum()), truth[own]])
    return losses


def test_each_method_has_a_log_loss_that_other_folds_calibrated(study):
    results = study.table().query("dataset == 'a'").set_index("method")
    for method in (NATIVE, BAGGED):
        expected = np.mean([calibrated_losses(study, method, repeat) for repeat in (0, 1)])
        assert results.loc[method, "log_loss"] == pytest.approx(expected, rel=1e-4)
    assert np.isnan(results.loc[BAGGED, "raw_log_loss"])

    findings = analyze(StoredResults.load(study.report / "results.zip").under("log_loss"))
    (test,) = findings.scores.loss_tests.query("dataset == 'a'").itertuples()
    losses = [calibrated_losses(study, method, repeat=0) for method in (COUPLED, NATIVE)]
    assert test.difference == pytest.approx(np.subtract(*losses).mean(), abs=1e-4)
    assert test.p == pytest.approx(ttest_rel(*losses).pvalue, rel=0.02)


def test_a_given_split_is_calibrated_in_parts(workdir):
    workdir.study("c45.native.none", datasets=["vowel:holdout"], tables=[]).steps()
    (row,) = workdir.table().itertuples()
    assert row.log_loss < np.log(11) < row.raw_log_loss / 2


def test_beside_format_1_all_are_raw_and_no_verdict_rests_on_the_floor(workdir):
    tree, logistic = "c45.native.none", "new.native.none"
    text = {
        "baselines": [str(FORMAT_1 / "results-of-glass.zip")],
        "datasets": ["glass"],
        "metric": "log_loss",
        "learners": {"new": {"base": "logistic"}},
        "methods": [logistic],
        "comparisons": [[logistic, tree]],
    }
    (workdir.path / "study.yaml").write_text(repr(text))
    workdir.steps()
    results = workdir.table()
    assert results["log_loss"].equals(results["raw_log_loss"])
    (row,) = workdir.table("comparisons").itertuples()
    assert (row.n_datasets, row.verdict) == (0, "undecided")
    assert "probability of 0" in row.reservations
    merged = StoredResults.load(workdir.path / "reports" / "study" / "results.zip")
    assert merged.only([logistic], []).is_calibrated
    assert not merged.is_calibrated


def test_the_results_hold_no_path_and_no_value_of_a_feature(workdir):
    frame = table().assign(colour=lambda rows: rows["colour"] + "-secret")
    frame.to_csv(workdir.path / "t.csv", index=False)
    workdir.steps(study=None, data="t.csv", target="species", methods="ripper.*,logistic.*")
    report = workdir.path / "reports" / "t"
    assert "-secret" in (report / "index.html").read_text()
    for name, content in unpack_archive(report / "results.zip").items():
        if name.endswith(".parquet"):
            with ZipFile(report / "results.zip") as zipped:
                content = pd.read_parquet(zipped.open(name)).to_csv().encode()
        assert b"-secret" not in content, name
        assert str(workdir.path).encode() not in content, name

    with blank_figures():
        rebuild(report / "results.zip", workdir.path / "same")
        answer = rebuild(report / "results.zip", workdir.path / "other", "macro_f1")
    for name in ("tables/expected.csv", "model.rrl"):
        assert (workdir.path / "same" / name).read_bytes() == (report / name).read_bytes()
    assert "macro-F1" in answer
    assert not (workdir.path / "other" / "tables" / "expected.csv").exists()


def test_provenance_names_what_ran_and_nothing_else(study):
    made_by = load_predictions(study.report).attrs["provenance"]
    assert made_by[NATIVE]["versions"]["sklearn"] == sklearn.__version__
    assert (made_by[NATIVE]["commit"], made_by[NATIVE]["processor"]) == (commit(), processor())
    assert not any("xgboost" in each["versions"] for each in made_by.values())
    assert "xgboost" not in (study.report / "methods.txt").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda files: files.pop("datasets/0.json"), "is damaged"),
        (lambda files: files.update({"datasets/1.npz": b"x"}), "is damaged"),
        (lambda files: files.update({"study.yaml": b"[1]"}), "is damaged"),
        (lambda files: files.update({"study.yaml": b"format: 3"}), "from a newer rrlearn"),
    ],
)
def test_a_bad_archive_is_named(study, tmp_path, change, message):
    files = unpack_archive(study.report / "results.zip")
    change(files)
    (tmp_path / "results.zip").write_bytes(pack_archive(files))
    with pytest.raises(InputError, match=rf"results\.zip .*{message}"):
        rebuild(tmp_path / "results.zip", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_command_names_the_fix_and_never_replaces_a_runs_report(study, tmp_path):
    assert "quick" in rrlearn("report", "quik", "--out", tmp_path, ok=False).stderr
    assert "holds no results.zip" in rrlearn("report", ROOT, "--out", "x", ok=False).stderr
    with pytest.raises(InputError, match="Give --out a folder of its own"):
        rebuild(study.report / "results.zip", study.report)


@pytest.mark.parametrize(
    "name", ["format-1/results", "format-1/results-of-a-table", "format-2/results"]
)
def test_stored_results_give_the_figures_that_they_gave(name, tmp_path):
    again = pd.read_csv(rebuilt(FILES / f"{name}.zip", tmp_path) / "tables" / "results.csv")
    before = pd.read_csv(FILES / f"{name}.csv")
    pd.testing.assert_frame_equal(again[list(before)], before)


def test_the_bundled_results_are_small_and_all_in_the_package():
    bundled = bundled_results()
    assert sum(path.stat().st_size for path in bundled.values()) <= 25e6
    shipped = re.findall(r'(?m)^"reports/reference/(\w+)/', (ROOT / "pyproject.toml").read_text())
    assert sorted(shipped) == list(bundled)
