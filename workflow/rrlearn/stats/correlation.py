"""Pearson's correlation, with its interval."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from rrlearn.stats.intervals import DECIMALS, Interval

MIN_CORRELATED = 4  # pairs, below which Fisher's interval does not exist


class Correlation(NamedTuple):
    """Pearson's r, with Fisher's 95 % interval."""

    r: float
    interval: Interval
    n_pairs: int  # in which both values are known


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
