"""Stored predictions: the only bridge from training to analysis.

A file has a line for each test row, with its `row`, `fold` and true `label`, and for each decoder
a `prediction:NAME` and `probabilities:NAME`. Labels are indices into the record's `classes`. The
record's `folds` holds a `FoldRecord` for each decoder and fold, and its `provenance` what made
the file, if that is known.
"""

from collections import defaultdict
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple, TypedDict

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import Fold
from rrlearn.data.table import Table
from rrlearn.methods.fit import Setup
from rrlearn.methods.multiclass.base import Classifier, Description
from rrlearn.support import storage


class FoldRecord(TypedDict, total=False):
    """What was measured on one fold, beside the predictions."""

    fit_cpu_s: float  # with tuning
    predict_cpu_s: float
    setup: Setup  # which only the saving of a model needs
    chosen: dict[str, Any]  # the tuned parameters that all models share
    searches: list[dict[str, Any]]  # the fields of each search's `Choice`
    skipped: list[str]  # the candidates that could not be fitted, and why
    treatment: dict[str, bool | None]  # the fields of the learner's `Preprocessing` of the table
    gives_probabilities: bool  # and not shares of a vote, or scores that only sum to 1
    models: int
    unconverged: int  # those whose solver gave up
    constant_models: int  # those binary ones that score all training rows alike
    evaluations: int  # how often a model scored a row
    rules: int  # only of rules and trees, like the next
    conditions: int
    error_covariance: float  # only of a round robin, like the next
    error_covariance_limit: float


class Predictions(NamedTuple):
    """What one method predicted on some folds, under one decoder or several."""

    columns: storage.Columns
    record: storage.Record

    def save(self, path: Path, provenance: storage.Record) -> None:
        """Store them, with what made them."""
        storage.write(path, self.columns, {"provenance": provenance} | self.record)

    @classmethod
    def load(cls, path: Path) -> "Predictions":
        """Read what `save` stored."""
        return cls(*storage.read(path))


class FoldPrediction(NamedTuple):
    """What one classifier predicted for a fold's test rows."""

    labels: np.ndarray
    probabilities: np.ndarray
    record: FoldRecord

    @classmethod
    def of(cls, classifier: Classifier, test: Table, record: FoldRecord) -> "FoldPrediction":
        """Predict the rows, and add the cost of that to the record."""
        started = process_time()
        prediction = classifier.predict(test)
        cost = FoldRecord(
            predict_cpu_s=process_time() - started, evaluations=int(prediction.evaluations)
        )
        labels = prediction.labels.astype(np.int32)
        return cls(labels, prediction.probabilities.astype(np.float32), record | cost)


class PredictionWriter:
    """Gathers the predictions of one fold after another."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._columns: dict[str, list[np.ndarray]] = defaultdict(list)
        self._records: dict[str, list[FoldRecord]] = defaultdict(list)

    def add(self, fold: Fold, by_decoder: dict[str, FoldPrediction]) -> None:
        """Take what each decoder predicted for a fold."""
        self._columns["row"].append(fold.test.astype(np.int32))
        self._columns["fold"].append(np.full(len(fold.test), fold.number, np.int32))
        self._columns["label"].append(self._data.labels[fold.test].astype(np.int32))
        for decoder, predicted in by_decoder.items():
            self._columns[f"prediction:{decoder}"].append(predicted.labels)
            self._columns[f"probabilities:{decoder}"].append(predicted.probabilities)
            self._records[decoder].append(predicted.record)

    def finish(self, rules: list[Description] | None = None) -> Predictions:
        """Join all that was gathered, with the first fold's rules if there are any."""
        columns = {name: np.concatenate(parts) for name, parts in self._columns.items()}
        record = {
            "rules": rules or [],
            "classes": self._data.classes,
            "data": self._data.checksum(),
            "folds": dict(self._records),
        }
        return Predictions(columns, record)
