"""The size of an effect across data sets, from its ratio on each of them."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from rrlearn.stats.intervals import DECIMALS, Interval, corrected_level
from rrlearn.stats.tests import wilcoxon

HALF_A_ROW = 0.5  # added to each side's wrong rows, so that no ratio is 0 or ∞
MIN_DATASETS = 6  # for a verdict. With fewer, Wilcoxon's test cannot reach p < 0.05.


class Estimate(NamedTuple):
    """A ratio across data sets. An interval is NaN where they are too few for it."""

    ratio: float = np.nan
    interval: Interval = Interval()  # 95 %
    interval90: Interval = Interval()


def ratios(first: pd.Series, second: pd.Series) -> pd.Series:
    """Where both are known. Two zeros are equal, and so have the ratio 1."""
    first, second = first.dropna().align(second.dropna(), join="inner")
    return (first / second).where(first != second, 1.0)


def typical_ratio(each: np.ndarray, n_tests: int = 1) -> Estimate:
    """The Hodges–Lehmann estimate of the logarithms, with Wilcoxon's signed-rank intervals.

    `each` has a ratio above 0 for each data set. The intervals of `n_tests` such estimates hold all
    at once.
    """
    logs = np.log(each)
    if len(logs) == 0:
        return Estimate()
    first, second = np.triu_indices(len(logs))
    walsh_averages = np.sort((logs[first] + logs[second]) / 2).round(DECIMALS)

    def interval(level: float) -> Interval:
        n_outside = _rejected_sums(len(logs), corrected_level(level, n_tests))
        if n_outside == 0 or len(logs) < MIN_DATASETS:
            return Interval()
        return Interval(*np.exp(walsh_averages[[n_outside - 1, -n_outside]]))

    return Estimate(float(np.exp(np.median(walsh_averages))), interval(0.95), interval(0.9))


@cache
def _rejected_sums(n_datasets: int, level: float) -> int:
    """How many of the lowest sums of signed ranks the exact two-sided test rejects."""
    chances = np.ones(1)
    for rank in range(1, n_datasets + 1):  # each rank counts with a chance of ½
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return int(np.sum(chances.cumsum() <= (1 - level) / 2))


def typical_p(each: np.ndarray) -> float:
    """Wilcoxon's p-value for a typical ratio of 1."""
    return wilcoxon(np.log(each))


def geometric_mean(each: np.ndarray, n_tests: int = 1) -> Estimate:
    """With t intervals on the logarithms. The arguments are those of `typical_ratio`."""
    logs = np.log(each)
    if len(logs) < 2:
        return Estimate(*each)
    mean = logs.mean()

    def interval(level: float) -> Interval:
        quantile = stats.t.ppf((1 + corrected_level(level, n_tests)) / 2, len(logs) - 1)
        half = quantile * logs.std(ddof=1) / np.sqrt(len(logs))
        return Interval(*np.exp([mean - half, mean + half]))

    return Estimate(float(np.exp(mean)), interval(0.95), interval(0.9))


def geometric_p(each: np.ndarray) -> float:
    """The t-test's p-value for a geometric mean of 1."""
    logs = np.log(each).round(DECIMALS)
    if np.ptp(logs) == 0:
        return 0.0 if logs.any() and len(logs) > 1 else 1.0
    return float(stats.ttest_1samp(logs, 0).pvalue)
