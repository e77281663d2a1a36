"""Comparisons across data sets: their verdicts, and what must be said beside them."""

import numpy as np
import pytest
from scipy.stats import gmean

from invented import invent
from rrlearn.study.names import MethodId

NATIVE, PAIRWISE, REST = (MethodId("c45", name) for name in ("native", "round_robin", "one_vs_all"))
PAIR = (PAIRWISE, REST)
WITH_GROUPS = ["anuran", "avila", "libras", "mice-protein", "pendigits", "texture", "gtzan"]
INDEPENDENT = ["iris", "wine", "seeds", "ecoli", "olive", "leaf"]


def compared(folder, pairwise, rest=0.2, table="comparisons", **settings):
    """From round robin's error on each data set."""
    if not isinstance(pairwise, dict):
        pairwise = {f"t{number}": error for number, error in enumerate(pairwise)}
    errors = {(name, "cv", PAIRWISE): error for name, error in pairwise.items()}
    errors |= {(name, "cv", REST): rest for name in pairwise}
    analysis = invent(folder, errors, **{"comparisons": (PAIR,)} | settings)
    return analysis.score().compare().table(table)


def test_a_data_set_without_errors_stays_in(tmp_path):
    (row,) = compared(tmp_path, [0, 0.1, 0.3]).itertuples()
    expected = np.array([0.5, 100.5, 300.5]) / 200.5
    assert row.each == pytest.approx(expected)
    assert (row.n_datasets, row.left_out, row.ratio) == (3, "", pytest.approx(gmean(expected)))
    assert row.difference == pytest.approx(100 * (0.4 / 3 - 0.2))


@pytest.mark.parametrize(
    ("errors", "verdict", "outcome"),
    [
        (np.linspace(0.1, 0.15, 5), "undecided", "undecided"),
        (np.linspace(0.1, 0.15, 6), "better", "better"),
        (np.linspace(0.19, 0.196, 7), "better, but by under a tenth", "equivalent"),
        (np.linspace(0.19, 0.21, 7), "equivalent", "equivalent"),
        (np.linspace(0.204, 0.21, 7), "worse, but by under a tenth", "equivalent"),
        (np.linspace(0.25, 0.3, 6), "worse", "worse"),
        ([0.1, 0.4] * 3, "undecided", "undecided"),
    ],
)
def test_a_verdict_has_a_direction_and_a_size(tmp_path, errors, verdict, outcome):
    (row,) = compared(tmp_path, errors).itertuples()
    assert (row.verdict, row.outcome) == (verdict, outcome)


def test_holm_covers_the_pairs_of_one_list_wherever_they_are_shown(tmp_path):
    errors = np.linspace(0.1, 0.15, 6)
    not_run = (NATIVE, REST)
    (row,) = compared(
        tmp_path, errors, comparisons=(PAIR, not_run), table="by_learner"
    ).itertuples()
    assert (row.typical_p, row.typical_holm_p) == pytest.approx((2 / 64, 4 / 64))
    assert (row.wilcoxon_p, row.holm_p) == pytest.approx((2 / 64, 4 / 64))
    assert row.typical_high < 1
    assert (row.verdict, row.geometric_verdict) == ("undecided", "better")

    (row,) = compared(tmp_path, errors, comparisons=(not_run,), secondary=(PAIR,)).itertuples()
    assert (row.typical_holm_p, row.verdict, row.primary) == (2 / 64, "better", False)


def test_a_verdict_that_rests_on_data_sets_with_groups_says_so(tmp_path):
    errors = dict(zip(WITH_GROUPS, np.linspace(0.1, 0.12, 7), strict=True))
    errors |= dict(zip(INDEPENDENT, np.linspace(0.195, 0.205, 6), strict=True))
    (row,) = compared(tmp_path, errors).itertuples()
    assert row.verdict == "better"
    assert row.sensitivity.startswith("“equivalent” without the data sets that have groups")


def test_a_verdict_that_rests_on_one_data_set_names_it(tmp_path):
    (row,) = compared(tmp_path, [0.1, 0.11, 0.12, 0.13, 0.14, 0.15, 0.5]).itertuples()
    assert (row.verdict, row.sensitivity) == ("undecided", "“better” without the data set t6")
    (row,) = compared(tmp_path, np.linspace(0.1, 0.15, 8)).itertuples()
    assert (row.verdict, row.sensitivity) == ("better", "")


def test_constant_classifiers_are_counted(tmp_path):
    labels = np.arange(1000) % 3
    one_class_a_fold = (np.arange(1000) % 5 == 0).astype(np.int32)
    errors = [np.zeros_like(labels), one_class_a_fold, 0.7, 0.6]
    analysis = compared(tmp_path, errors)
    assert analysis["n_constant"].tolist() == [3]


@pytest.mark.parametrize(("n_rows", "outcome"), [(5, "undecided"), (6, "better")])
def test_on_one_data_set_a_direction_needs_mcnemars_test(tmp_path, n_rows, outcome):
    labels = np.arange(100) % 3
    worse = np.where(np.arange(100) < n_rows, (labels + 1) % 3, labels)
    (test,) = compared(tmp_path, [labels], worse, table="by_dataset", rows=100).itertuples()
    assert test.high90_pct < 0
    assert test.outcome == outcome
