"""All methods ranked across the data sets, by Friedman's and Nemenyi's tests."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from rrlearn.stats.effects import MIN_DATASETS
from rrlearn.stats.intervals import ALPHA, DECIMALS

SAMPLES = 2000  # of the bootstrap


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
    distance: float  # Nemenyi's

    @property
    def groups(self) -> list[Group]:
        """Each group of several methods that lies within no other."""
        distance = self.distance if self.p < ALPHA else np.inf
        last_places = np.searchsorted(self.ranks, self.ranks + distance, "right") - 1
        groups: list[Group] = []
        for first, last in enumerate(last_places):
            is_within_previous = groups and last == groups[-1].last
            if last > first and not is_within_previous:
                groups.append(Group(first, int(last)))
        return groups


def mean_ranks(losses: pd.DataFrame) -> pd.DataFrame:
    """Each column's mean rank, the lowest first, with its 95 % bootstrap interval over the rows."""
    ranks = losses.round(DECIMALS).rank(axis="columns")
    table = pd.DataFrame({"mean": ranks.mean(), "low": np.nan, "high": np.nan})
    if len(ranks) >= MIN_DATASETS:
        samples = np.random.default_rng(0).choice(ranks.to_numpy(), (SAMPLES, len(ranks)))
        table[["low", "high"]] = np.quantile(samples.mean(axis=1), [ALPHA / 2, 1 - ALPHA / 2], 0).T
    return table.sort_values("mean", kind="stable")


def friedman(losses: pd.DataFrame) -> Ranking:
    """Rank three or more columns on each row, the lowest first."""
    losses = losses.round(DECIMALS)
    n_datasets, n_methods = losses.shape
    ranks = mean_ranks(losses)["mean"]
    statistic = 0.0
    p = 1.0
    if (losses.nunique(axis=1) > 1).any():
        statistic, p = stats.friedmanchisquare(*losses.to_numpy().T)
    critical_value = stats.studentized_range.ppf(1 - ALPHA, n_methods, np.inf) / np.sqrt(2)
    distance = critical_value * np.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets))
    return Ranking(ranks, n_datasets, float(statistic), float(p), float(distance))
