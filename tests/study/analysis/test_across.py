"""Comparisons across data sets: their verdicts, and what must be said beside them."""

import numpy as np
import pytest
from scipy.stats import gmean

from invented import invent
from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.comparisons import compare
from rrlearn.study.analysis.results import Results, subsets, traits_of
from rrlearn.study.description import DatasetDescription
from rrlearn.study.names import DatasetId
from rrlearn.study.results.scores import Scores

NATIVE, PAIRWISE, REST = (MethodId("c45", name) for name in ("native", "round_robin", "one_vs_all"))
PAIR = (PAIRWISE, REST)
WITH_GROUPS = ["anuran", "avila", "libras", "mice-protein", "pendigits", "texture", "gtzan"]
INDEPENDENT = ["iris", "wine", "seeds", "ecoli", "olive", "leaf"]


def compared(pairwise, rest=0.2, table="named", **settings):
    """From round robin's error on each data set."""
    if not isinstance(pairwise, dict):
        pairwise = {f"t{number}": error for number, error in enumerate(pairwise)}
    errors = {(name, "cv", PAIRWISE): error for name, error in pairwise.items()}
    errors |= {(name, "cv", REST): rest for name in pairwise}
    analysis = invent(errors, **{"comparisons": (PAIR,)} | settings)
    scores = Scores.stack(analysis.scores)
    results = Results.of(scores.measures, analysis.study)
    datasets = subsets(traits_of(scores.sizes, results))
    return getattr(compare(results, scores, datasets), table)


def test_a_data_set_without_errors_stays_in():
    (row,) = compared([0, 0.1, 0.3]).itertuples()
    expected = np.array([0.5, 100.5, 300.5]) / 200.5
    assert row.each == pytest.approx(expected)
    assert (row.n_datasets, row.geometric_mean) == (3, pytest.approx(gmean(expected)))
    assert row.difference == pytest.approx(100 * (0.4 / 3 - 0.2))


@pytest.mark.parametrize(
    ("errors", "verdict"),
    [
        (np.linspace(0.1, 0.15, 5), "undecided"),
        (np.linspace(0.1, 0.15, 6), "better"),
        (np.linspace(0.19, 0.196, 7), "better, but by under a tenth"),
        (np.linspace(0.19, 0.21, 7), "equivalent"),
        (np.linspace(0.204, 0.21, 7), "worse, but by under a tenth"),
        (np.linspace(0.25, 0.3, 6), "worse"),
        ([0.1, 0.4] * 3, "undecided"),
    ],
)
def test_a_verdict_has_a_direction_and_a_size(errors, verdict):
    (row,) = compared(errors).itertuples()
    assert row.verdict == verdict


def test_holm_covers_the_pairs_of_one_list_wherever_they_are_shown():
    errors = np.linspace(0.1, 0.15, 6)
    not_run = (NATIVE, REST)
    (row,) = compared(errors, comparisons=(PAIR, not_run), table="by_learner").itertuples()
    assert (row.p, row.holm_p) == pytest.approx((2 / 64, 4 / 64))
    assert row.typical_high < 1
    assert (row.verdict, row.geometric_verdict) == ("undecided", "better")

    (row,) = compared(errors, comparisons=(not_run,), secondary=(PAIR,)).itertuples()
    assert (row.holm_p, row.verdict, row.primary) == (2 / 64, "better", False)


def test_a_verdict_that_rests_on_data_sets_with_groups_says_so():
    errors = dict(zip(WITH_GROUPS, np.linspace(0.1, 0.12, 7), strict=True))
    errors |= dict(zip(INDEPENDENT, np.linspace(0.195, 0.205, 6), strict=True))
    (row,) = compared(errors).itertuples()
    assert row.verdict == "better"
    assert row.sensitivity.startswith("“equivalent” without the data sets that have groups")


def test_a_verdict_that_rests_on_one_data_set_names_it():
    (row,) = compared([0.1, 0.11, 0.12, 0.13, 0.14, 0.15, 0.5]).itertuples()
    assert (row.verdict, row.sensitivity) == ("undecided", "“better” without the data set t6")
    (row,) = compared(np.linspace(0.1, 0.15, 8)).itertuples()
    assert (row.verdict, row.sensitivity) == ("better", "")


def test_constant_classifiers_are_counted():
    labels = np.arange(1000) % 3
    one_class_a_fold = (np.arange(1000) % 5 == 0).astype(np.int32)
    errors = [np.zeros_like(labels), one_class_a_fold, 0.7, 0.6]
    analysis = compared(errors)
    assert analysis["n_constant"].tolist() == [3]


@pytest.mark.parametrize(("n_rows", "outcome"), [(5, "undecided"), (6, "better")])
def test_on_one_data_set_a_direction_needs_mcnemars_test(n_rows, outcome):
    labels = np.arange(100) % 3
    worse = np.where(np.arange(100) < n_rows, (labels + 1) % 3, labels)
    (test,) = compared([labels], worse, table="by_dataset", rows=100).itertuples()
    assert test.high90_pct < 0
    assert test.outcome == outcome


def test_extra_data_sets_count_only_in_a_sensitivity_check():
    errors = dict(enumerate([*np.linspace(0.195, 0.205, 6), *np.linspace(0.1, 0.12, 9)]))
    datasets = tuple(DatasetDescription(DatasetId(f"t{each}", "cv"), each < 6) for each in errors)
    (row,) = compared(errors.values(), datasets=datasets).itertuples()
    assert (row.n_datasets, row.verdict) == (6, "equivalent")
    assert row.sensitivity == "“better” with the extra data sets too"


def test_a_pair_may_have_a_metric_of_its_own_and_still_shares_the_correction():
    errors = np.linspace(0.1, 0.15, 6)
    named = (PAIR, (*PAIR, "brier"))
    (by_error,) = compared(errors, comparisons=named).itertuples()
    (by_brier,) = compared(errors, comparisons=named, table="in_other_metrics").itertuples()
    assert (by_error.metric, by_brier.metric, by_brier.primary) == ("error", "brier", True)
    # Calibrated, a sure method gives its class 1 − e, and each of the two others e / 2.
    brier = 2 * errors - 1.5 * errors**2
    assert by_brier.each == pytest.approx(brier / (2 * 0.2 - 1.5 * 0.2**2), rel=0.01)
    assert by_error.holm_p == by_brier.holm_p == pytest.approx(4 / 64)


def test_weakness_takes_both_binarizations():
    errors = {PAIRWISE: 0.1, REST: 0.4}
    errors |= {MethodId("svm", "round_robin"): 0.05, MethodId("svm", "one_vs_all"): 0.05}
    analysis = invent({("t", "cv", method): error for method, error in errors.items()})
    assert analysis.findings.comparisons.by_learner["weakness"].tolist() == pytest.approx(
        [2, 0.5], rel=0.01
    )
