"""Intervals and tests. Across data sets, each one counts once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats import contingency_tables, proportion

ALPHA = 0.05
DECIMALS = 12  # so that rounding in a subtraction breaks no tie
BOOTSTRAP_SAMPLES = 10_000
MIN_CORRELATED = 4  # pairs, below which Fisher's interval does not exist


class Interval(NamedTuple):
    """NaN where there is too little to compute one."""

    low: float = np.nan
    high: float = np.nan

    def joined(self, other: "Interval") -> "Interval":
        """The shortest interval that holds both. It is unknown if either is."""
        return Interval(np.minimum(self.low, other.low), np.maximum(self.high, other.high))


class Tally(NamedTuple):
    """How often one method's loss is lower than another's, equal to it, and higher."""

    wins: int
    ties: int
    losses: int


class Correlation(NamedTuple):
    """Pearson's r, with Fisher's 95 % interval."""

    r: float
    interval: Interval
    n_pairs: int  # in which both values are known


def wilson(count: float, total: float) -> Interval:
    """The 95 % interval of a share."""
    if total == 0:
        return Interval(0.0, 1.0)
    return Interval(*proportion.proportion_confint(count, total, ALPHA, "wilson"))


def effective_rows(weights: np.ndarray) -> float:
    """How many rows of equal weight would make a mean as certain (Kish 1965)."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def rates_differ(first: float, second: float, total: int) -> bool:
    """Whether two error rates differ by more than two samples of this size would."""
    low, high = proportion.confint_proportions_2indep(
        first * total, total, second * total, total, "newcomb"
    )
    return bool(low > 0 or high < 0)


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact p-value, from the rows that only one of two methods gets wrong."""
    disagreements = [[0, only_first], [only_second, 0]]
    return float(contingency_tables.mcnemar(disagreements, exact=True).pvalue)


def bootstrap_difference(only_first: int, only_second: int, total: int) -> Interval:
    """Rifkin and Klautau's 90 % interval for the first error rate less the second."""
    shares = np.array([only_first, only_second, total - only_first - only_second]) / total
    drawn = np.random.default_rng(0).multinomial(total, shares, BOOTSTRAP_SAMPLES)
    differences = (drawn[:, 0] - drawn[:, 1]) / total
    return Interval(*np.percentile(differences, [5, 95]))


def corrected_t(differences: np.ndarray, test_to_train: float) -> float:
    """Nadeau and Bengio's p-value for the differences on all folds; NaN if they never vary."""
    differences = np.round(differences, DECIMALS)
    if np.ptp(differences) == 0:
        return np.nan if differences.any() else 1.0
    variance = (1 / len(differences) + test_to_train) * differences.var(ddof=1)
    t = abs(differences.mean()) / np.sqrt(variance)
    return float(2 * stats.t.sf(t, len(differences) - 1))


def wilcoxon(differences: np.ndarray | pd.Series) -> float:
    """The signed-rank test's p-value. Ties are left out."""
    differences = np.round(differences, DECIMALS)
    differences = differences[differences != 0]
    return float(stats.wilcoxon(differences).pvalue) if len(differences) else 1.0


def wins_ties_losses(differences: pd.Series) -> Tally:
    """A win is a difference below 0."""
    differences = differences.round(DECIMALS)
    return Tally(
        wins=int((differences < 0).sum()),
        ties=int((differences == 0).sum()),
        losses=int((differences > 0).sum()),
    )


def holm(p_values: Sequence[float] | np.ndarray) -> np.ndarray:
    """Holm's corrected p-values.

    statsmodels collects the garbage after each such correction, which takes a thousand times as
    long as the correction, and the sensitivity checks need hundreds.
    """
    order = np.argsort(p_values)
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)]


def corrected_level(level: float, n_tests: int) -> float:
    """Bonferroni's level for each of several intervals, so that all together hold at `level`."""
    return 1 - (1 - level) / n_tests


def correlation(first: pd.Series, second: pd.Series) -> Correlation:
    """NaN if the pairs are too few, or if one side never varies."""
    pairs = pd.concat([first, second], axis=1).dropna()
    is_constant = pairs.round(DECIMALS).nunique() < 2
    if len(pairs) < MIN_CORRELATED or is_constant.any():
        return Correlation(np.nan, Interval(), len(pairs))
    result = stats.pearsonr(*pairs.to_numpy().T)
    interval = Interval(*result.confidence_interval())
    return Correlation(float(result.statistic), interval, len(pairs))


def squared(interval: Interval) -> Interval:
    """The interval of r², from that of r."""
    ends = np.square(interval)
    low = 0.0 if interval.low < 0 < interval.high else ends.min()
    return Interval(low, ends.max())
