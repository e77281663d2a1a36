"""Paired bootstrap samples of the predictions on one table."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.metrics.base import Metric
from rrlearn.scoring.runs import Runs
from rrlearn.stats.intervals import Interval, wilson
from rrlearn.stats.verdicts import POINT_MARGIN, Outcome
from rrlearn.study.names import MethodId

SAMPLES = 500


class Contrast(NamedTuple):
    """The first candidate's loss less the second's, with its 95 % interval."""

    first: MethodId
    second: MethodId
    difference: float
    difference_low: float
    difference_high: float
    outcome: Outcome


class Expectation(NamedTuple):
    """The loss to expect on new rows."""

    loss: float
    interval: Interval


class Bootstrap(NamedTuple):
    """Each candidate's loss on all rows, and on each sample."""

    predictions: Runs
    metric: Metric
    measured: pd.Series
    sampled: pd.DataFrame

    @classmethod
    def of(cls, predictions: Runs, metric: Metric) -> "Bootstrap":
        """Score the candidates by a metric."""
        measured = {
            name: np.mean([run.loss(metric) for run in runs])
            for name, runs in predictions.by_method.items()
        }
        return cls(predictions, metric, pd.Series(measured), sampled_losses(predictions, metric))

    def interval(self, candidate: MethodId) -> Interval:
        """The 95 % interval of a candidate's loss."""
        quantiles = Interval(*self.sampled[candidate].quantile([0.025, 0.975]))
        return self.widened(quantiles, self.measured[candidate], candidate)

    def expectation(self, candidate: MethodId) -> Expectation:
        """Of a candidate that was not chosen on these rows."""
        return Expectation(self.measured[candidate], self.interval(candidate))

    def widened(self, interval: Interval, loss: float, candidate: MethodId) -> Interval:
        """An interval around a candidate's loss, made as wide as its units demand.

        The bootstrap cannot see errors that the test rows happen to lack. It is too sure where the
        units are few, and is about the mean of the periods where the next one matters.
        """
        units = self.predictions.units
        if units.count < 2 or np.isnan(loss):
            return Interval()
        standard_error = self._standard_error(self.sampled[candidate])
        interval = interval.joined(units.around(loss, standard_error * units.ahead))
        if not self.metric.is_share:
            return Interval(*np.clip(interval, 0, None))
        trials = units.trials_of_share(loss, standard_error)
        return Interval(*np.clip(interval.joined(wilson(loss * trials, trials)), 0, 1))

    def contrast(self, first: MethodId, second: MethodId) -> Contrast:
        """Compare two candidates."""
        difference = self.measured[first] - self.measured[second]
        differences = self.sampled[first] - self.sampled[second]
        standard_error = self._standard_error(differences)
        units = self.predictions.units

        def interval(level: float) -> Interval:
            quantiles = Interval(*differences.quantile([(1 - level) / 2, (1 + level) / 2]))
            return quantiles.joined(units.around(difference, standard_error, level))

        low, high = interval(0.95)
        # Equivalence comes first: a difference within the margin is too small to matter.
        if np.abs(interval(0.9)).max() <= POINT_MARGIN:
            outcome = Outcome.EQUIVALENT
        elif high < 0:
            outcome = Outcome.BETTER
        else:
            outcome = Outcome.WORSE if low > 0 else Outcome.UNDECIDED
        return Contrast(first, second, difference, low, high, outcome)

    def _standard_error(self, sampled: pd.Series) -> float:
        return sampled.std() * self.predictions.units.correction


def sampled_losses(predictions: Runs, metric: Metric, out_of_bag: bool = False) -> pd.DataFrame:
    """Each candidate's loss on each sample, or on the rows outside it. The samples never vary."""
    tested = predictions.any_run.row
    units = np.zeros(len(predictions.data.labels), int)  # whose rows are drawn together
    units[tested] = predictions.units.of_row
    drawable = np.unique(units[tested])
    repeats = next(iter(predictions.by_method.values()))
    rng = np.random.default_rng(0)
    losses = np.full((SAMPLES, len(predictions.by_method)), np.nan)
    for sample in losses:
        drawn = rng.choice(drawable, len(drawable))
        times_drawn = np.bincount(drawn, minlength=units.max() + 1)[units]
        times = times_drawn == 0 if out_of_bag else times_drawn
        weights = [run.weight * times[run.row] for run in repeats]  # which all candidates share
        if all(own.any() for own in weights):
            for place, runs in enumerate(predictions.by_method.values()):
                sample[place] = sum(map(metric.loss, runs, weights)) / len(runs)
    return pd.DataFrame(losses, columns=list(predictions.by_method))
