"""Readable rules that tell two classes apart."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from rrlearn.multiclass.base import Description
from rrlearn.scoring.frames import table_of
from rrlearn.scoring.record import DatasetRecord
from rrlearn.study.names import MethodId


class PairRules(NamedTuple):
    """One pairwise model, as lines of text."""

    method: MethodId
    negative: str
    positive: str
    lines: list[str]


def pair_rules(method: MethodId, models: Iterable[Description]) -> list[PairRules]:
    """Name the two classes of each of a round robin's models."""
    return [PairRules(method, negative, positive, lines) for (negative, positive), lines in models]


def stored_rules(record: DatasetRecord) -> pd.DataFrame:
    """Those of the first round robin that has any, from the first fold."""
    for method, models in record.rules.items():
        return table_of(pair_rules(method, models), PairRules)
    return table_of([], PairRules)
