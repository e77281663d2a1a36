"""Stored predictions: the only bridge from training to analysis.

A file has a line for each test row, with its `row`, `fold` and true `label`, and for each decoder
a `prediction:NAME` and `probabilities:NAME`. Labels are indices into the record's `classes`.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.multiclass.base import Classifier
from rrlearn.support import storage

DEFAULT = "default"  # the decoder that belongs to a method


@dataclass
class Collector:
    """Gathers the predictions of one fold after another."""

    data: Dataset
    columns: dict[str, list[np.ndarray]] = field(default_factory=lambda: defaultdict(list))
    folds: dict[str, list[storage.Record]] = field(default_factory=lambda: defaultdict(list))

    def start_fold(self, fold: int, rows: np.ndarray) -> None:
        self._table = self.data.table.take(rows)
        self.columns["row"].append(rows.astype(np.int32))
        self.columns["fold"].append(np.full(len(rows), fold, np.int32))
        self.columns["label"].append(self.data.labels[rows].astype(np.int32))

    def predict(self, decoder: str, classifier: Classifier, **record: Any) -> None:
        started = process_time()
        labels, probabilities, evaluations = classifier.predict(self._table)
        record |= {"predict_cpu_s": process_time() - started, "evaluations": int(evaluations)}
        self.columns[f"prediction:{decoder}"].append(labels.astype(np.int32))
        self.columns[f"probabilities:{decoder}"].append(probabilities.astype(np.float32))
        self.folds[decoder].append(record)

    def save(self, path: Path, **record: Any) -> None:
        columns = {name: np.concatenate(parts) for name, parts in self.columns.items()}
        record |= {"classes": self.data.classes, "data": self.data.checksum(), "folds": self.folds}
        storage.write(path, columns, record)
