"""Tests, effect sizes and rankings across data sets, in which each data set counts once."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats import contingency_tables, proportion

from rrlearn.study.stats.intervals import ALPHA, DECIMALS, Interval, corrected_level

HALF_A_ROW = 0.5  # added to each side's wrong rows, so that no ratio is 0 or ∞
MIN_DATASETS = 6  # for a verdict. With fewer, Wilcoxon's test cannot reach p < 0.05.

SAMPLES = 2000  # of the bootstrap


class Tally(NamedTuple):
    """How often one method's loss is lower than another's, equal to it, and higher."""

    wins: int
    ties: int
    losses: int


def rates_differ(first: float, second: float, total: int) -> bool:
    """Tell whether two error rates differ by more than two samples of this size would."""
    low, high = proportion.confint_proportions_2indep(
        first * total, total, second * total, total, "newcomb"
    )
    return bool(low > 0 or high < 0)


def mcnemar(only_first: int, only_second: int) -> float:
    """Compute the exact p-value, from the rows that only one of two methods gets wrong."""
    disagreements = [[0, only_first], [only_second, 0]]
    return float(contingency_tables.mcnemar(disagreements, exact=True).pvalue)


def corrected_t(differences: np.ndarray, test_to_train: float) -> float:
    """Compute Nadeau and Bengio's p-value over all folds, or NaN if they never vary."""
    differences = np.round(differences, DECIMALS)
    if np.ptp(differences) == 0:
        return np.nan if differences.any() else 1.0
    variance = (1 / len(differences) + test_to_train) * differences.var(ddof=1)
    t = abs(differences.mean()) / np.sqrt(variance)
    return float(2 * stats.t.sf(t, len(differences) - 1))


def wilcoxon(differences: np.ndarray | pd.Series) -> float:
    """Compute the signed-rank test's p-value. Ties are left out."""
    differences = np.round(differences, DECIMALS)
    differences = differences[differences != 0]
    return float(stats.wilcoxon(differences).pvalue) if len(differences) else 1.0


def wins_ties_losses(differences: pd.Series) -> Tally:
    """Count the wins, ties and losses. A win is a difference below 0."""
    differences = differences.round(DECIMALS)
    return Tally(
        wins=int((differences < 0).sum()),
        ties=int((differences == 0).sum()),
        losses=int((differences > 0).sum()),
    )


def holm(p_values: Sequence[float] | np.ndarray) -> np.ndarray:
    """Compute holm's corrected p-values.

    statsmodels collects the garbage after each such correction, which takes a thousand times as
    long as the correction, and the sensitivity checks need hundreds.
    """
    order = np.argsort(p_values)
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)]


class Estimate(NamedTuple):
    """A ratio across data sets. An interval is NaN where they are too few for it."""

    ratio: float = np.nan
    interval: Interval = Interval()  # 95 %
    interval90: Interval = Interval()


def ratios(first: pd.Series, second: pd.Series) -> pd.Series:
    """Divide two series where both are known. Two zeros are equal, and so have the ratio 1."""
    first, second = first.dropna().align(second.dropna(), join="inner")
    return (first / second).where(first != second, 1.0)


def typical_ratio(ratios: np.ndarray, n_tests: int = 1) -> Estimate:
    """Compute the Hodges–Lehmann estimate of the logarithms, with Wilcoxon's intervals.

    There is a ratio above 0 for each data set. The intervals of `n_tests` such estimates hold all
    at once.
    """
    logs = np.log(ratios)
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
    """Count the lowest sums of signed ranks that the exact two-sided test rejects."""
    chances = np.ones(1)
    for rank in range(1, n_datasets + 1):  # each rank counts with a chance of ½
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return int(np.sum(chances.cumsum() <= (1 - level) / 2))


def typical_p(ratios: np.ndarray) -> float:
    """Compute wilcoxon's p-value for a typical ratio of 1."""
    return wilcoxon(np.log(ratios))


def geometric_mean(ratios: np.ndarray, n_tests: int = 1) -> Estimate:
    """Compute the geometric mean, with t intervals. The arguments are as in `typical_ratio`."""
    logs = np.log(ratios)
    if len(logs) < 2:
        return Estimate(*ratios)
    mean = logs.mean()

    def interval(level: float) -> Interval:
        quantile = stats.t.ppf((1 + corrected_level(level, n_tests)) / 2, len(logs) - 1)
        half = quantile * logs.std(ddof=1) / np.sqrt(len(logs))
        return Interval(*np.exp([mean - half, mean + half]))

    return Estimate(float(np.exp(mean)), interval(0.95), interval(0.9))


def geometric_p(ratios: np.ndarray) -> float:
    """Compute the t-test's p-value for a geometric mean of 1."""
    logs = np.log(ratios).round(DECIMALS)
    if np.ptp(logs) == 0:
        return 0.0 if logs.any() and len(logs) > 1 else 1.0
    return float(stats.ttest_1samp(logs, 0).pvalue)


class Group(NamedTuple):
    """The first and the last place of some methods that the tests cannot tell apart."""

    first: int
    last: int


class Ranking(NamedTuple):
    """The methods' ranks, and how far they may differ by chance."""

    ranks: pd.Series  # each method's mean rank, the best first
    n_datasets: int
    statistic: float  # Friedman's χ²
    p: float
    differ: pd.DataFrame  # for each two methods, whether the tests tell them apart

    def among(self, methods: list[Any]) -> "Ranking":
        """Keep some methods, with the ranks and the tests that they have among all."""
        return self._replace(ranks=self.ranks[self.ranks.index.isin(methods)])

    @property
    def groups(self) -> list[Group]:
        """Each longest run of several methods, of which the tests tell no two apart."""
        differ = self.differ.loc[self.ranks.index, self.ranks.index].to_numpy()
        groups: list[Group] = []
        for first in range(len(differ)):
            last = first
            while last + 1 < len(differ) and not differ[first : last + 1, last + 1].any():
                last += 1
            is_within_previous = groups and last == groups[-1].last
            if last > first and not is_within_previous:
                groups.append(Group(first, last))
        return groups


def mean_ranks(losses: pd.DataFrame) -> pd.DataFrame:
    """Rank the columns, the lowest first, with 95 % bootstrap intervals over the rows."""
    ranks = losses.round(DECIMALS).rank(axis="columns")
    table = pd.DataFrame({"mean": ranks.mean(), "low": np.nan, "high": np.nan})
    if len(ranks) >= MIN_DATASETS:
        samples = np.random.default_rng(0).choice(ranks.to_numpy(), (SAMPLES, len(ranks)))
        table[["low", "high"]] = np.quantile(samples.mean(axis=1), [ALPHA / 2, 1 - ALPHA / 2], 0).T
    return table.sort_values("mean", kind="stable")


def friedman(losses: pd.DataFrame) -> Ranking:
    """Rank three or more columns of losses above 0 on each row, the lowest first.

    If the ranks differ at all, Wilcoxon's test of each pair's ratios follows, with Holm's
    correction. Unlike a test of mean ranks, it does not depend on the other methods' results.
    """
    logs = np.log(losses.to_numpy().T)
    losses = losses.round(DECIMALS)
    statistic = 0.0
    p = 1.0
    if (losses.nunique(axis=1) > 1).any():
        statistic, p = stats.friedmanchisquare(*losses.to_numpy().T)
    differ = np.zeros((len(logs), len(logs)), bool)
    if p < ALPHA:
        first, second = np.triu_indices(len(logs), 1)
        differ[first, second] = holm(list(map(wilcoxon, logs[first] - logs[second]))) < ALPHA
    table = pd.DataFrame(differ | differ.T, losses.columns, losses.columns)
    return Ranking(mean_ranks(losses)["mean"], len(losses), float(statistic), float(p), table)
