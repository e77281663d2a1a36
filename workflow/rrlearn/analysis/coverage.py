"""What a data set's folds could test, and how sure a score on them can be."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrlearn.analysis.runs import Run
from rrlearn.analysis.statistics import Interval, effective_rows, wilson
from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import MIN_GROUPS, NEVER_TESTED, NOT_SAMPLED, Fold, splits
from rrlearn.metrics.base import Metric
from rrlearn.planning.description import DatasetDescription


class Untrained(NamedTuple):
    """The test rows whose class is absent from their fold's training rows."""

    rows: int
    classes: list[str]


def used_rows(data: Dataset, dataset: DatasetDescription) -> np.ndarray:
    """Those of the study's sample, or else all."""
    return dataset.sample.rows_of(data) if dataset.sample else np.arange(len(data.labels))


def folds_of(data: Dataset, dataset: DatasetDescription, run: Run) -> Iterator[Fold]:
    """The folds that a run was made on."""
    fold_of_row = np.full(len(data.labels), NOT_SAMPLED)
    fold_of_row[used_rows(data, dataset)] = NEVER_TESTED
    fold_of_row[run.row] = run.fold
    return splits(data, fold_of_row)


def find_untrained(data: Dataset, dataset: DatasetDescription, run: Run) -> Untrained:
    """Count them over a run's folds."""
    labels: list[int] = []
    for fold in folds_of(data, dataset, run):
        tested = data.labels[fold.test]
        labels += tested[~np.isin(tested, data.labels[fold.train])].tolist()
    return Untrained(len(labels), [data.classes[label] for label in sorted(set(labels))])


def has_few_groups(data: Dataset) -> bool:
    """Whether the rows come in groups that are too few to bootstrap."""
    return data.groups is not None and len(np.unique(data.groups)) < MIN_GROUPS


def widened(interval: Interval, loss: float, metric: Metric, data: Dataset, run: Run) -> Interval:
    """A bootstrap interval, made at least as wide as Wilson's.

    The bootstrap cannot see errors that the test rows happen to lack. Groups count as one trial
    each where it says nothing of how alike their rows are: if they are few, or have no errors.
    """
    if not metric.is_share or np.isnan(loss):
        return Interval() if has_few_groups(data) else interval
    trials = effective_rows(run.weight)
    if data.groups is not None and (has_few_groups(data) or loss == 0):
        trials = len(np.unique(data.groups[run.row]))
    least = wilson(loss * trials, trials)
    return Interval(min(interval.low, least.low), max(interval.high, least.high))
