"""Confidence intervals, whose independent units may be rows, groups or periods."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats import proportion

from rrlearn.data.splitters import Unit

ALPHA = 0.05
DECIMALS = 12  # so that rounding in a subtraction breaks no tie
BOOTSTRAP_SAMPLES = 10_000

MIN_CORRELATED = 4  # pairs, below which Fisher's interval does not exist


class Interval(NamedTuple):
    """NaN where there is too little to compute one."""

    low: float = np.nan
    high: float = np.nan

    def joined(self, other: "Interval") -> "Interval":
        """Give the shortest interval that holds both. It is unknown if either is."""
        return Interval(np.minimum(self.low, other.low), np.maximum(self.high, other.high))


def wilson(count: float, total: float) -> Interval:
    """Compute the 95 % interval of a share."""
    if total == 0:
        return Interval(0.0, 1.0)
    return Interval(*proportion.proportion_confint(count, total, ALPHA, "wilson"))


def effective_rows(weights: np.ndarray) -> float:
    """Count the rows of equal weight that would make a mean as certain (Kish 1965)."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def bootstrap_difference(only_first: int, only_second: int, total: int) -> Interval:
    """Compute rifkin and Klautau's 90 % interval for the first error rate less the second."""
    shares = np.array([only_first, only_second, total - only_first - only_second]) / total
    drawn = np.random.default_rng(0).multinomial(total, shares, BOOTSTRAP_SAMPLES)
    differences = (drawn[:, 0] - drawn[:, 1]) / total
    return Interval(*np.percentile(differences, [5, 95]))


def corrected_level(level: float, n_tests: int) -> float:
    """Give Bonferroni's level for each of several intervals that must all hold at `level`."""
    return 1 - (1 - level) / n_tests


class Correlation(NamedTuple):
    """Pearson's r, with Fisher's 95 % interval."""

    r: float
    interval: Interval
    n_pairs: int  # in which both values are known


def correlation(first: pd.Series, second: pd.Series) -> Correlation:
    """Compute Pearson's r. It is NaN if the pairs are too few, or if one side never varies."""
    pairs = pd.concat([first, second], axis=1).dropna()
    is_constant = pairs.round(DECIMALS).nunique() < 2
    if len(pairs) < MIN_CORRELATED or is_constant.any():
        return Correlation(np.nan, Interval(), len(pairs))
    result = stats.pearsonr(*pairs.to_numpy().T)
    interval = Interval(*result.confidence_interval())
    return Correlation(float(result.statistic), interval, len(pairs))


def squared(interval: Interval) -> Interval:
    """Turn the interval of r into that of r²."""
    ends = np.square(interval)
    low = 0.0 if interval.low < 0 < interval.high else ends.min()
    return Interval(low, ends.max())


@dataclass(frozen=True)
class Units:
    """Some test rows, each with the number of its unit and its weight."""

    unit: Unit
    of_row: np.ndarray
    weights: np.ndarray

    @cached_property
    def count(self) -> int:
        """The number of units."""
        return len(np.unique(self.of_row))

    @property
    def correction(self) -> float:
        """Bessel's factor for a spread between the units. One alone shows none."""
        return np.sqrt(self.count / (self.count - 1)) if self.count > 1 else np.nan

    @property
    def prediction_factor(self) -> float:
        """How many times as uncertain as the tested rows' mean that of new rows is.

        New rows come from many groups, but from one period, which differs as the tested ones do.
        """
        return np.sqrt(self.count + 1) if self.unit is Unit.PERIOD else 1.0

    def take(self, rows: np.ndarray) -> "Units":
        """Keep the units of these rows."""
        return Units(self.unit, self.of_row[rows], self.weights[rows])

    def weighted(self, weights: np.ndarray | float) -> "Units":
        """Give the same units other weights."""
        return replace(self, weights=np.broadcast_to(weights, len(self.of_row)))

    def standard_error(self, values: np.ndarray) -> float:
        """Compute the cluster-robust standard error of a weighted mean over the rows."""
        deviations = self.weights * (values - np.average(values, weights=self.weights))
        by_unit = np.bincount(self.of_row, deviations)
        return self.correction * np.sqrt((by_unit**2).sum()) / self.weights.sum()

    def margin(self, standard_error: float, level: float = 1 - ALPHA) -> float:
        """Compute half the width of Student's interval."""
        return stats.t.isf((1 - level) / 2, self.count - 1) * standard_error

    def around(self, mean: float, standard_error: float, level: float = 1 - ALPHA) -> Interval:
        """Compute Student's interval."""
        margin = self.margin(standard_error, level)
        return Interval(mean - margin, mean + margin)

    def p_value(self, mean: float, standard_error: float) -> float:
        """Compute Student's p-value for a mean of 0."""
        if mean == 0 or np.isnan(standard_error):
            return 1.0
        t = abs(mean) / standard_error if standard_error else np.inf
        return 2 * stats.t.sf(t, self.count - 1)

    def worth(self, values: np.ndarray) -> float:
        """Count the independent rows that would make the mean of these values as certain."""
        if self.unit is Unit.ROW:
            return effective_rows(self.weights)
        rows = Units(Unit.ROW, np.arange(len(values)), self.weights)
        by_unit = self.standard_error(values)
        by_row = rows.standard_error(values)
        return effective_rows(self.weights) * ((by_row / by_unit) ** 2 if by_unit > by_row else 1)

    def trials(self, is_counted: np.ndarray) -> float:
        """Compute `trials_of_share` for the share of the rows that are counted."""
        share = np.average(is_counted, weights=self.weights)
        return self.trials_of_share(share, self.standard_error(is_counted))

    def trials_of_share(self, share: float, standard_error: float) -> float:
        """Count the independent rows that say as much of new rows (Korn and Graubard 1998)."""
        trials = effective_rows(self.weights)
        if self.unit is Unit.ROW:
            return trials
        if self.count < 2:
            return 0.0
        if share in (0, 1):  # nothing shows how alike a group's rows are
            trials = trials if self.unit is Unit.PERIOD else min(trials, self.count)
        elif standard_error:
            trials = min(trials, share * (1 - share) / standard_error**2)
        return trials * (stats.norm.isf(ALPHA / 2) / self.margin(self.prediction_factor)) ** 2
