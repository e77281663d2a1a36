import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from invented import invent
from rrlearn.automl.diagnostics import Confusion
from rrlearn.data.splitters import Unit
from rrlearn.methods.names import MethodId
from rrlearn.study.results.runs import Runs
from rrlearn.study.stats.intervals import Units

RNG = np.random.default_rng(0)
A = MethodId.parse("c45.native.none")
B = MethodId.parse("c45.round_robin.none")


def test_the_standard_error_is_statsmodels_cluster_robust_one():
    groups = RNG.integers(15, size=300)
    values = RNG.normal(size=15)[groups] + RNG.normal(size=300)
    weights = RNG.uniform(1, 3, 300)
    fitted = sm.WLS(values, np.ones(300), weights).fit(
        cov_type="cluster", cov_kwds={"groups": groups}, use_t=True
    )
    units = Units(Unit.GROUP, groups, weights)
    mean = np.average(values, weights=weights)
    standard_error = units.standard_error(values)
    assert standard_error == pytest.approx(fitted.bse[0])
    assert units.around(mean, standard_error) == pytest.approx(fitted.conf_int()[0])
    assert units.p_value(mean, standard_error) == pytest.approx(fitted.pvalues[0])


def test_the_interval_for_periods_is_the_prediction_interval_of_the_next_one():
    means = np.array([0.1, 0.3, 0.2, 0.25, 0.4])
    units = Units(Unit.PERIOD, np.repeat(np.arange(5), 10), np.ones(50))
    margin = units.margin(units.standard_error(means.repeat(10)) * units.prediction_factor)
    assert margin == pytest.approx(stats.t.ppf(0.975, 4) * means.std(ddof=1) * np.sqrt(1 + 1 / 5))


def test_copies_of_a_row_are_worth_one():
    values = RNG.normal(size=200)
    copied = Units(Unit.GROUP, np.arange(200).repeat(4), np.ones(800))
    assert copied.worth(values.repeat(4)) == pytest.approx(200, abs=1)
    assert Units(Unit.ROW, np.arange(200), np.ones(200)).worth(values) == 200


def test_a_study_counts_groups_in_its_intervals_and_tests():
    labels = np.arange(1000) % 3
    groups = np.arange(1000) // 50

    def wrong_in(wrong_groups):
        return np.where(np.isin(groups, wrong_groups), (labels + 1) % 3, labels)

    errors = {("t", "cv", A): wrong_in([0, 1, 2, 3]), ("t", "cv", B): wrong_in([4, 5])}
    by_row = invent(errors, comparisons=((B, A),))
    by_group = invent(errors, groups=groups, comparisons=((B, A),))
    assert by_row.scores[0].tests["outcome"].item() == "better"
    assert by_group.scores[0].tests["outcome"].item() == "undecided"
    differences = [-1] * 4 + [1] * 2 + [0] * 14
    p = by_group.scores[0].tests["mcnemar_p"].item()
    assert p == pytest.approx(stats.ttest_1samp(differences, 0).pvalue)

    of_20_groups = stats.binomtest(4, 20).proportion_ci(method="wilson")
    high = by_group.scores[0].measures.set_index("method")["error_high_pct"][A]
    assert of_20_groups.high < high / 100 < of_20_groups.high + 0.04
    recall = Confusion.of(Runs.of(by_group.data, *by_group.predicted.values()), B).recall()
    assert (recall["high_pct"] - recall["low_pct"]).min() > 25
