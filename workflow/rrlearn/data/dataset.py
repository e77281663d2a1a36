"""A labelled table, and its stored form."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rrlearn.data.table import Column, Table
from rrlearn.support import storage


@dataclass(frozen=True)
class Dataset:
    """A table with a class for each row, and all that says how to split it into folds."""

    table: Table
    labels: np.ndarray  # indices into `classes`
    classes: tuple[str, ...]
    n_train: int | None = None  # with a given split, the rows before this one train
    groups: np.ndarray | None = None  # rows of one group stay in one fold
    times: np.ndarray | None = None  # ranks in time; a fold trains only on earlier rows
    notes: storage.Record = field(default_factory=dict)  # how it was read, for the report

    def take(self, rows: np.ndarray) -> "Dataset":
        """The data set of these rows, without the given split and the notes."""
        return Dataset(
            self.table.take(rows),
            self.labels[rows],
            self.classes,
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )

    def checksum(self) -> str:
        """A digest of all that a learner can see, which leaves out the notes."""
        columns, record = self._stored()
        return storage.checksum(columns, json.dumps(record).encode())

    def save(self, path: Path) -> None:
        """Store the data set as a Parquet file."""
        columns, record = self._stored()
        storage.write(path, columns, record | {"notes": self.notes})

    def _stored(self) -> storage.Contents:
        columns = {"values": self.table.values, "label": self.labels}
        if self.groups is not None:
            columns["group"] = self.groups
        if self.times is not None:
            columns["time"] = self.times
        if self.table.counts is not None:
            columns["weight"] = self.table.counts
        record = {
            "columns": [column.as_stored() for column in self.table.columns],
            "classes": self.classes,
            "n_train": self.n_train,
        }
        return storage.Contents(columns, record)

    @classmethod
    def load(cls, path: Path) -> "Dataset":
        """Read what `save` stored."""
        stored, record = storage.read(path)
        columns = tuple(Column.from_stored(*column) for column in record["columns"])
        return cls(
            table=Table(stored["values"], columns, counts=stored.get("weight")),
            labels=stored["label"],
            classes=tuple(record["classes"]),
            n_train=record["n_train"],
            groups=stored.get("group"),
            times=stored.get("time"),
            notes=record["notes"],
        )
