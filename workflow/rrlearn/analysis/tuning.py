"""The parameters that tuning chose."""

import json
from collections import Counter
from typing import Any, NamedTuple

import pandas as pd

from rrlearn.analysis.runs import Run
from rrlearn.analysis.tables import table_of
from rrlearn.experiment.names import MethodId
from rrlearn.experiment.recipe import Recipe


class ChosenValue(NamedTuple):
    """A value that tuning chose for a parameter, and in how many folds."""

    method: MethodId
    parameter: str
    value: str  # as JSON, since the parameters differ in type
    folds: int
    on_edge: bool  # of the range that was searched, which suggests a wider one


def chosen_parameters(
    runs: dict[MethodId, list[Run]], recipes: dict[MethodId, Recipe]
) -> pd.DataFrame:
    """Each `ChosenValue`, with the most frequent first for each parameter."""
    rows = []
    for method, recipe in recipes.items():
        if recipe.tuning is None or method not in runs:
            continue
        records = [record for run in runs[method] for record in run.records]
        choices = [record["chosen"] for record in records if record["chosen"]]
        for parameter, values in recipe.tuning.search.items():
            counts = Counter(values.index(choice[parameter]) for choice in choices)
            for place, folds in counts.most_common():
                value = values[place]
                on_edge = _is_on_edge(value, values)
                rows.append(ChosenValue(method, parameter, json.dumps(value), folds, on_edge))
    return table_of(rows, ChosenValue)


def _is_on_edge(chosen: Any, values: list[Any]) -> bool:
    is_range = len(values) > 1 and all(type(value) in (int, float) for value in values)
    return is_range and chosen in (min(values), max(values))
