"""Readable rules that tell two classes apart."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from rrlearn.analysis.runs import Predictions
from rrlearn.analysis.tables import table_of
from rrlearn.experiment.names import MethodId
from rrlearn.multiclass.base import Description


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


def stored_rules(predictions: Predictions) -> pd.DataFrame:
    """Those of the first round robin that has any, from the first fold."""
    for method in predictions.runs:
        if method in predictions.rules and method.binarization.endswith("round_robin"):
            return rules_table(method, predictions.rules[method])
    return table_of([], PairRules)
