"""Turn the record of one data set into its tables, under one metric."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rrlearn.methods.metrics.display import ERROR_PCT, column_of, load_metric, shown_value
from rrlearn.methods.multiclass.base import Description
from rrlearn.methods.names import MethodId
from rrlearn.parts import METRICS
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import Pair, one_vs_all_methods, round_robins_of
from rrlearn.study.results.frames import stacked, table_of, with_dataset
from rrlearn.study.results.paired import loss_tests, paired_tests
from rrlearn.study.results.record import DatasetRecord, Sizes
from rrlearn.study.results.runs import Run
from rrlearn.study.stats.intervals import wilson

# Of one fold's classifier.
SIZES = ("models", "constant_models", "unconverged", "rules", "conditions")
RAW = ("log_loss", "brier")  # the metrics that are also given before calibration
SMALL_CLASS = 0.5  # of the mean class's rows

UNSET = "its default"  # the value of a parameter that a listed setting leaves out


class RepeatLoss(NamedTuple):
    """One method on one repeat."""

    method: MethodId
    repeat: int
    n_test: int
    error: float
    loss: float  # in the study's metric


def score_methods(record: DatasetRecord, metric: str) -> pd.DataFrame:
    """Score each method, averaged over the repeats. docs/reports.md explains the columns."""
    class_sizes = np.array(record.class_sizes)
    is_small = class_sizes < SMALL_CLASS * class_sizes.mean()
    units = record.units
    rows = []
    for method, runs in record.by_method.items():
        measured = [_measure(run, is_small) for run in runs]
        means = {name: np.mean([of_repeat[name] for of_repeat in measured]) for name in measured[0]}
        trials = units.trials(runs[0].wrong)
        error_interval = wilson(means[ERROR_PCT] / 100 * trials, trials)
        row = {
            "method": method,
            "repeats": len(runs),
            "n_classes": len(record.classes),
            "n_test": len(runs[0].truth),
            **means,
            "error_low_pct": 100 * error_interval.low,
            "error_high_pct": 100 * error_interval.high,
            "loss": np.mean([run.loss(load_metric(metric)) for run in runs]),
            "constant": all(map(_is_as_constant, runs)),
            "small_class_rows": is_small[runs[0].truth].sum(),
        }
        rows.append(row)
    return pd.DataFrame(rows)


def losses_by_repeat(record: DatasetRecord, metric: str) -> pd.DataFrame:
    """Give the loss of each method on each repeat."""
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
        """Add up a measure, or give NaN if no fold has it."""
        values = [record[name] for record in run.records if name in record]  # type: ignore[literal-required]
        return sum(values) if values else np.nan

    limit = total("error_covariance_limit")
    return {
        "errors": run.wrong.sum(),
        ERROR_PCT: metrics.pop(ERROR_PCT),
        "fit_cpu_s": total("fit_cpu_s"),
        "predict_cpu_s": total("predict_cpu_s"),
        **metrics,
        **{f"raw_{name}": run.summary.raw_losses.get(name, np.nan) for name in RAW},
        "zeros": run.summary.zeros,
        "small_class_error_pct": 100 * _small_class_error(run, is_small),
        **run.summary.ranks,
        "evaluations_per_row": total("evaluations") / len(run.truth),
        **{name: total(name) / n_folds for name in SIZES},
        # The limit is 0 if no two models of a class err at all, and so none err together.
        "error_correlation": total("error_covariance") / limit if limit else 0.0,
    }


def _is_as_constant(run: Run) -> bool:
    """Tell whether each fold predicts one class, or the majority class is as often right."""
    by_fold = (run.predicted[run.fold == fold] for fold in np.unique(run.fold))
    predicts_one_class = all(np.ptp(predicted) == 0 for predicted in by_fold)
    return bool(predicts_one_class or (~run.wrong).sum() <= np.bincount(run.truth).max())


def _small_class_error(run: Run, is_small: np.ndarray) -> float:
    tested = np.bincount(run.truth, minlength=len(is_small))
    wrong = np.bincount(run.truth, run.wrong, minlength=len(is_small))
    counts = is_small & (tested > 0)
    return np.mean(wrong[counts] / tested[counts]) if counts.any() else np.nan


class ChosenValue(NamedTuple):
    """A value that tuning chose for a parameter, and in how many searches."""

    method: MethodId
    parameter: str
    value: str  # as JSON, since the parameters differ in type
    folds: int  # a fold has one search, or with `scope: each` one for each binary model
    on_edge: bool  # of the range that was searched, which suggests a wider one


class SkippedCandidate(NamedTuple):
    """A candidate that could not be fitted, and in how many folds."""

    method: MethodId
    note: str  # its parameters, and the reason
    folds: int


def chosen_parameters(runs: dict[MethodId, list[Run]]) -> pd.DataFrame:
    """Count the values that tuning chose, with the most frequent first for each parameter."""
    rows = []
    for method, repeats in runs.items():
        searches = _over_folds(repeats, "searches")
        for parameter in dict.fromkeys(
            name for search in searches for name in search["parameters"]
        ):
            counts = Counter(
                (
                    json.dumps(search["parameters"].get(parameter, UNSET)),
                    parameter in search["edges"],
                )
                for search in searches
            )
            for (value, on_edge), folds in counts.most_common():
                rows.append(ChosenValue(method, parameter, value, folds, on_edge))
    return table_of(rows, ChosenValue)


def skipped_candidates(runs: dict[MethodId, list[Run]]) -> pd.DataFrame:
    """Count the candidates that each method skipped."""
    rows = [
        SkippedCandidate(method, note, folds)
        for method, repeats in runs.items()
        for note, folds in Counter(_over_folds(repeats, "skipped")).items()
    ]
    return table_of(rows, SkippedCandidate)


def _over_folds(repeats: list[Run], key: Literal["searches", "skipped"]) -> list[Any]:
    return [item for run in repeats for record in run.records for item in record[key]]


class PairRules(NamedTuple):
    """One pairwise model, as lines of text."""

    method: MethodId
    negative: str
    positive: str
    lines: list[str]


def pair_rules(method: MethodId, models: Iterable[Description]) -> list[PairRules]:
    """Name the two classes of each of a round robin's models."""
    return [PairRules(method, negative, positive, lines) for (negative, positive), lines in models]


def stored_rules(record: DatasetRecord) -> pd.DataFrame:
    """Give the rules of the first round robin that has any, from the first fold."""
    for method, models in record.rules.items():
        return table_of(pair_rules(method, models), PairRules)
    return table_of([], PairRules)


@dataclass(frozen=True, kw_only=True)
class Scores:
    """The tables of one data set, or those of several stacked."""

    sizes: pd.DataFrame  # of `Sizes`
    measures: pd.DataFrame  # each method's metrics, costs and sizes
    losses: pd.DataFrame  # of `RepeatLoss`
    tests: pd.DataFrame  # of `PairedTest`
    loss_tests: pd.DataFrame  # of `LossTest`
    tuning: pd.DataFrame  # of `ChosenValue`
    skipped: pd.DataFrame  # of `SkippedCandidate`
    rules: pd.DataFrame  # of `PairRules`

    @classmethod
    def stack(cls, scored: list["Scores"]) -> "Scores":
        """Stack the tables of several data sets."""
        names = vars(scored[0])
        return cls(**{name: stacked([vars(scores)[name] for scores in scored]) for name in names})


def score(
    record: DatasetRecord, study: StudyDescription, pairs: list[Pair], is_calibrated: bool = True
) -> Scores:
    """Measure each method, and test these pairs and each round robin against one against all."""
    record = record.with_probabilities(is_calibrated)
    pairs = [*pairs, *_against_one_vs_all(list(record.by_method))]
    trained = {method: runs for method, runs in record.by_method.items() if method in study.recipes}
    tables = {
        "sizes": table_of([record.sizes], Sizes),
        "measures": score_methods(record, study.metric),
        "losses": losses_by_repeat(record, study.metric),
        "tests": paired_tests(record, pairs),
        "loss_tests": loss_tests(record, pairs, study.metric),
        "tuning": chosen_parameters(trained),
        "skipped": skipped_candidates(trained),
        "rules": stored_rules(record),
    }
    return Scores(**{name: with_dataset(table, record.id) for name, table in tables.items()})


def _against_one_vs_all(methods: list[MethodId]) -> list[Pair]:
    """Pair both round robins, since the other data sets decide which one the report shows."""
    return [
        (round_robin, one_vs_all)
        for one_vs_all in one_vs_all_methods(methods)
        for round_robin in round_robins_of(one_vs_all, among=methods)
    ]
