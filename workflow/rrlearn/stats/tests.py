"""Tests of a difference. Across data sets, each one counts once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats import contingency_tables, proportion

from rrlearn.stats.intervals import DECIMALS


class Tally(NamedTuple):
    """How often one method's loss is lower than another's, equal to it, and higher."""

    wins: int
    ties: int
    losses: int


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
