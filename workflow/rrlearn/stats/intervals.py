"""Confidence intervals."""

from typing import NamedTuple

import numpy as np
from statsmodels.stats import proportion

ALPHA = 0.05
DECIMALS = 12  # so that rounding in a subtraction breaks no tie
BOOTSTRAP_SAMPLES = 10_000


class Interval(NamedTuple):
    """NaN where there is too little to compute one."""

    low: float = np.nan
    high: float = np.nan

    def joined(self, other: "Interval") -> "Interval":
        """The shortest interval that holds both. It is unknown if either is."""
        return Interval(np.minimum(self.low, other.low), np.maximum(self.high, other.high))


def wilson(count: float, total: float) -> Interval:
    """The 95 % interval of a share."""
    if total == 0:
        return Interval(0.0, 1.0)
    return Interval(*proportion.proportion_confint(count, total, ALPHA, "wilson"))


def effective_rows(weights: np.ndarray) -> float:
    """How many rows of equal weight would make a mean as certain (Kish 1965)."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def bootstrap_difference(only_first: int, only_second: int, total: int) -> Interval:
    """Rifkin and Klautau's 90 % interval for the first error rate less the second."""
    shares = np.array([only_first, only_second, total - only_first - only_second]) / total
    drawn = np.random.default_rng(0).multinomial(total, shares, BOOTSTRAP_SAMPLES)
    differences = (drawn[:, 0] - drawn[:, 1]) / total
    return Interval(*np.percentile(differences, [5, 95]))


def corrected_level(level: float, n_tests: int) -> float:
    """Bonferroni's level for each of several intervals, so that all together hold at `level`."""
    return 1 - (1 - level) / n_tests
