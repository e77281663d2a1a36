"""What a data set's folds could test."""

from typing import NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import NEVER_TESTED, NOT_SAMPLED, Fold
from rrlearn.scoring.runs import Run
from rrlearn.study.description import DatasetDescription


class Untrained(NamedTuple):
    """The test rows whose class is absent from their fold's training rows."""

    rows: int
    classes: list[str]


def used_rows(data: Dataset, dataset: DatasetDescription) -> np.ndarray:
    """Those of the study's sample, or else all."""
    return dataset.sample.rows_of(data) if dataset.sample else np.arange(len(data.labels))


def folds_of(data: Dataset, dataset: DatasetDescription, run: Run) -> list[Fold]:
    """The folds that a run was made on."""
    fold_of_row = np.full(len(data.labels), NOT_SAMPLED)
    fold_of_row[used_rows(data, dataset)] = NEVER_TESTED
    fold_of_row[run.row] = run.fold
    return data.folds(fold_of_row)


def find_untrained(data: Dataset, dataset: DatasetDescription, run: Run) -> Untrained:
    """Count them over a run's folds."""
    labels: list[int] = []
    for fold in folds_of(data, dataset, run):
        tested = data.labels[fold.test]
        labels += tested[~np.isin(tested, data.labels[fold.train])].tolist()
    return Untrained(len(labels), [data.classes[label] for label in sorted(set(labels))])


def find_untested(data: Dataset, run: Run) -> list[str]:
    """The classes that have no test row."""
    return [data.classes[label] for label in np.setdiff1d(data.labels, run.truth)]
