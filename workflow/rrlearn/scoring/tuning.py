"""The parameters that tuning chose, and the candidates that it had to skip."""

import json
from collections import Counter
from typing import Any, Literal, NamedTuple

import pandas as pd

from rrlearn.scoring.frames import table_of
from rrlearn.scoring.runs import Run
from rrlearn.study.names import MethodId


class ChosenValue(NamedTuple):
    """A value that tuning chose for a parameter, and in how many searches."""

    method: MethodId
    parameter: str
    value: str  # as JSON, since the parameters differ in type
    folds: int  # a fold has one search, or with `scope: each` one for each binary model
    on_edge: bool  # of the range that was searched, which suggests a wider one


class SkippedCandidate(NamedTuple):
    """A candidate that could not be fitted, and in how many folds."""

    method: MethodId
    note: str  # its parameters, and the reason
    folds: int


def chosen_parameters(runs: dict[MethodId, list[Run]]) -> pd.DataFrame:
    """Each `ChosenValue`, with the most frequent first for each parameter."""
    rows = []
    for method, repeats in runs.items():
        searches = _over_folds(repeats, "searches") if method.has_default_decoder else []
        for parameter in searches[0]["parameters"] if searches else ():
            counts = Counter(
                (json.dumps(search["parameters"][parameter]), parameter in search["edges"])
                for search in searches
            )
            for (value, on_edge), folds in counts.most_common():
                rows.append(ChosenValue(method, parameter, value, folds, on_edge))
    return table_of(rows, ChosenValue)


def skipped_candidates(runs: dict[MethodId, list[Run]]) -> pd.DataFrame:
    """Each `SkippedCandidate` of each method, under its own decoder."""
    rows = []
    for method, repeats in runs.items():
        if method.has_default_decoder:
            for note, folds in Counter(_over_folds(repeats, "skipped")).items():
                rows.append(SkippedCandidate(method, note, folds))
    return table_of(rows, SkippedCandidate)


def _over_folds(repeats: list[Run], key: Literal["searches", "skipped"]) -> list[Any]:
    return [item for run in repeats for record in run.records for item in record[key]]
