"""How often the predicted class is right, by the probability that it was given."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.metrics.base import Metric
from rrlearn.scoring.runs import Run, Runs
from rrlearn.stats.units import Units
from rrlearn.study.names import MethodId

BINS = 10


class Reliability(NamedTuple):
    """How well the probability of the predicted class matches the share that is right."""

    gap: float  # the mean distance between the two over the bins: the expected calibration error
    chance_gap: float  # what exact probabilities would give on so few rows
    boldness: float  # the mean probability, less the accuracy


def binned(run: Run, units: Units, weights: np.ndarray) -> dict[str, np.ndarray]:
    """For each bin of probability, sums that can be pooled.

    The weights are scaled to sum to the number of independent rows that they are worth.
    """
    confidence = run.confidence.clip(0, 1)
    bins = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], confidence)
    worth = units.weighted(weights).worth(confidence - ~run.wrong)
    weights = weights / weights.mean() * (worth / len(weights))
    return {
        "rows": np.bincount(bins, weights, BINS),
        "right_rows": np.bincount(bins, weights * ~run.wrong, BINS),
        "probability_sum": np.bincount(bins, weights * confidence, BINS),
    }


def calibration_counts(predictions: Runs, method: MethodId, metric: Metric) -> pd.DataFrame:
    """A method's first repeat, `binned`. The rows weigh as they did for its calibration."""
    run = predictions.by_method[method][0]
    sums = binned(run, predictions.units, run.weight_under(metric))
    return pd.DataFrame({"method": method, "bin": np.arange(BINS), **sums})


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
