"""The error that remains if a model abstains where it is least sure."""

from typing import NamedTuple

import numpy as np

from rrlearn.scoring.runs import Run, Runs
from rrlearn.stats.intervals import wilson
from rrlearn.stats.units import Units

ABSTAINING = np.arange(10) / 10  # the shares of the rows to aim at
DECIMALS = 3  # of a threshold
TARGET_ERROR = 0.05
CONFIDENCES = np.append(np.arange(100) / 100, [0.995, 0.999])  # to try for that target


class Threshold(NamedTuple):
    """The rows whose predicted class has at least this probability."""

    confidence: float
    coverage_pct: float
    error_pct: float
    low_pct: float  # Wilson's interval
    high_pct: float


def error_by_coverage(run: Run, units: Units) -> list[Threshold]:
    """A `Threshold` for about each tenth of the rows, from all of them down."""
    quantiles = np.quantile(run.confidence, ABSTAINING, method="lower")
    thresholds = np.floor(quantiles * 10**DECIMALS) / 10**DECIMALS
    thresholds[0] = 0
    rows: dict[int, Threshold] = {}
    for threshold in thresholds:
        is_kept = run.confidence >= threshold
        # Tied rows give the same coverage again.
        rows.setdefault(is_kept.sum(), _measured(threshold, run, units, is_kept))
    return list(rows.values())


def confident_rows(out_of_fold: Run, run: Run, tested: Runs) -> Threshold | None:
    """The `Threshold` that aims at the target error, or None if none reaches it.

    It is chosen on the predictions `out_of_fold`. To measure its error, each fold of the `run`
    takes the threshold that only its training rows would give.
    """
    thresholds = np.full(len(run.row), np.inf)
    for fold in np.unique(run.fold):
        is_test = np.isin(np.arange(len(tested.data.labels)), run.row[run.fold == fold])
        may_choose = tested.data.outer_splitter.may_train(is_test)[out_of_fold.row]
        if may_choose.any():  # the first of folds in time has no earlier predictions
            thresholds[run.fold == fold] = _lowest_confidence(out_of_fold, may_choose)
    threshold = _lowest_confidence(out_of_fold, np.ones(len(out_of_fold.row), bool))
    is_kept = run.confidence >= thresholds
    if np.isinf(threshold) or not is_kept.any():
        return None
    return _measured(threshold, run, tested.units, is_kept)


def _lowest_confidence(run: Run, rows: np.ndarray) -> float:
    """One wrong row is added, so that a few lucky rows cannot reach the target."""
    one_row = run.weight[rows].mean()
    for confidence in CONFIDENCES:
        weights = run.weight * (rows & (run.confidence >= confidence))
        if weights @ run.wrong + one_row <= TARGET_ERROR * (weights.sum() + one_row):
            return confidence
    return np.inf


def _measured(threshold: float, run: Run, units: Units, is_kept: np.ndarray) -> Threshold:
    error = np.average(run.wrong[is_kept], weights=run.weight[is_kept])
    trials = units.take(is_kept).trials(run.wrong[is_kept])
    low, high = wilson(error * trials, trials)
    coverage = np.average(run.confidence >= threshold, weights=run.weight)
    return Threshold(threshold, 100 * coverage, 100 * error, 100 * low, 100 * high)
