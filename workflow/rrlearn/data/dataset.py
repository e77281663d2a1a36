"""A labelled table, with its stored form, its folds and its samples."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rrlearn.data.splitters import (
    NEVER_TESTED,
    NOT_SAMPLED,
    SPLITTERS,
    Fold,
    Given,
    Random,
    Splitter,
    places_in_runs,
    shuffle_within_classes,
)
from rrlearn.data.table import Column, Table
from rrlearn.support import storage

MIN_DRAWN_ROWS = 5  # a smaller class is drawn only if the others are too few


@dataclass(frozen=True)
class Dataset:
    """A table with a class for each row, and all that says how to split it into folds."""

    table: Table
    labels: np.ndarray  # indices into `classes`
    classes: tuple[str, ...]
    n_train: int | None = None  # with a given split, the rows before this one train
    splitter: Splitter = field(default_factory=Random)
    # To score on one kind of new rows a model that is tuned for another. Inner folds ignore it.
    tested_by: Splitter | None = None
    notes: storage.Record = field(default_factory=dict)  # how it was read, for the report
    noisy_labels: np.ndarray | None = None  # that training gets in place of the true ones

    @property
    def outer_splitter(self) -> Splitter:
        """The splitter of the folds that are scored."""
        return self.tested_by or self.splitter

    def folds(self, fold_of_row: np.ndarray) -> list[Fold]:
        """Return the folds that are scored, given the one in which each row is tested."""
        return list(self.outer_splitter.folds(fold_of_row))

    def take(self, rows: np.ndarray) -> "Dataset":
        """Return these rows, without the outer split and the notes."""
        splitter = self.splitter.take(rows)
        return Dataset(self.table.take(rows), self.labels[rows], self.classes, splitter=splitter)

    def for_training(self, rows: np.ndarray) -> "Dataset":
        """Return these rows as a fold's learner gets them."""
        taken = self.take(rows)
        if self.noisy_labels is None:
            return taken
        return replace(taken, labels=self.noisy_labels[rows])

    def checksum(self) -> str:
        """Compute a digest of all that a learner can see, which leaves out the notes."""
        columns, record = self._stored()
        # The encodings follow from the values, and stored results name the digest without them.
        record["columns"] = [
            replace(column, encoding=None).as_stored() for column in self.table.columns
        ]
        return storage.checksum(columns, json.dumps(record).encode())

    def save(self, path: Path) -> None:
        """Store the data set as a Parquet file."""
        columns, record = self._stored()
        storage.write(path, columns, record | {"notes": self.notes})

    def _stored(self) -> storage.Contents:
        columns = {"values": self.table.values, "label": self.labels}
        if self.table.counts is not None:
            columns["weight"] = self.table.counts
        if self.table.keys is not None:
            columns["key"] = self.table.keys
        record: storage.Record = {
            "columns": [column.as_stored() for column in self.table.columns],
            "classes": self.classes,
            "n_train": self.n_train,
        }
        for role, splitter in (("splitter", self.splitter), ("tested_by", self.tested_by)):
            if splitter:
                record[role] = splitter.name
                columns |= {f"{role}:{name}": values for name, values in vars(splitter).items()}
        return storage.Contents(columns, record)

    @classmethod
    def load(cls, path: Path) -> "Dataset":
        """Read what `save` stored."""
        stored, record = storage.read(path)
        columns = tuple(Column.from_stored(*column) for column in record["columns"])

        def splitter(role: str) -> Splitter:
            kind = SPLITTERS[record[role]]
            return kind(*(stored[f"{role}:{array.name}"] for array in fields(kind)))

        return cls(
            table=Table(
                stored["values"], columns, counts=stored.get("weight"), keys=stored.get("key")
            ),
            labels=stored["label"],
            classes=tuple(record["classes"]),
            n_train=record["n_train"],
            splitter=splitter("splitter"),
            tested_by=splitter("tested_by") if "tested_by" in record else None,
            notes=record["notes"],
        )


class Sample(NamedTuple):
    """The rows that a study takes of a data set. A sweep narrows them further."""

    size: int
    seed: int
    n_classes: int | None = None  # to keep of those rows
    n_rows: int | None = None  # to keep of those classes
    draw: int = 0  # the seed of both

    def rows_of(self, data: Dataset) -> np.ndarray:
        """Draw the rows. The classes stay in proportion, and so do the parts of a given split."""
        strata = 2 * data.labels + _is_test(data)
        rows = stratified_sample(strata, self.size, self.seed)
        if self.n_classes:
            drawn = _draw_classes(data.labels[rows], self.draw)[: self.n_classes]
            rows = rows[np.isin(data.labels[rows], drawn)]
        if self.n_rows:
            rows = rows[stratified_sample(strata[rows], self.n_rows, self.draw)]
        return rows


class Noise(NamedTuple):
    """Wrong labels for training. With one seed, a higher share only adds to those of a lower."""

    share: float
    seed: int

    def labels(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        """Give all labels, with a share of these rows moved to another of their classes."""
        rng = np.random.default_rng(self.seed)
        classes, places = np.unique(data.labels[rows], return_inverse=True)
        others = classes[(places + rng.integers(1, len(classes), len(rows))) % len(classes)]
        changed = rng.permutation(len(rows))[: round(self.share * len(rows))]
        labels = data.labels.copy()
        labels[rows[changed]] = others[changed]
        return labels


class Imbalance(NamedTuple):
    """Thinned training rows, whose classes' sizes fall evenly on a logarithmic scale."""

    ratio: float  # of the largest class's rows to the smallest's
    seed: int

    def thinned(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Keep as many of these rows as the ratio allows. No class loses its last row."""
        sizes = np.bincount(labels[rows])
        coin = np.random.default_rng(self.seed).random(len(sizes))
        by_size = np.lexsort((coin, -sizes))[: np.count_nonzero(sizes)]
        shares = np.geomspace(1, 1 / self.ratio, len(by_size))
        kept = np.zeros(len(sizes))
        kept[by_size] = np.rint(shares * np.min(sizes[by_size] / shares)).clip(1)
        shuffled = rows[shuffle_within_classes(labels[rows], self.seed)]
        return np.sort(shuffled[places_in_runs(labels[shuffled]) < kept[labels[shuffled]]])


class Folding(NamedTuple):
    """How to make one repeat's folds."""

    n_folds: int | None = None  # None for the data set's own hold-out split
    seed: int = 0
    sample: Sample | None = None  # the rows to use, if not all
    validates: bool = False  # whether to use only the training rows of the data set's own split
    noise: Noise | None = None
    n_tested: int | None = None  # of the folds, if not all. The rows of the others only train.
    imbalance: Imbalance | None = None

    @property
    def n_fits(self) -> int:
        """The number of models that a method fits."""
        return self.n_tested or self.n_folds or 1


def inner_folds(data: Dataset, rows: np.ndarray, n_folds: int, seed: int) -> Iterator[Fold]:
    """Split some rows of a data set into folds, as indices into `rows`.

    A row that comes twice, as in a bootstrap sample, is never on both sides of a fold.
    """
    distinct, places = np.unique(rows, return_inverse=True)
    fold_of_row = data.splitter.take(distinct).assign(data.labels[distinct], n_folds, seed)
    return data.splitter.take(rows).folds(fold_of_row[places])


def stratified_sample(labels: np.ndarray, size: int, seed: int, at_least: int = 0) -> np.ndarray:
    """Draw up to `size` rows, in order, with the classes in proportion.

    A class that would get fewer than `at_least` rows gets that many, if it has them.
    """
    order = shuffle_within_classes(labels, seed)
    size = min(size, len(labels))
    sample = order[np.arange(size) * len(labels) // size]
    is_short = np.bincount(labels[sample], minlength=labels.max() + 1) < at_least
    place_in_class = places_in_runs(labels[order])
    refill = order[is_short[labels[order]] & (place_in_class < at_least)]
    return np.union1d(sample[~is_short[labels[sample]]], refill)


def split(data: Dataset, folding: Folding) -> np.ndarray:
    """Return the fold in which each row is tested."""
    rows = folding.sample.rows_of(data) if folding.sample else np.arange(len(data.labels))
    if folding.validates:
        rows = rows[~_is_test(data)[rows]]
    splitter = (data.outer_splitter if folding.n_folds else Given(_is_test(data))).take(rows)
    fold_of_row = np.full(len(data.labels), NOT_SAMPLED, np.int32)
    fold_of_row[rows] = splitter.assign(data.labels[rows], folding.n_folds or 1, folding.seed)
    fold_of_row[fold_of_row >= folding.n_fits] = NEVER_TESTED
    return fold_of_row


def _draw_classes(labels: np.ndarray, seed: int) -> np.ndarray:
    """Shuffle all classes, so that a draw of more classes holds that of fewer."""
    classes, sizes = np.unique(labels, return_counts=True)
    coin = np.random.default_rng(seed).random(len(classes))
    return classes[np.lexsort((coin, sizes < MIN_DRAWN_ROWS))]


def _is_test(data: Dataset) -> np.ndarray:
    return np.arange(len(data.labels)) >= (data.n_train or 0)
