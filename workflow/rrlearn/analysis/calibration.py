"""How often the predicted class is right, by the probability that it was given."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rrlearn.analysis.runs import Predictions
from rrlearn.experiment.names import MethodId

BINS = 10


def calibration_counts(predictions: Predictions, methods: Iterable[MethodId]) -> pd.DataFrame:
    """For each method and bin of probability: sums over the first repeat, which can be pooled."""
    inner_edges = np.linspace(0, 1, BINS + 1)[1:-1]
    tables = []
    for method in methods:
        run = predictions.runs[method][0]
        confidence = run.confidence.clip(0, 1)
        bins = np.searchsorted(inner_edges, confidence)
        columns = {
            "method": method,
            "bin": np.arange(BINS),
            "rows": np.bincount(bins, minlength=BINS),
            "right_rows": np.bincount(bins[~run.wrong], minlength=BINS),
            "probability_sum": np.bincount(bins, weights=confidence, minlength=BINS),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def calibration_curve(counts: pd.DataFrame, method: MethodId) -> pd.DataFrame:
    """For each bin that holds a row: the mean `probability`, and the share that is `right`."""
    filled = counts[(counts["method"] == method) & (counts["rows"] > 0)]
    sums = filled.groupby("bin")[["rows", "right_rows", "probability_sum"]].sum()
    columns = {
        "probability": sums["probability_sum"] / sums["rows"],
        "right": sums["right_rows"] / sums["rows"],
    }
    return pd.DataFrame(columns)
