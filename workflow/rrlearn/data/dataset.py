"""A labelled table, and its stored form."""

import json
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import numpy as np

from rrlearn.data.splitters import SPLITTERS, Fold, Random, Splitter
from rrlearn.data.table import Column, Table
from rrlearn.support import storage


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
        """The folds that are scored, given the one in which each row is tested."""
        return list(self.outer_splitter.folds(fold_of_row))

    def take(self, rows: np.ndarray) -> "Dataset":
        """These rows, without the outer split and the notes."""
        splitter = self.splitter.take(rows)
        return Dataset(self.table.take(rows), self.labels[rows], self.classes, splitter=splitter)

    def for_training(self, rows: np.ndarray) -> "Dataset":
        """These rows as a fold's learner gets them."""
        taken = self.take(rows)
        if self.noisy_labels is None:
            return taken
        return replace(taken, labels=self.noisy_labels[rows])

    def checksum(self) -> str:
        """A digest of all that a learner can see, which leaves out the notes."""
        columns, record = self._stored()
        # The encodings follow from the values, and stored results name the digest without them.
        record["columns"] = [
            replace(each, encoding=None).as_stored() for each in self.table.columns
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
            table=Table(stored["values"], columns, counts=stored.get("weight")),
            labels=stored["label"],
            classes=tuple(record["classes"]),
            n_train=record["n_train"],
            splitter=splitter("splitter"),
            tested_by=splitter("tested_by") if "tested_by" in record else None,
            notes=record["notes"],
        )
