"""Intervals and tests. Across data sets, each set counts once."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as _mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

ALPHA = 0.05
DECIMALS = 12  # so that rounding in a subtraction breaks no tie
BOOTSTRAP_SAMPLES = 10_000


class Interval(NamedTuple):
    """NaN where there is too little to compute one."""

    low: float = np.nan
    high: float = np.nan


class MeanRatio(NamedTuple):
    ratio: float
    interval: Interval  # 95 %
    interval90: Interval
    left_out: list  # the ratios of 0 or ∞, by their index


def wilson(count: float, total: float) -> Interval:
    return Interval(*proportion_confint(count, total, ALPHA, "wilson"))


def rates_differ(first: float, second: float, total: int) -> bool:
    """Whether two error rates differ by more than two samples of this size would."""
    low, high = confint_proportions_2indep(first * total, total, second * total, total, "newcomb")
    return bool(low > 0 or high < 0)


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact p-value, from the rows that only one of two methods gets wrong."""
    return float(_mcnemar([[0, only_first], [only_second, 0]], exact=True).pvalue)


def bootstrap_difference(only_first: int, only_second: int, total: int) -> Interval:
    """Rifkin and Klautau's 90 % interval for the first error rate less the second."""
    cells = np.array([only_first, only_second, total - only_first - only_second]) / total
    drawn = np.random.default_rng(0).multinomial(total, cells, BOOTSTRAP_SAMPLES)
    return Interval(*np.percentile((drawn[:, 0] - drawn[:, 1]) / total, [5, 95]))


def corrected_t(differences: np.ndarray, test_to_train: float) -> float:
    """Nadeau and Bengio's p-value for the differences on all folds; NaN if they never vary."""
    differences = np.round(differences, DECIMALS)
    if np.ptp(differences) == 0:
        return np.nan if differences.any() else 1.0
    variance = (1 / len(differences) + test_to_train) * differences.var(ddof=1)
    return float(2 * stats.t.sf(abs(differences.mean()) / np.sqrt(variance), len(differences) - 1))


def wilcoxon(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """The statistic and its p-value. Ties are left out."""
    differences = np.round(np.subtract(first, second), DECIMALS)
    differences = differences[differences != 0]
    return tuple(map(float, stats.wilcoxon(differences))) if len(differences) else (0.0, 1.0)  # type: ignore[return-value]


def wins_ties_losses(first: pd.Series, second: pd.Series) -> tuple[int, int, int]:
    """A win is a lower value."""
    differences = np.round(first - second, DECIMALS)
    return int((differences < 0).sum()), int((differences == 0).sum()), int((differences > 0).sum())


def ratios(first: pd.Series, second: pd.Series) -> pd.Series:
    """Where both are known. Two zeros are equal, and so have the ratio 1."""
    first, second = first.dropna().align(second.dropna(), join="inner")
    return (first / second).where(first != second, 1.0)


def mean_ratio(each: pd.Series) -> MeanRatio:
    """The geometric mean, with t intervals on the logarithms."""
    usable = np.isfinite(each) & (each > 0)
    logs = np.log(each[usable])

    def interval(level: float) -> Interval:
        half = stats.t.ppf((1 + level) / 2, len(logs) - 1) * logs.sem()
        return Interval(*np.exp([logs.mean() - half, logs.mean() + half]))

    left_out = list(each.index[~usable])
    return MeanRatio(float(np.exp(logs.mean())), interval(0.95), interval(0.9), left_out)


def correlation(first: pd.Series, second: pd.Series) -> tuple[float, Interval, int]:
    """Pearson's r, Fisher's 95 % interval, and the number of pairs in which both are finite."""
    pairs = pd.concat([first, second], axis=1).replace(np.inf, np.nan).dropna()
    if len(pairs) < 4 or (pairs.round(DECIMALS).nunique() < 2).any():
        return np.nan, Interval(), len(pairs)
    result = stats.pearsonr(*pairs.to_numpy().T)
    return float(result.statistic), Interval(*result.confidence_interval()), len(pairs)


def squared(interval: Interval) -> Interval:
    ends = np.square(interval)
    return Interval(0.0 if interval.low < 0 < interval.high else ends.min(), ends.max())


class Ranking(NamedTuple):
    ranks: pd.Series  # each method's mean rank, the best first
    n_sets: int
    statistic: float  # Friedman's χ²
    p: float
    distance: float  # Nemenyi's
    groups: list[tuple[int, int]]  # first and last place of methods that the test cannot part


def friedman(losses: pd.DataFrame) -> Ranking:
    """Rank three or more columns on each row, the lowest first."""
    losses = losses.round(DECIMALS)
    n_sets, k = losses.shape
    ranks = losses.rank(axis=1).mean().sort_values(kind="stable")
    statistic, p = 0.0, 1.0
    if (losses.nunique(axis=1) > 1).any():
        statistic, p = stats.friedmanchisquare(*losses.to_numpy().T)
    q = stats.studentized_range.ppf(1 - ALPHA, k, np.inf) / np.sqrt(2)
    distance = q * np.sqrt(k * (k + 1) / (6 * n_sets))
    reach = np.searchsorted(ranks, ranks + (distance if p < ALPHA else np.inf), "right") - 1
    groups = [
        (first, int(last))
        for first, last in enumerate(reach)
        if last > first and (first == 0 or last > reach[first - 1])
    ]
    return Ranking(ranks, n_sets, float(statistic), float(p), float(distance), groups)
