"""A researcher's own method: a fair run, a true account of it, and a check by someone else."""

import re

import numpy as np
import pandas as pd
import pytest

from rrlearn.pipeline.contribution import check_contribution
from rrlearn.pipeline.rebuild import rebuild
from rrlearn.study.report.effects import reservations
from rrlearn.study.results.stored import StoredResults, pack_results
from rrlearn.support.errors import InputError
from workdir import Workdir, blank_figures, rrlearn, table

PLUGIN = '''
from sklearn.neighbors import NearestCentroid


def centres():
    """It predicts the class with the nearest mean."""
    return NearestCentroid()
'''
MINE = "mine.native.none"
TREE = "c45.native.none"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    workdir = Workdir(tmp_path_factory.mktemp("contribution"))
    (workdir.path / "own").mkdir()
    (workdir.path / "own" / "mine.py").write_text(PLUGIN)
    text = {
        "baselines": ["quick"],
        "datasets": ["glass", "ecoli", "vehicle"],
        "learners": {"mine": {"base": "own/mine.py:centres"}},
        "methods": [MINE],
        "comparisons": [[MINE, TREE], [MINE, "svm.round_robin.none"]],
    }
    (workdir.path / "study.yaml").write_text(repr(text))
    workdir.steps()
    return workdir.path / "reports" / "study"


def results_of(workdir, base, method="own.native.none", rows=None, **settings):
    (table() if rows is None else rows).to_csv(workdir.path / "t.csv", index=False)
    tables = [{"file": "t.csv", "target": "species", "split": "random"}]
    workdir.study(method, tables=tables, learners={"own": {"base": base, **settings}}).steps()
    return workdir.table().set_index("method").loc[method]


def test_a_plugin_gets_scaled_numbers_unless_it_or_the_study_forbids_that(workdir):
    rng = np.random.default_rng(0)
    y = np.arange(150) % 3
    rows = pd.DataFrame({"x": y + rng.random(150), "noise": 1e4 * rng.random(150), "species": y})
    neighbours = "sklearn.neighbors:KNeighborsClassifier"
    assert results_of(workdir, neighbours, rows=rows)["error_pct"] < 20
    assert results_of(workdir, neighbours, rows=rows, scale=False)["error_pct"] > 50
    assert results_of(workdir, "sklearn.naive_bayes:MultinomialNB", rows=rows)["status"] == "done"
    with pytest.raises(InputError, match="Only a plug-in takes 'scale'"):
        results_of(workdir, "c45", scale=True)


@pytest.mark.parametrize(("max_iter", "expected"), [(1, 3), (5000, 0)])
def test_a_plugins_unconverged_fits_are_counted(workdir, max_iter, expected):
    params = {"solver": "lbfgs", "max_iter": max_iter, "hidden_layer_sizes": [2], "tol": 0.01}
    base = "sklearn.neural_network:MLPClassifier"
    found = results_of(workdir, base, "own.round_robin.none", params=params)
    assert found["unconverged"] == expected


def test_a_pair_that_is_too_small_for_a_plugin_is_constant(workdir):
    rows = table()
    rows.loc[[0, 1, 2, 3], "species"] = ["d", "d", "e", "e"]
    base = "sklearn.discriminant_analysis:LinearDiscriminantAnalysis"
    found = results_of(workdir, base, "own.round_robin.none", rows)
    assert 0 < found["constant_models"] <= 1


def test_a_librarys_learner_is_tried_before_any_job(workdir):
    params = {"tree_method": "exact", "colsample_bynode": 0.5}
    with pytest.raises(InputError, match=r"learner own: .*column sample by node[^\n]*$"):
        results_of(workdir, "xgboost", params=params)
    assert not workdir.stamps()


def test_a_bare_name_gets_the_baselines_folds(workdir):
    text = {"baselines": ["benchmark"], "datasets": ["eucalyptus", "iris"]}
    (workdir.path / "study.yaml").write_text(repr(text))
    workdir.steps()
    assert set(workdir.table().query("dataset == 'eucalyptus'")["protocol"]) == {"groups"}
    text |= {"datasets": ["eucalyptus:cv", "iris"], "methods": ["majority.native.none"]}
    (workdir.path / "study.yaml").write_text(repr(text))
    with pytest.raises(InputError, match="List 'eucalyptus:groups'"):
        workdir.steps()


def test_the_text_describes_the_plugin_and_counts_what_is_ranked(report):
    text = (report / "methods.txt").read_text()
    n_ranked = len(pd.read_csv(report / "tables" / "ranks.csv"))
    assert text.startswith(f"We compared {n_ranked} methods on 3 data sets")
    assert f"the results of {n_ranked - 1} methods from" in text
    assert (
        "mine.py:centres, on scaled numbers. It predicts the class with the nearest mean." in text
    )
    assert "@misc{rrlearn," in (report / "citations.bib").read_text()


def test_a_report_on_some_methods_names_what_drops_out(report, tmp_path):
    rebuild(report / "results.zip", tmp_path, None, ["mine.*", "c45.*.none"], ["glass", "ecoli"])
    ranks = pd.read_csv(tmp_path / "tables" / "ranks.csv")
    assert set(ranks["method"].str.partition(".")[0]) == {"mine", "c45"}
    text = (tmp_path / "methods.txt").read_text()
    assert text.startswith(f"We compared {len(ranks)} methods on 2 data sets")
    assert "SVM (round robin) is not among these results" in text
    assert pd.read_csv(tmp_path / "tables" / "comparisons.csv")["n_datasets"].tolist() == [2, 0]
    assert "is not among these results" in (tmp_path / "tables" / "comparisons.tex").read_text()
    figure = (tmp_path / "figures" / "ranks.svg").read_text()
    assert re.findall(r"font-weight: 700[^>]*>([^<]*)", figure) == ["mine (native)"]
    with pytest.raises(InputError, match="would be lost"):
        rebuild(tmp_path / "results.zip", tmp_path, None, ["mine.*"])
    with pytest.raises(InputError, match="glass"):
        rebuild(report / "results.zip", tmp_path, None, [], ["glas"])


def test_a_method_on_fewer_data_sets_is_named_and_not_counted(report, workdir):
    text = {"baselines": ["quick", str(report)], "datasets": ["glass", "ecoli", "yeast"]}
    (workdir.path / "study.yaml").write_text(repr(text))
    workdir.steps()
    said = (workdir.path / "reports" / "study" / "methods.txt").read_text()
    assert said.startswith(f"We compared {len(workdir.table('ranks'))} methods")
    assert "leaves out mine (native), since it did not run on all of the data sets" in said


@pytest.mark.parametrize(("ratio", "is_said"), [(0.91, False), (0.89, True), (1.12, True)])
def test_an_equivalent_counts_the_data_sets_that_differ(ratio, is_said):
    said = reservations({"verdict": "equivalent", "n_datasets": 3, "each": [1, ratio, 1.1]})
    assert said == ("On 1 of the 3 data sets, the two differ by over 10 %." if is_said else "")


def test_loading_runs_no_source_and_a_check_needs_trust(report, tmp_path):
    stored = StoredResults.load(report / "results.zip")
    assert stored.study.sources["own/mine.py"] == PLUGIN
    assert "own/mine.py:centres" in stored.study.sources["study.yaml"]
    stored.study.sources["own/mine.py"] = f"open({str(tmp_path / 'ran')!r}, 'w')\n{PLUGIN}"
    (tmp_path / "results.zip").write_bytes(pack_results(stored.to_files()))
    with blank_figures():
        rebuild(tmp_path / "results.zip", tmp_path / "again")
    with pytest.raises(InputError, match="--trust"):
        check_contribution(tmp_path / "results.zip", False, [], None)
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_a_check_retrains_cells_and_finds_a_flattered_one(report, tmp_path):
    stored = StoredResults.load(report / "results.zip").only([MINE], [])
    (run,) = next(iter(stored.records[0].by_method.values()))
    run.predicted[:40] = run.truth[:40]
    (tmp_path / "results.zip").write_bytes(pack_results(stored.to_files()))
    said = rrlearn("check", tmp_path, "--trust", ok=False).stdout
    assert re.findall(r"(\w+): mine\S* on (\w+)", said) == [
        ("Fails", "glass"),
        ("Holds", "ecoli"),
        ("Holds", "vehicle"),
    ]
