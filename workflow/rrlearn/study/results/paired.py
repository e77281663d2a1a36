"""Test two methods on the same rows of one data set, and find what confounds the pair."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.splitters import Unit
from rrlearn.methods.metrics.display import load_metric
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Recipe
from rrlearn.study.names import Pair
from rrlearn.study.results.frames import table_of
from rrlearn.study.results.record import DatasetRecord
from rrlearn.study.results.runs import Run
from rrlearn.study.stats import verdicts
from rrlearn.study.stats.effects import corrected_t, mcnemar
from rrlearn.study.stats.intervals import bootstrap_difference
from rrlearn.study.stats.verdicts import Outcome

SEPARATOR = "; "
# For each field of a learner's `Preprocessing`, what False and True mean.
PREPROCESSING = {
    "indicators": ("whole categories", "categories as indicator columns"),
    "imputed": ("missing values as they are", "missing values filled in"),
    "scaled": ("unscaled numbers", "scaled numbers"),
}


def unlike_columns(first: Mapping[str, bool | None], second: Mapping[str, bool | None]) -> str:
    """Write a clause for each way in which two methods' columns differed on one data set."""
    clauses = []
    for aspect, meanings in PREPROCESSING.items():
        of_first = first.get(aspect)
        other = second.get(aspect)
        if of_first is not None and other is not None and of_first != other:
            clauses.append(_clause(meanings[of_first], meanings[other]))
    return SEPARATOR.join(clauses)


def differences(columns: list[str], first: Recipe, second: Recipe) -> str:
    """Join the clauses of `unlike_columns` on some data sets, and add one for unlike tuning."""
    clauses = [clause for text in columns if text for clause in text.split(SEPARATOR)]
    searches = [" ".join(_search(recipe)) for recipe in (first, second)]
    if searches[0] != searches[1]:
        clauses.append(_clause(*searches))
    return SEPARATOR.join(dict.fromkeys(clauses))


def _clause(first: str, second: str) -> str:
    return f"the first had {first}, and the second {second}"


def _search(recipe: Recipe) -> Iterator[str]:
    tuning = recipe.tuning
    if tuning is None:
        yield "no tuning"
        return
    yield f"a {tuning.label} of {tuning.n_candidates} settings"
    yield f"with {tuning.validation}"
    if tuning.rows:
        yield f"on up to {tuning.rows:,} rows"
    if tuning.scope == "each":
        yield "for each model"


class LossTest(NamedTuple):
    """The counterpart of `PairedTest` for a metric of probabilities."""

    first: MethodId
    second: MethodId
    first_loss: float
    second_loss: float
    difference: float
    low90: float
    high90: float
    outcome: Outcome
    p: float  # of the paired t-test over the units
    corrected_t_p: float
    unit: str


class PairedTest(NamedTuple):
    """Of errors. Repeats share their rows, so all but the corrected t-test take the first."""

    first: MethodId
    second: MethodId
    first_pct: float
    second_pct: float
    difference_pct: float
    low90_pct: float
    high90_pct: float
    outcome: Outcome
    agreement_pct: float
    mcnemar_p: float
    corrected_t_p: float
    unit: str  # of the interval and of McNemar's p
    note: str
    unlike: str  # how the two methods' columns differed, if they did


def paired_tests(record: DatasetRecord, pairs: Iterable[Pair]) -> pd.DataFrame:
    """Test the errors of each of the pairs whose two methods ran."""
    runs = record.by_method
    rows = [
        _paired_test(record, first, second)
        for first, second in dict.fromkeys(pairs)
        if first in runs and second in runs
    ]
    return table_of(rows, PairedTest)


def loss_tests(record: DatasetRecord, pairs: Iterable[Pair], metric: str) -> pd.DataFrame:
    """Test the losses of each of the pairs whose two methods have a loss for each row."""
    scored = [
        method
        for method, runs in record.by_method.items()
        if metric in runs[0].summary.row_losses
        and not (metric == "log_loss" and runs[0].summary.zeros)
    ]
    rows = [
        _loss_test(record, first, second, metric)
        for first, second in dict.fromkeys(pairs)
        if first in scored and second in scored
    ]
    return table_of(rows, LossTest)


def _loss_test(record: DatasetRecord, first: MethodId, second: MethodId, metric: str) -> LossTest:
    first_runs = record.by_method[first]
    second_runs = record.by_method[second]
    by_row = [
        one.summary.row_losses[metric].astype(float) - other.summary.row_losses[metric]
        for one, other in zip(first_runs, second_runs, strict=True)
    ]
    first_loss = first_runs[0].loss(load_metric(metric))
    second_loss = second_runs[0].loss(load_metric(metric))
    difference = first_loss - second_loss
    units = record.units
    standard_error = units.standard_error(by_row[0])
    interval = units.around(difference, standard_error, level=0.9)
    p = units.p_value(difference, standard_error)
    return LossTest(
        first=first,
        second=second,
        first_loss=first_loss,
        second_loss=second_loss,
        difference=difference,
        low90=interval.low,
        high90=interval.high,
        outcome=verdicts.on_one_dataset_by_loss(difference, interval, p, second_loss),
        p=p,
        corrected_t_p=_corrected_t_p(by_row, first_runs),
        unit=units.unit.value,
    )


def _paired_test(record: DatasetRecord, first: MethodId, second: MethodId) -> PairedTest:
    runs = record.by_method
    first_run = runs[first][0]
    second_run = runs[second][0]
    n_rows = len(first_run.truth)
    only_first = int((first_run.wrong & ~second_run.wrong).sum())
    only_second = int((second_run.wrong & ~first_run.wrong).sum())
    interval = bootstrap_difference(only_first, only_second, n_rows)
    difference = (only_first - only_second) / n_rows
    mcnemar_p = mcnemar(only_first, only_second)
    units = record.units.weighted(1.0)
    if units.unit is not Unit.ROW:  # and never surer than independent rows would be
        standard_error = units.standard_error(first_run.wrong.astype(int) - second_run.wrong)
        interval = interval.joined(units.around(difference, standard_error, level=0.9))
        mcnemar_p = max(mcnemar_p, units.p_value(difference, standard_error))

    by_row = [
        one.wrong.astype(int) - other.wrong
        for one, other in zip(runs[first], runs[second], strict=True)
    ]
    corrected_t_p = _corrected_t_p(by_row, runs[first])
    has_folds = len(first_run.records) > 1
    preprocessing = [run.records[0].get("treatment", {}) for run in (first_run, second_run)]
    return PairedTest(
        first=first,
        second=second,
        first_pct=100 * first_run.wrong.mean(),
        second_pct=100 * second_run.wrong.mean(),
        difference_pct=100 * difference,
        low90_pct=100 * interval.low,
        high90_pct=100 * interval.high,
        outcome=verdicts.on_one_dataset(difference, interval, mcnemar_p),
        agreement_pct=100 * np.mean(first_run.predicted == second_run.predicted),
        mcnemar_p=mcnemar_p,
        corrected_t_p=corrected_t_p,
        unit=units.unit.value,
        note="the same on all folds" if np.isnan(corrected_t_p) and has_folds else "",
        unlike=unlike_columns(*preprocessing),
    )


def _corrected_t_p(by_row: list[np.ndarray], runs: list[Run]) -> float:
    """Compute p from the differences on the rows of each repeat, or NaN for a single fold."""
    n_folds = len(runs[0].records)
    if n_folds == 1:
        return np.nan
    by_fold = []
    for differences, run in zip(by_row, runs, strict=True):
        _, fold, sizes = np.unique(run.fold, return_inverse=True, return_counts=True)
        by_fold.append(np.bincount(fold, differences) / sizes)
    return corrected_t(np.concatenate(by_fold), test_to_train=1 / (n_folds - 1))


def tests_of(tests: pd.DataFrame, first: MethodId, second: MethodId) -> pd.DataFrame:
    """List the `PairedTest`s of one pair."""
    return tests[(tests["first"] == first) & (tests["second"] == second)]
