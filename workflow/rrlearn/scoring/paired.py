"""Tests of two methods' errors on the same rows of one data set."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.splitters import Unit
from rrlearn.scoring.confounds import unlike_columns
from rrlearn.scoring.frames import table_of
from rrlearn.scoring.pairs import Pair
from rrlearn.scoring.runs import Run, Runs
from rrlearn.stats import verdicts
from rrlearn.stats.intervals import bootstrap_difference
from rrlearn.stats.tests import corrected_t, mcnemar
from rrlearn.stats.verdicts import Outcome
from rrlearn.study.names import MethodId


class PairedTest(NamedTuple):
    """All but the corrected t-test take the first repeat, since repeats share their rows."""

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


def paired_tests(predictions: Runs, pairs: Iterable[Pair]) -> pd.DataFrame:
    """A `PairedTest` for each of the pairs whose two methods ran."""
    runs = predictions.by_method
    rows = [
        _paired_test(predictions, first, second)
        for first, second in dict.fromkeys(pairs)
        if first in runs and second in runs
    ]
    return table_of(rows, PairedTest)


def _paired_test(predictions: Runs, first: MethodId, second: MethodId) -> PairedTest:
    runs = predictions.by_method
    first_run = runs[first][0]
    second_run = runs[second][0]
    n_rows = len(first_run.truth)
    only_first = int((first_run.wrong & ~second_run.wrong).sum())
    only_second = int((second_run.wrong & ~first_run.wrong).sum())
    interval = bootstrap_difference(only_first, only_second, n_rows)
    difference = (only_first - only_second) / n_rows
    mcnemar_p = mcnemar(only_first, only_second)
    units = predictions.units.weighted(1.0)
    if units.unit is not Unit.ROW:  # and never surer than independent rows would be
        standard_error = units.standard_error(first_run.wrong.astype(int) - second_run.wrong)
        interval = interval.joined(units.around(difference, standard_error, level=0.9))
        mcnemar_p = max(mcnemar_p, units.p_value(difference, standard_error))

    n_folds = len(first_run.records)
    corrected_t_p = np.nan
    note = ""
    if n_folds > 1:
        differences = _fold_errors(runs[first]) - _fold_errors(runs[second])
        corrected_t_p = corrected_t(differences, test_to_train=1 / (n_folds - 1))
        if np.isnan(corrected_t_p):
            note = "the same on all folds"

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
        note=note,
        unlike=unlike_columns(*preprocessing),
    )


def _fold_errors(runs: list[Run]) -> np.ndarray:
    return np.concatenate([pd.Series(run.wrong).groupby(run.fold).mean() for run in runs])


def tests_of(tests: pd.DataFrame, first: MethodId, second: MethodId) -> pd.DataFrame:
    """The `PairedTest`s of one pair."""
    return tests[(tests["first"] == first) & (tests["second"] == second)]
