"""Readable rules that tell two classes apart."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.learners.rules.ripper import Ripper
from rrlearn.multiclass.base import Classifier, Description, Task
from rrlearn.multiclass.round_robin import ROUND_ROBIN
from rrlearn.scoring.classes import ConfusedPair
from rrlearn.scoring.frames import table_of
from rrlearn.scoring.record import DatasetRecord
from rrlearn.study.names import MethodId


class PairRules(NamedTuple):
    """One pairwise model, as lines of text."""

    method: MethodId
    negative: str
    positive: str
    lines: list[str]


def rules_table(method: MethodId, models: Iterable[Description]) -> pd.DataFrame:
    """A `PairRules` for each of a round robin's models."""
    rows = []
    for model in models:
        negative, positive = model.classes
        rows.append(PairRules(method, negative, positive, model.lines))
    return table_of(rows, PairRules)


def stored_rules(record: DatasetRecord) -> pd.DataFrame:
    """Those of the first round robin that has any, from the first fold."""
    for method, models in record.rules.items():
        return rules_table(method, models)
    return table_of([], PairRules)


def rules_for_pairs(data: Dataset, pairs: list[ConfusedPair], seed: int) -> pd.DataFrame:
    """RIPPER on all rows of each pair. These describe the data, and are not tested."""
    models: list[Description] = []
    for pair in pairs:
        labels = [data.classes.index(pair.first), data.classes.index(pair.second)]
        rows = data.take(np.flatnonzero(np.isin(data.labels, labels)))
        classifier = Classifier.fit(ROUND_ROBIN, Task.of(Ripper().prepare(rows), rows, seed))
        models.extend(classifier.describe(data.table.columns, data.classes))
    return rules_table(MethodId("ripper", "round_robin"), models)
