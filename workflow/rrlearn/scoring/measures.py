"""What is measured of each method on one data set."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.metrics.display import ERROR_PCT, column_of, load_metric, shown_value
from rrlearn.parts import METRICS
from rrlearn.scoring.frames import table_of
from rrlearn.scoring.record import DatasetRecord
from rrlearn.scoring.runs import Run
from rrlearn.stats.intervals import wilson
from rrlearn.study.names import MethodId

# Of one fold's classifier.
SIZES = ("models", "constant_models", "unconverged", "rules", "conditions")
SMALL_CLASS = 0.5  # of the mean class's rows


class RepeatLoss(NamedTuple):
    """One method on one repeat."""

    method: MethodId
    repeat: int
    n_test: int
    error: float
    loss: float  # in the study's metric


def score_methods(record: DatasetRecord, metric: str) -> pd.DataFrame:
    """A row for each method, averaged over the repeats. docs/reports.md explains the columns."""
    class_sizes = np.array(record.class_sizes)
    is_small = class_sizes < SMALL_CLASS * class_sizes.mean()
    units = record.units
    rows = []
    for method, runs in record.by_method.items():
        measured = [_measure(run, is_small) for run in runs]
        means = {name: np.mean([each[name] for each in measured]) for name in measured[0]}
        trials = units.trials(runs[0].wrong)
        error_interval = wilson(means[ERROR_PCT] / 100 * trials, trials)
        row = {
            "method": method,
            "repeats": len(runs),
            "n_test": len(runs[0].truth),
            **means,
            "error_low_pct": 100 * error_interval.low,
            "error_high_pct": 100 * error_interval.high,
            "loss": np.mean(
                [run.loss(load_metric(metric)) for run in runs]
            ),  # in the study's metric
            "constant": all(map(_is_as_constant, runs)),
            "small_class_rows": is_small[runs[0].truth].sum(),
        }
        rows.append(row)
    return pd.DataFrame(rows)


def losses_by_repeat(record: DatasetRecord, metric: str) -> pd.DataFrame:
    """A `RepeatLoss` for each method and repeat."""
    rows = [
        RepeatLoss(
            method,
            repeat,
            len(run.truth),
            run.loss(load_metric("error")),
            run.loss(load_metric(metric)),
        )
        for method, runs in record.by_method.items()
        for repeat, run in enumerate(runs)
    ]
    return table_of(rows, RepeatLoss)


def _measure(run: Run, is_small: np.ndarray) -> dict[str, float]:
    metrics = {
        column_of(name): shown_value(load_metric(name), run.loss(load_metric(name)))
        for name in METRICS
    }
    n_folds = len(run.records)

    def total(name: str) -> float:
        """NaN if no fold measured it."""
        values = [record[name] for record in run.records if name in record]  # type: ignore[literal-required]
        return sum(values) if values else np.nan

    limit = total("error_covariance_limit")
    return {
        "errors": run.wrong.sum(),
        ERROR_PCT: metrics.pop(ERROR_PCT),
        "fit_cpu_s": total("fit_cpu_s"),
        "predict_cpu_s": total("predict_cpu_s"),
        **metrics,
        "small_class_error_pct": 100 * _small_class_error(run, is_small),
        **run.summary.ranks,
        "evaluations_per_row": total("evaluations") / len(run.truth),
        **{name: total(name) / n_folds for name in SIZES},
        # The limit is 0 if no two models of a class err at all, and so none err together.
        "error_correlation": total("error_covariance") / limit if limit else 0.0,
    }


def _is_as_constant(run: Run) -> bool:
    """Whether each fold's model predicts one class, or the majority class is as often right."""
    by_fold = (run.predicted[run.fold == fold] for fold in np.unique(run.fold))
    predicts_one_class = all(np.ptp(predicted) == 0 for predicted in by_fold)
    return bool(predicts_one_class or (~run.wrong).sum() <= np.bincount(run.truth).max())


def _small_class_error(run: Run, is_small: np.ndarray) -> float:
    tested = np.bincount(run.truth, minlength=len(is_small))
    wrong = np.bincount(run.truth, run.wrong, minlength=len(is_small))
    counts = is_small & (tested > 0)
    return np.mean(wrong[counts] / tested[counts]) if counts.any() else np.nan
