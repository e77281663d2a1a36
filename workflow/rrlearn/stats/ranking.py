"""All methods ranked across the data sets, by Friedman's and Nemenyi's tests."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from rrlearn.stats.intervals import ALPHA, DECIMALS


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


def friedman(losses: pd.DataFrame) -> Ranking:
    """Rank three or more columns on each row, the lowest first."""
    losses = losses.round(DECIMALS)
    n_datasets, n_methods = losses.shape
    ranks = losses.rank(axis=1).mean().sort_values(kind="stable")
    statistic = 0.0
    p = 1.0
    if (losses.nunique(axis=1) > 1).any():
        statistic, p = stats.friedmanchisquare(*losses.to_numpy().T)
    critical_value = stats.studentized_range.ppf(1 - ALPHA, n_methods, np.inf) / np.sqrt(2)
    distance = critical_value * np.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets))
    return Ranking(ranks, n_datasets, float(statistic), float(p), float(distance))
