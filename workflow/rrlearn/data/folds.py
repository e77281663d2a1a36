"""Folds: which rows each model trains on, and which it is tested on."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.support import storage
from rrlearn.support.fingerprint import derive_seed

NEVER_TESTED = -1


def assign_folds(data: Dataset, n_folds: int, seed: int) -> np.ndarray:
    """The fold in which each row is tested: by time or by group if there is one, else by class."""
    rng = np.random.default_rng(seed)
    if data.times is not None:
        return _by_time(data.times, n_folds)
    if data.groups is not None:
        return _by_group(data.groups, n_folds, rng)
    return _by_class(data.labels, n_folds, rng)


def splits(data: Dataset, folds: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each fold's number, training rows and test rows."""
    for fold in np.unique(folds[folds != NEVER_TESTED]):
        trains = folds != fold if data.times is None else folds < fold
        if trains.any():
            yield int(fold), np.flatnonzero(trains), np.flatnonzero(folds == fold)


def stratified_sample(labels: np.ndarray, size: int, seed: int) -> np.ndarray:
    """At most `size` rows, in order, with the classes in proportion."""
    order = _shuffle_within_classes(labels, np.random.default_rng(seed))
    size = min(size, len(labels))
    return np.sort(order[np.arange(size) * len(labels) // size])


def build_folds(
    output: Path, *, dataset: str, name: str, protocol: str, n_folds: int, seed: int, repeat: int
) -> None:
    """The job that writes one repeat's folds, which all methods then share."""
    data = Dataset.load(Path(dataset))
    if protocol == "holdout":
        assert data.n_train is not None
        folds = np.where(np.arange(len(data.labels)) < data.n_train, NEVER_TESTED, 0)
    else:
        folds = assign_folds(data, n_folds, derive_seed(seed, "folds", name, repeat))
    storage.write(output, {"fold": folds.astype(np.int32)}, {})


def load_folds(path: Path) -> np.ndarray:
    return storage.read(path)[0]["fold"]


def _shuffle_within_classes(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.lexsort((rng.random(len(labels)), labels))


def _by_class(labels: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    # Dealing the rows out like cards also suits classes with fewer rows than folds.
    folds = np.empty(len(labels), np.int32)
    folds[_shuffle_within_classes(labels, rng)] = np.arange(len(labels)) % n_folds
    return folds


def _by_group(groups: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    fold_of_group, filled = np.empty(len(sizes), np.int32), np.zeros(n_folds)
    for group in rng.permutation(len(sizes)):
        fold_of_group[group] = filled.argmin()
        filled[fold_of_group[group]] += sizes[group]
    return fold_of_group[members]


def _by_time(times: np.ndarray, n_folds: int) -> np.ndarray:
    # Rows of one instant share a block. The first block only trains.
    earlier_rows = np.searchsorted(np.sort(times), times)
    return (earlier_rows * (n_folds + 1) // len(times) - 1).astype(np.int32)
