"""What is measured of each method on one data set."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis.metrics import ERROR_PCT, metrics_by_column, shown_value
from rrlearn.analysis.runs import Predictions, Run
from rrlearn.analysis.statistics import wilson
from rrlearn.analysis.tables import table_of
from rrlearn.experiment.names import MethodId
from rrlearn.metrics.base import Metric
from rrlearn.metrics.error import ERROR

TOP_K = (2, 3, 5)
SMALL_CLASS = 0.5  # of the mean class's rows


class Result(NamedTuple):
    """One method on one data set, averaged over the repeats."""

    method: MethodId
    repeats: int
    n_test: int
    measures: dict[str, float]  # by column: each metric, the costs and the sizes
    error_low_pct: float  # Wilson's interval
    error_high_pct: float
    loss: float  # in the study's metric
    constant: bool  # whether it does no more than a constant classifier would
    small_class_rows: int

    def as_row(self) -> dict[str, object]:
        """With a column for each of the measures."""
        row = {}
        for name, value in self._asdict().items():
            if name == "measures":
                row.update(value)
            else:
                row[name] = value
        return row


class RepeatLoss(NamedTuple):
    """One method on one repeat."""

    method: MethodId
    repeat: int
    n_test: int
    error: float
    loss: float  # in the study's metric


def score_methods(predictions: Predictions, metric: Metric) -> pd.DataFrame:
    """A `Result` for each method."""
    class_sizes = np.bincount(predictions.data.labels)
    is_small = class_sizes < SMALL_CLASS * class_sizes.mean()
    rows = []
    for method, runs in predictions.runs.items():
        means = pd.DataFrame([_measure(run, is_small) for run in runs]).mean()
        n_test = len(runs[0].truth)
        trials = predictions.units.trials(runs[0].wrong)
        error_interval = wilson(means[ERROR_PCT] / 100 * trials, trials)
        result = Result(
            method=method,
            repeats=len(runs),
            n_test=n_test,
            measures=means.to_dict(),
            error_low_pct=100 * error_interval.low,
            error_high_pct=100 * error_interval.high,
            loss=float(np.mean([run.loss(metric) for run in runs])),
            constant=all(map(_is_as_constant, runs)),
            small_class_rows=is_small[runs[0].truth].sum(),
        )
        rows.append(result.as_row())
    return pd.DataFrame(rows)


def losses_by_repeat(predictions: Predictions, metric: Metric) -> pd.DataFrame:
    """A `RepeatLoss` for each method and repeat."""
    rows = [
        RepeatLoss(method, repeat, len(run.truth), run.loss(ERROR), run.loss(metric))
        for method, runs in predictions.runs.items()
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
        "mean_rank": 1 + np.mean(run.above + run.tied / 2),
        "evaluations_per_row": totals["evaluations"] / len(run.truth),
        "models": totals["models"] / n_folds,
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
