"""The typical ratio, against the protocol's check values, scipy and simulations."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.weightstats import ttost_paired

from helpers import FILES
from rrlearn.study.stats import verdicts
from rrlearn.study.stats.effects import HALF_A_ROW, geometric_mean, geometric_p, typical_ratio

# The wrong rows in the first release's reports, as means over the repeats.
RELEASED = pd.read_csv(FILES / "first-release-errors.csv", index_col=0)


def smoothed_ratios(first, second):
    return np.asarray((first + HALF_A_ROW) / (second + HALF_A_ROW))


@pytest.mark.parametrize(
    ("first", "second", "typical", "geometric"),
    [
        (
            "ripper.double_round_robin",
            "ripper.ordered",
            (0.835, 0.688, 0.901),
            (0.763, 0.631, 0.921),
        ),
        ("c45.round_robin", "c45.native", (0.956, 0.854, 1.003), (0.925, 0.839, 1.019)),
        ("svm.round_robin", "svm.one_vs_all", (0.985, 0.928, 1.029), (0.823, 0.529, 1.280)),
    ],
)
def test_the_protocols_check_values(first, second, typical, geometric):
    each = smoothed_ratios(RELEASED[f"{first}.none"], RELEASED[f"{second}.none"])
    for estimate, expected in ((typical_ratio(each), typical), (geometric_mean(each), geometric)):
        assert (estimate.ratio, *estimate.interval) == pytest.approx(expected, abs=0.0005)


@pytest.mark.parametrize("n_datasets", [6, 7, 17, 40])
def test_an_interval_holds_the_ratios_that_wilcoxons_test_does_not_reject(n_datasets):
    logs = np.random.default_rng(n_datasets).normal(size=n_datasets)
    estimate = typical_ratio(np.exp(logs))
    for interval, alpha in ((estimate.interval, 0.05), (estimate.interval90, 0.1)):
        low, high = np.log(interval)
        p = [
            stats.wilcoxon(logs - x).pvalue
            for x in (low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9)
        ]
        assert [value <= alpha for value in p] == [True, False, False, True]


def test_too_few_data_sets_have_no_interval():
    assert np.isnan(typical_ratio(np.full(5, 0.5)).interval90).all()
    assert np.isnan(typical_ratio(np.full(6, 0.5), n_tests=2).interval).all()
    assert np.isnan(geometric_mean(np.array([0.5])).interval).all()


def test_one_data_set_cannot_swing_the_typical_ratio():
    each = np.exp(np.random.default_rng(0).normal(0, 0.05, 17))
    swung = [typical_ratio(np.append(each, extreme)) for extreme in (1e-2, 1e-9)]
    assert swung[0] == swung[1]
    assert verdicts.as_good(swung[0].interval90) == "reproduced"


def coverage(true_ratio, n_datasets, n_errorless=0, studies=2000):
    """How often the two intervals cover the ratio, which varies from one data set to the next."""
    rng = np.random.default_rng(0)
    shape = (studies, n_datasets)
    rows = rng.integers(300, 2000, shape)
    rate = rng.uniform(0.05, 0.3, shape)
    rate[:, :n_errorless] = 0.5 / rows[:, :n_errorless]  # each method mostly makes no error
    half_effect = np.sqrt(true_ratio * np.exp(0.1 * rng.standard_t(4, shape).clip(-8, 8)))
    first = rng.binomial(rows, rate * half_effect)
    second = rng.binomial(rows, rate / half_effect)
    assert n_errorless == 0 or (first[:, :n_errorless] == 0).mean() > 0.5
    estimates = map(typical_ratio, smoothed_ratios(first, second))
    covered = [[low <= true_ratio <= high for low, high in own[1:]] for own in estimates]
    return np.mean(covered, axis=0)


@pytest.mark.parametrize(
    ("true_ratio", "n_datasets", "n_errorless"),
    [(1, 17, 0), (0.8, 17, 0), (0.8, 72, 0), (1, 17, 2), (0.8, 17, 2), (1, 72, 4), (0.8, 72, 4)],
)
def test_the_intervals_cover_a_known_effect_as_often_as_they_claim(
    true_ratio, n_datasets, n_errorless
):
    assert coverage(true_ratio, n_datasets, n_errorless) == pytest.approx([0.95, 0.9], abs=0.03)


def test_a_geometric_mean_has_the_t_interval_of_its_logarithms():
    each = np.array([0.5, 0.9, 1.2, 0.7, 0.8])
    expected = stats.ttest_1samp(np.log(each), 0)
    assert geometric_mean(each).ratio == pytest.approx(stats.gmean(each))
    assert geometric_mean(each).interval == pytest.approx(np.exp(expected.confidence_interval()))
    assert [geometric_p(own) for own in (np.ones(6), np.full(6, 0.5))] == [1, 0]


@pytest.mark.parametrize("seed", range(30))
def test_equivalence_agrees_with_two_one_sided_tests(seed):
    logs = np.random.default_rng(seed).normal(0.03, 0.1, 10)
    shown = ttost_paired(logs, np.zeros(10), np.log(0.9), -np.log(0.9))[0] < 0.05
    assert (verdicts.as_good(geometric_mean(np.exp(logs)).interval90) == "reproduced") == shown
