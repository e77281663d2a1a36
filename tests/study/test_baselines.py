"""A study with `baselines` trains its own methods, and takes the others from stored results."""

import shutil
from unittest.mock import patch

import pytest

from rrlearn import load_predictions
from rrlearn.study.results.stored import StoredResults, pack_results
from rrlearn.support.errors import InputError
from workdir import Workdir, table

TREE, PAIRS, NEW = "c45.native.none", "c45.round_robin.none", "knn.native.none"
FOUR_FOLDS = {"datasets": ["glass", "ecoli"], "folds": 4, "seed": 7, "sample_rows": 150}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """A colleague's report, without the working folder that made it."""
    workdir = Workdir(tmp_path_factory.mktemp("colleague"))
    with patch("platform.node", return_value="elsewhere"):
        workdir.study(TREE, PAIRS, **FOUR_FOLDS).steps()
    shutil.rmtree(workdir.path / "data")
    return workdir.path / "reports" / "study"


def adding(workdir, *baselines, **settings):
    text = {"baselines": list(map(str, baselines)), "methods": [NEW]} | settings
    (workdir.path / "study.yaml").write_text(repr(text))
    return workdir


def test_the_report_is_that_of_one_study_with_all_methods(workdir, earlier, tmp_path_factory):
    adding(workdir, earlier, comparisons=[[NEW, PAIRS]])
    assert workdir.trained_by(workdir.steps) == {f"glass/{NEW}", f"ecoli/{NEW}"}
    whole = Workdir(tmp_path_factory.mktemp("whole"))
    whole.study(NEW, TREE, PAIRS, comparisons=[[NEW, PAIRS]], **FOUR_FOLDS).steps()
    assert workdir.table("comparisons").equals(whole.table("comparisons"))
    ranks = [each.table("ranks").set_index("method")["mean_rank"] for each in (workdir, whole)]
    assert ranks[0].equals(ranks[1])
    assert set(ranks[0].index) == {NEW, TREE, PAIRS}

    times = workdir.table().set_index("method")["fit_cpu_s"]
    assert times[[TREE, PAIRS]].isna().all()
    assert times[NEW].notna().all()
    assert "ran on another machine" in (workdir.path / "reports/study/index.html").read_text()


def test_two_reports_are_merged_without_training(workdir, earlier):
    adding(workdir, earlier).steps(name="mine")
    other = Workdir(workdir.path / "other")
    other.study("logistic.native.none", **FOUR_FOLDS).steps()
    adding(workdir, "reports/mine", "other/reports/study", methods=[])
    assert workdir.trained_by(workdir.steps) == set()
    rows = load_predictions(workdir.path / "reports" / "study")
    assert rows["method"].value_counts().to_dict() == dict.fromkeys(
        [NEW, TREE, PAIRS, "logistic.native.none"], 2 * 150
    )


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"seed": 1}, "it has seed=7 and this study 1"),
        ({"folds": 5}, "it has folds=4 and this study 5"),
        ({"sample_rows": 100}, "it took 150 rows of 'glass', and this study 100"),
        ({"datasets": ["car"]}, "share no data set"),
        (
            {"learners": {"c45": {"params": {"min_rows": 5}}}, "methods": ["c45.one_vs_all.none"]},
            "its learner 'c45' has other settings",
        ),
    ],
)
def test_other_rows_folds_or_settings_are_refused_at_once(workdir, earlier, settings, reason):
    with pytest.raises(InputError, match=reason):
        adding(workdir, earlier, **settings).steps()
    assert not workdir.stamps()


def test_a_changed_table_is_refused(workdir):
    workdir.study(TREE).steps(name="first")
    table(seed=5).to_csv(workdir.path / "a.csv", index=False)
    with pytest.raises(InputError, match="its data set 'a' has other rows"):
        workdir.study(NEW, baselines=["reports/first"]).steps()
    with pytest.raises(InputError, match="would replace its baseline"):
        workdir.steps(name="first")


def test_folds_that_only_the_rows_show_to_differ_are_refused(workdir, earlier):
    """As after a release that splits otherwise."""
    stored = StoredResults.load(earlier / "results.zip")
    folds = stored.records[0].tested[0].fold
    folds[:] = folds[::-1].copy()
    (workdir.path / "results.zip").write_bytes(pack_results(stored.to_files()))
    with pytest.raises(SystemExit, match="it tested other rows of 'glass', or in other folds"):
        adding(workdir, "results.zip").steps()
