"""Readable rules that tell two classes apart."""

import numpy as np

from rrlearn.analysis.results import Key, Results
from rrlearn.data.dataset import Dataset
from rrlearn.learners.base import make_entries
from rrlearn.learners.rules.ripper import Ripper
from rrlearn.multiclass.base import Classifier, Task
from rrlearn.multiclass.round_robin import ROUND_ROBIN

Rules = list[tuple[list[str], list[str]]]  # each model's negative and positive class, and its lines


def stored_rules(results: Results, key: Key) -> tuple[str, Rules] | None:
    """Those of the study's first round robin that has any, from the first fold."""
    for (own, method), rules in results.rules.items():
        if own == key and method.split(".")[1].endswith("round_robin"):
            return method, rules
    return None


def fitted_rules(data: Dataset, pairs: list[tuple[str, str]], seed: int) -> Rules:
    """RIPPER on all rows of each pair. These describe the data, and are not tested."""
    rules = []
    for pair in pairs:
        rows = data.take(np.flatnonzero(np.isin(data.labels, list(map(data.classes.index, pair)))))
        task = Task(
            Ripper().prepare(rows.table), make_entries(rows.labels), len(data.classes), seed
        )
        described = Classifier.fit(ROUND_ROBIN, task).describe(data.table.columns, data.classes)
        rules += [(list(classes), lines) for classes, lines in described]
    return rules
