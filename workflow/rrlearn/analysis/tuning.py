"""The parameters that tuning chose."""

from collections import Counter

import pandas as pd

from rrlearn.analysis.results import KEY, Results


def chosen_parameters(results: Results) -> pd.DataFrame:
    """Each value that was chosen, and in how many folds. One on the edge suggests a wider range."""
    rows = []
    for (key, arm), runs in results.runs.items():
        tuning = "/" not in arm and results.study["recipes"][arm]["tuning"]
        choices = [record["chosen"] for run in runs for record in run.records if record["chosen"]]
        for name, values in tuning["search"] if tuning and choices else ():
            is_range = len(values) > 1 and all(type(value) in (int, float) for value in values)
            edges = (min(values), max(values)) if is_range else ()
            counts = Counter(values.index(choice[name]) for choice in choices)
            for place, folds in counts.most_common():
                rows.append((*key, arm, name, values[place], folds, values[place] in edges))
    return pd.DataFrame(rows, columns=[*KEY, "arm", "parameter", "value", "folds", "on_edge"])
