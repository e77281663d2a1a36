"""How often the predicted class is right, by the probability that it was given."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.metrics.base import Metric
from rrlearn.metrics.error import ERROR
from rrlearn.scoring.runs import Runs
from rrlearn.study.names import MethodId

BINS = 10


class Reliability(NamedTuple):
    """How well the probability of the predicted class matches the share that is right."""

    gap: float  # the mean distance between the two over the bins: the expected calibration error
    chance_gap: float  # what exact probabilities would give on so few rows
    boldness: float  # the mean probability, less the accuracy


def calibration_counts(
    predictions: Runs, methods: Iterable[MethodId], metric: Metric = ERROR
) -> pd.DataFrame:
    """For each method and bin of probability: sums over the first repeat, which can be pooled.

    The rows weigh as they did for a calibration under `metric`, and sum to the number of
    independent rows that they are worth.
    """
    inner_edges = np.linspace(0, 1, BINS + 1)[1:-1]
    tables = []
    for method in methods:
        run = predictions.by_method[method][0]
        confidence = run.confidence.clip(0, 1)
        bins = np.searchsorted(inner_edges, confidence)
        weights = run.weight_under(metric)
        worth = predictions.units.weighted(weights).worth(confidence - ~run.wrong)
        weights = weights / weights.mean() * (worth / len(weights))
        columns = {
            "method": method,
            "bin": np.arange(BINS),
            "rows": np.bincount(bins, weights, BINS),
            "right_rows": np.bincount(bins, weights * ~run.wrong, BINS),
            "probability_sum": np.bincount(bins, weights * confidence, BINS),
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


def reliability(counts: pd.DataFrame) -> Reliability:
    """From one method's `calibration_counts`."""
    filled = counts[counts["rows"] > 0]
    n_rows = filled["rows"].sum()
    excess = filled["probability_sum"] - filled["right_rows"]
    variances = filled["probability_sum"] * (1 - filled["probability_sum"] / filled["rows"])
    # The mean of a normal deviation's absolute value.
    by_chance = np.sqrt(2 / np.pi * variances.clip(0))
    return Reliability(excess.abs().sum() / n_rows, by_chance.sum() / n_rows, excess.sum() / n_rows)
