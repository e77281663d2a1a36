"""What is measured of each method on one data set."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.metrics.base import Metric
from rrlearn.metrics.display import ERROR_PCT, metrics_by_column, shown_value
from rrlearn.metrics.error import ERROR
from rrlearn.scoring.frames import table_of
from rrlearn.scoring.runs import Run, Runs
from rrlearn.stats.intervals import wilson
from rrlearn.study.names import MethodId

TOP_K = (2, 3, 5)
SMALL_CLASS = 0.5  # of the mean class's rows


class RepeatLoss(NamedTuple):
    """One method on one repeat."""

    method: MethodId
    repeat: int
    n_test: int
    error: float
    loss: float  # in the study's metric


def score_methods(predictions: Runs, metric: Metric) -> pd.DataFrame:
    """A row for each method, averaged over the repeats. docs/reports.md explains the columns."""
    class_sizes = np.bincount(predictions.data.labels)
    is_small = class_sizes < SMALL_CLASS * class_sizes.mean()
    rows = []
    for method, runs in predictions.by_method.items():
        means = pd.DataFrame([_measure(run, is_small) for run in runs]).mean()
        trials = predictions.units.trials(runs[0].wrong)
        error_interval = wilson(means[ERROR_PCT] / 100 * trials, trials)
        row = {
            "method": method,
            "repeats": len(runs),
            "n_test": len(runs[0].truth),
            **means,
            "error_low_pct": 100 * error_interval.low,
            "error_high_pct": 100 * error_interval.high,
            "loss": np.mean([run.loss(metric) for run in runs]),  # in the study's metric
            "constant": all(map(_is_as_constant, runs)),
            "small_class_rows": is_small[runs[0].truth].sum(),
        }
        rows.append(row)
    return pd.DataFrame(rows)


def losses_by_repeat(predictions: Runs, metric: Metric) -> pd.DataFrame:
    """A `RepeatLoss` for each method and repeat."""
    rows = [
        RepeatLoss(method, repeat, len(run.truth), run.loss(ERROR), run.loss(metric))
        for method, runs in predictions.by_method.items()
        for repeat, run in enumerate(runs)
    ]
    return table_of(rows, RepeatLoss)


def _measure(run: Run, is_small: np.ndarray) -> dict[str, float]:
    metrics = {
        column: shown_value(metric, run.loss(metric))
        for column, metric in metrics_by_column().items()
    }
    totals = _totals_over_folds(run)
    n_folds = len(run.records)
    return {
        "errors": run.wrong.sum(),
        ERROR_PCT: metrics.pop(ERROR_PCT),
        "fit_cpu_s": totals["fit_cpu_s"],
        "predict_cpu_s": totals["predict_cpu_s"],
        **metrics,
        "small_class_error_pct": 100 * _small_class_error(run, is_small),
        **{f"top{k}_pct": 100 * run.top(k) for k in TOP_K},
        "mean_rank": run.mean_rank,
        "evaluations_per_row": totals["evaluations"] / len(run.truth),
        "models": totals["models"] / n_folds,
        "unconverged": totals["unconverged"] / n_folds,
        "rules": totals["rules"] / n_folds,
        "conditions": totals["conditions"] / n_folds,
        "error_correlation": _error_correlation(totals),
    }


def _is_as_constant(run: Run) -> bool:
    """Whether each fold's model predicts one class, or the majority class is as often right."""
    predicts_one_class = pd.Series(run.predicted).groupby(run.fold).nunique().max() == 1
    return bool(predicts_one_class or (~run.wrong).sum() <= np.bincount(run.truth).max())


def _totals_over_folds(run: Run) -> dict[str, float]:
    """With NaN for what no fold measured."""
    folds = pd.DataFrame(run.records).select_dtypes("number")
    return defaultdict(lambda: np.nan, folds.sum().to_dict())


def _small_class_error(run: Run, is_small: np.ndarray) -> float:
    errors = pd.Series(run.wrong).groupby(run.truth).mean()
    return errors[is_small[errors.index]].mean()


def _error_correlation(totals: dict[str, float]) -> float:
    limit = totals["error_covariance_limit"]
    return totals["error_covariance"] / limit if limit else np.nan
