"""Folds: which rows each model trains on, and which it is tested on."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.support import storage

MIN_GROUPS = 10  # with fewer, a bootstrap of the groups says little
NEVER_TESTED = -1
NOT_SAMPLED = -2  # such a row neither trains nor tests


class Fold(NamedTuple):
    """One split of a data set, as row numbers."""

    number: int
    train: np.ndarray
    test: np.ndarray


class Sample(NamedTuple):
    """The rows that a study takes of a large data set."""

    size: int
    seed: int

    def rows_of(self, data: Dataset) -> np.ndarray:
        """The classes stay in proportion, and so do the two parts of a given split."""
        is_test = np.arange(len(data.labels)) >= (data.n_train or 0)
        return stratified_sample(2 * data.labels + is_test, self.size, self.seed)


def assign_folds(data: Dataset, n_folds: int, seed: int) -> np.ndarray:
    """The fold in which each row is tested: by time or by group if there is one, else by class."""
    rng = np.random.default_rng(seed)
    if data.times is not None:
        return _by_time(data.times, n_folds)
    if data.groups is not None:
        return _by_group(data.groups, n_folds, rng)
    return _by_class(data.labels, n_folds, rng)


def splits(data: Dataset, fold_of_row: np.ndarray) -> Iterator[Fold]:
    """Each fold that has rows to train on. In time, those are only the earlier ones."""
    for number in np.unique(fold_of_row[fold_of_row > NEVER_TESTED]):
        trains = fold_of_row != number if data.times is None else fold_of_row < number
        trains &= fold_of_row != NOT_SAMPLED
        if trains.any():
            yield Fold(int(number), np.flatnonzero(trains), np.flatnonzero(fold_of_row == number))


def inner_folds(data: Dataset, rows: np.ndarray, n_folds: int, seed: int) -> Iterator[Fold]:
    """Folds of some rows of a data set, as places in `rows`.

    A row that comes twice, as in a bootstrap sample, is never on both sides of a fold.
    """
    distinct, places = np.unique(rows, return_inverse=True)
    fold_of_row = assign_folds(data.take(distinct), n_folds, seed)
    return splits(data, fold_of_row[places])


def stratified_sample(labels: np.ndarray, size: int, seed: int, at_least: int = 0) -> np.ndarray:
    """Up to `size` rows, in order, with the classes in proportion.

    A class that would get fewer than `at_least` rows gets that many, if it has them.
    """
    order = _shuffle_within_classes(labels, np.random.default_rng(seed))
    size = min(size, len(labels))
    sample = order[np.arange(size) * len(labels) // size]
    is_short = np.bincount(labels[sample], minlength=labels.max() + 1) < at_least
    place_in_class = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    refill = order[is_short[labels[order]] & (place_in_class < at_least)]
    return np.union1d(sample[~is_short[labels[sample]]], refill)


def build_folds(
    *,
    table: Path,
    folds: Path,
    n_folds: int | None,
    seed: int | None,
    sample: Sample | None = None,
    validates: bool = False,
) -> None:
    """The job that writes one repeat's folds, which all methods then share.

    Parameters
    ----------
    table
        The prepared data set.
    folds
        Where to write the fold of each row.
    n_folds, seed
        Of the cross-validation. Both are None for the data set's own hold-out split.
    sample
        The rows to use, if not all.
    validates
        Whether to use only the training rows of the data set's own split.
    """
    data = Dataset.load(table)
    rows = sample.rows_of(data) if sample else np.arange(len(data.labels))
    if validates:
        assert data.n_train is not None
        rows = rows[rows < data.n_train]
    fold_of_row = np.full(len(data.labels), NOT_SAMPLED, np.int32)
    if n_folds is None or seed is None:
        assert data.n_train is not None
        fold_of_row[rows] = np.where(rows < data.n_train, NEVER_TESTED, 0)
    else:
        fold_of_row[rows] = assign_folds(data.take(rows), n_folds, seed)
    storage.write(folds, {"fold": fold_of_row}, {})


def load_folds(path: Path, data: Dataset, only: int | None = None) -> list[Fold]:
    """The folds that `build_folds` wrote, or only the one of that number."""
    columns, _ = storage.read(path)
    return [fold for fold in splits(data, columns["fold"]) if only in (None, fold.number)]


def _shuffle_within_classes(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.lexsort((rng.random(len(labels)), labels))


def _by_class(labels: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    # Dealing the rows out like cards also suits classes with fewer rows than folds.
    fold_of_row = np.empty(len(labels), np.int32)
    fold_of_row[_shuffle_within_classes(labels, rng)] = np.arange(len(labels)) % n_folds
    return fold_of_row


def _by_group(groups: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """Take the groups in random order, and put each into the fold with the fewest rows."""
    _, group_of_row, group_sizes = np.unique(groups, return_inverse=True, return_counts=True)
    fold_of_group = np.empty(len(group_sizes), np.int32)
    fold_sizes = np.zeros(n_folds)
    for group in rng.permutation(len(group_sizes)):
        smallest = fold_sizes.argmin()
        fold_of_group[group] = smallest
        fold_sizes[smallest] += group_sizes[group]
    return fold_of_group[group_of_row]


def _by_time(times: np.ndarray, n_folds: int) -> np.ndarray:
    """Cut time into one block more than there are folds. The first block only trains."""
    earlier_rows = np.searchsorted(np.sort(times), times)  # so rows of one instant share a block
    block = earlier_rows * (n_folds + 1) // len(times)
    return (block - 1).astype(np.int32)
