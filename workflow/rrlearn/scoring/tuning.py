"""The parameters that tuning chose, and the candidates that it had to skip."""

import json
from collections import Counter
from typing import Any, Literal, NamedTuple

import pandas as pd

from rrlearn.scoring.frames import table_of
from rrlearn.scoring.runs import Run
from rrlearn.study.names import MethodId

UNSET = "its default"  # the value of a parameter that a listed setting leaves out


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
        searches = _over_folds(repeats, "searches")
        for parameter in dict.fromkeys(name for each in searches for name in each["parameters"]):
            counts = Counter(
                (json.dumps(each["parameters"].get(parameter, UNSET)), parameter in each["edges"])
                for each in searches
            )
            for (value, on_edge), folds in counts.most_common():
                rows.append(ChosenValue(method, parameter, value, folds, on_edge))
    return table_of(rows, ChosenValue)


def skipped_candidates(runs: dict[MethodId, list[Run]]) -> pd.DataFrame:
    """Each `SkippedCandidate` of each method."""
    rows = [
        SkippedCandidate(method, note, folds)
        for method, repeats in runs.items()
        for note, folds in Counter(_over_folds(repeats, "skipped")).items()
    ]
    return table_of(rows, SkippedCandidate)


def _over_folds(repeats: list[Run], key: Literal["searches", "skipped"]) -> list[Any]:
    return [item for run in repeats for record in run.records for item in record[key]]
