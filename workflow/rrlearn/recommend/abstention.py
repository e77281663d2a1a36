"""The error that remains if a model abstains where it is least sure."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.scoring.frames import table_of
from rrlearn.scoring.runs import Run
from rrlearn.stats.intervals import wilson
from rrlearn.stats.units import Units

ABSTAINING = np.arange(10) / 10  # the shares of the rows to aim at
DECIMALS = 3  # of a threshold


class Threshold(NamedTuple):
    """The rows whose predicted class has at least this probability."""

    confidence: float
    coverage_pct: float
    error_pct: float
    low_pct: float  # Wilson's interval
    high_pct: float


def error_by_coverage(run: Run, units: Units) -> pd.DataFrame:
    """A `Threshold` for about each tenth of the rows, from all of them down."""
    quantiles = np.quantile(run.confidence, ABSTAINING, method="lower")
    thresholds = np.floor(quantiles * 10**DECIMALS) / 10**DECIMALS
    thresholds[0] = 0
    rows: dict[int, Threshold] = {}
    for threshold in thresholds:
        is_kept = run.confidence >= threshold
        weights = run.weight[is_kept]
        error = np.average(run.wrong[is_kept], weights=weights)
        trials = units.take(is_kept).trials(run.wrong[is_kept])
        low, high = wilson(error * trials, trials)
        coverage = weights.sum() / run.weight.sum()
        row = Threshold(threshold, 100 * coverage, 100 * error, 100 * low, 100 * high)
        rows.setdefault(len(weights), row)  # tied rows give the same coverage again
    return table_of(rows.values(), Threshold)
