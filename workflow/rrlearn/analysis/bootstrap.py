"""Paired bootstrap samples of the predictions on one table."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis.coverage import has_few_groups, widened
from rrlearn.analysis.runs import Predictions
from rrlearn.analysis.statistics import Interval
from rrlearn.analysis.verdicts import POINT_MARGIN, Outcome
from rrlearn.experiment.names import MethodId
from rrlearn.metrics.base import Metric

SAMPLES = 500


class Contrast(NamedTuple):
    """The first candidate's loss less the second's, with its 95 % interval."""

    first: MethodId
    second: MethodId
    difference: float
    difference_low: float
    difference_high: float
    outcome: Outcome


class Bootstrap(NamedTuple):
    """Each candidate's loss on all rows, and on each sample."""

    predictions: Predictions
    metric: Metric
    measured: pd.Series
    sampled: pd.DataFrame

    @classmethod
    def of(cls, predictions: Predictions, metric: Metric) -> "Bootstrap":
        """Score the candidates by a metric."""
        measured = {
            name: np.mean([run.loss(metric) for run in runs])
            for name, runs in predictions.runs.items()
        }
        return cls(predictions, metric, pd.Series(measured), sampled_losses(predictions, metric))

    def interval(self, candidate: MethodId) -> Interval:
        """The 95 % interval of a candidate's loss."""
        quantiles = Interval(*self.sampled[candidate].quantile([0.025, 0.975]))
        return self.widened(quantiles, self.measured[candidate])

    def widened(self, interval: Interval, loss: float) -> Interval:
        """As wide as the test rows or their groups demand."""
        return widened(interval, loss, self.metric, self.predictions.data, self.predictions.any_run)

    def contrast(self, first: MethodId, second: MethodId) -> Contrast:
        """Compare two candidates."""
        difference = self.measured[first] - self.measured[second]
        if has_few_groups(self.predictions.data):
            return Contrast(first, second, difference, np.nan, np.nan, Outcome.UNDECIDED)
        differences = self.sampled[first] - self.sampled[second]
        low, high = differences.quantile([0.025, 0.975])
        # Equivalence comes first: a difference within the margin is too small to matter.
        if differences.quantile([0.05, 0.95]).abs().max() <= POINT_MARGIN:
            outcome = Outcome.EQUIVALENT
        elif high < 0:
            outcome = Outcome.BETTER
        else:
            outcome = Outcome.WORSE if low > 0 else Outcome.UNDECIDED
        return Contrast(first, second, difference, low, high, outcome)


def sampled_losses(
    predictions: Predictions, metric: Metric, out_of_bag: bool = False
) -> pd.DataFrame:
    """Each candidate's loss on each sample, or on the rows outside it. The samples never vary."""
    data = predictions.data
    tested = predictions.any_run.row
    # Rows of one group are not independent, so they are drawn together.
    units = np.arange(len(data.labels)) if data.groups is None else data.groups
    drawable = np.unique(units[tested])
    rng = np.random.default_rng(0)
    losses = np.full((SAMPLES, len(predictions.runs)), np.nan)
    for sample in losses:
        drawn = rng.choice(drawable, len(drawable))
        times_drawn = np.bincount(drawn, minlength=units.max() + 1)[units]
        times = times_drawn == 0 if out_of_bag else times_drawn
        if not times[tested].any():
            continue
        for place, runs in enumerate(predictions.runs.values()):
            total = sum(metric.loss(run.scored, run.weight * times[run.row]) for run in runs)
            sample[place] = total / len(runs)
    return pd.DataFrame(losses, columns=list(predictions.runs))
