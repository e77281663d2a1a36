"""Results by class: confusion and recall."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.learners.rules.ripper import Ripper
from rrlearn.multiclass.base import Classifier, Description, Task
from rrlearn.multiclass.round_robin import ROUND_ROBIN
from rrlearn.scoring.rules import PairRules, pair_rules
from rrlearn.scoring.runs import Runs
from rrlearn.stats.intervals import wilson
from rrlearn.study.names import MethodId

CONFUSED_PAIRS = 3


class ConfusedPair(NamedTuple):
    """Two classes, and the rows on which one is taken for the other."""

    first: str
    second: str
    rows: int


@dataclass(frozen=True)
class Confusion:
    """Where one method fails on a table, on the first repeat."""

    method: MethodId
    classes: list[str]
    counts: np.ndarray  # true classes × predicted ones
    trials: np.ndarray  # for each true class, how many independent rows its rows are worth

    @classmethod
    def of(cls, predictions: Runs, method: MethodId) -> "Confusion":
        """Count a method's predictions."""
        classes = predictions.classes
        run = predictions.by_method[method][0]
        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(counts, (run.truth, run.predicted), 1)
        units = predictions.units.weighted(1.0)
        trials = np.zeros(len(classes))
        for label in np.unique(run.truth):
            is_own = run.truth == label
            trials[label] = units.take(is_own).trials(run.wrong[is_own])
        return cls(method, classes, counts, trials)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Confusion":
        """The reverse of `to_table`."""
        classes = pd.Index(table["true"].unique())
        true = classes.get_indexer(table["true"])
        predicted = classes.get_indexer(table["predicted"])
        counts = np.zeros((len(classes), len(classes)), int)
        counts[true, predicted] = table["rows"]
        trials = table.drop_duplicates("true")["trials"].to_numpy()
        return cls(table["method"].iloc[0], list(classes), counts, trials)

    def to_table(self) -> pd.DataFrame:
        """The cells that hold a row, and the whole diagonal, so that each class is named."""
        is_listed = (self.counts > 0) | np.eye(len(self.classes), dtype=bool)
        true, predicted = np.nonzero(is_listed)
        names = np.array(self.classes, object)
        columns = {
            "method": self.method,
            "true": names[true],
            "predicted": names[predicted],
            "rows": self.counts[true, predicted],
            "trials": self.trials[true],
        }
        return pd.DataFrame(columns)

    @property
    def mistakes(self) -> np.ndarray:
        """The counts without their diagonal."""
        return self.counts - np.diag(self.counts.diagonal())

    def recall(self) -> pd.DataFrame:
        """For each class that has test rows: its recall, with Wilson's interval."""
        rows = []
        for label, mistakes in enumerate(self.mistakes):
            n_rows = self.counts[label].sum()
            if n_rows == 0:
                continue
            n_right = self.counts[label, label]
            interval = wilson(n_right / n_rows * self.trials[label], self.trials[label])
            row = {
                "class": self.classes[label],
                "rows": n_rows,
                "recall_pct": 100 * n_right / n_rows,
                "low_pct": 100 * interval.low,
                "high_pct": 100 * interval.high,
                "taken_for": self.classes[mistakes.argmax()] if mistakes.any() else "",
            }
            rows.append(row)
        return pd.DataFrame(rows)

    def confused_pairs(self) -> list[ConfusedPair]:
        """The few pairs of classes that are mixed up most often."""
        mixed = np.triu(self.mistakes + self.mistakes.T)
        worst_cells = np.argsort(-mixed, axis=None, stable=True)[:CONFUSED_PAIRS]
        firsts, seconds = np.unravel_index(worst_cells, mixed.shape)
        return [
            ConfusedPair(self.classes[first], self.classes[second], int(mixed[first, second]))
            for first, second in zip(firsts, seconds, strict=True)
            if mixed[first, second]
        ]


def rules_for_pairs(data: Dataset, pairs: list[ConfusedPair], seed: int) -> list[PairRules]:
    """RIPPER on all rows of each pair. These describe the data, and are not tested."""
    models: list[Description] = []
    for pair in pairs:
        labels = [data.classes.index(pair.first), data.classes.index(pair.second)]
        rows = data.take(np.flatnonzero(np.isin(data.labels, labels)))
        classifier = Classifier.fit(ROUND_ROBIN, Task.of(Ripper().prepare(rows), rows, seed))
        models.extend(classifier.describe(data.table.columns, data.classes))
    return pair_rules(MethodId("ripper", "round_robin"), models)
