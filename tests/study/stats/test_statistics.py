import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from rrlearn.study.stats import verdicts
from rrlearn.study.stats.effects import corrected_t, friedman, holm, mcnemar, wilcoxon
from rrlearn.study.stats.intervals import Interval, bootstrap_difference, squared


@pytest.mark.parametrize(("counts", "p"), [((0, 0), 1), ((3, 3), 1), ((6, 0), 0.03125)])
def test_mcnemar_is_exact(counts, p):
    assert mcnemar(*counts) == pytest.approx(p)


def test_rounding_breaks_no_tie_in_wilcoxons_test():
    differences = np.subtract([0.3, 0.2, 0.8, 0.4, 0.9, 0.6], [0.2, 0.1, 0.7, 0.3, 0.8, 0.7])
    assert wilcoxon(differences) == pytest.approx(0.21875)
    assert wilcoxon(np.zeros(6)) == 1


@pytest.mark.parametrize("p_values", [[0.04, 0.01, 0.6, 0.011, 0.04], [0.5], [0.9, 0.8]])
def test_holms_correction_equals_that_of_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_the_diagram_agrees_with_friedmans_test():
    ranking = friedman(pd.DataFrame([{"B": 0.2, "A": 0.1, "C": 0.3}] * 10))
    assert list(ranking.ranks.items()) == [("A", 1), ("B", 2), ("C", 3)]
    assert (ranking.statistic, ranking.p) == pytest.approx((20, np.exp(-10)))
    assert ranking.groups == []


@pytest.mark.parametrize(("n_datasets", "groups"), [(6, [(0, 2)]), (7, [])])
def test_groups_come_from_wilcoxons_tests_under_holms_correction(n_datasets, groups):
    """A method that wins on all n has p = 2 / 2ⁿ, and there are three pairs."""
    steps = np.random.default_rng(0).uniform(0.01, 0.1, (n_datasets, 3))
    assert friedman(pd.DataFrame(steps.cumsum(axis=1))).groups == groups


def test_a_group_holds_no_two_methods_that_differ():
    rng = np.random.default_rng(0)
    first = rng.uniform(0.2, 0.3, 20)
    noisy = first * np.tile([0.5, 2], 10) * rng.uniform(0.95, 1.1, 20)
    ranking = friedman(
        pd.DataFrame({"A": first, "B": noisy, "C": first * rng.uniform(1, 1.01, 20)})
    )
    assert ranking.groups == [(0, 1), (1, 2)]
    assert ranking.among(["A", "C"]).groups == []


def test_equal_methods_share_one_bar():
    ranking = friedman(pd.DataFrame([{"A": 0.1, "B": 0.1, "C": 0.3 - 0.2}] * 10))
    assert (ranking.ranks.tolist(), ranking.p, ranking.groups) == ([2, 2, 2], 1, [(0, 2)])


def test_the_corrected_t_test():
    differences = np.array([0.01, 0.03, -0.01, 0.02, 0.04])
    t = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 5 / 4)
    assert corrected_t(differences, 1 / 4) == pytest.approx(2 * stats.t.sf(t, 4))
    assert corrected_t(np.zeros(5), 1 / 4) == 1
    assert np.isnan(corrected_t(np.arange(1, 6) / 100 - np.arange(5) / 100, 1 / 4))


def test_the_bootstrap_interval_is_near_the_normal_one():
    half = 1.645 * np.sqrt((0.06 + 0.04 - 0.02**2) / 5000)
    expected = (0.02 - half, 0.02 + half)
    assert bootstrap_difference(300, 200, 5000) == pytest.approx(expected, abs=4e-4)


def test_the_interval_of_r_squared_may_start_at_zero():
    assert squared(Interval(-0.2, 0.5)) == (0, 0.25)
    assert squared(Interval(-0.5, -0.25)) == (0.0625, 0.25)


@pytest.mark.parametrize(
    ("rule", "arguments", "expected"),
    [
        ("lower", (Interval(0.9, 0.99), 0.7), "reproduced"),
        ("lower", (Interval(0.8, 1.1), 0.7), "not reproduced"),
        ("lower", (Interval(0.6, 1.1), 0.7), "undecided"),
        ("lower", (Interval(0.8, 1.1),), "undecided"),
        ("lower", (Interval(1.01, 1.1),), "not reproduced"),
        ("lower", (Interval(), 0.7), "undecided"),
        ("higher", (Interval(1.01, 1.1), 1.2), "reproduced"),
        ("higher", (Interval(0.9, 1.1), 1.2), "not reproduced"),
        ("adds_nothing", (Interval(0.91, 2),), "reproduced"),
        ("adds_nothing", (Interval(0.8, 0.89),), "not reproduced"),
        ("as_good", (Interval(0.5, 2),), "undecided"),
        ("as_good", (Interval(1.12, 2),), "not reproduced"),
        ("as_good_on_one_dataset", (Interval(-0.009, 0.002),), "reproduced"),
    ],
)
def test_verdict_rules(rule, arguments, expected):
    assert getattr(verdicts, rule)(*arguments) == expected
