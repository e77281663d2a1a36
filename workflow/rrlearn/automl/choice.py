"""Choose among a table's candidates, and correct the winner's score for that by the bootstrap."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.automl.blend import NEGLIGIBLE_LEAD
from rrlearn.automl.blending import Blend, OutOfFoldProbabilities, cross_fitted, fit_blends
from rrlearn.automl.run import BLEND
from rrlearn.methods.metrics.base import Metric
from rrlearn.methods.metrics.probabilities import LOG_LOSS
from rrlearn.methods.names import MethodId
from rrlearn.study.results.runs import Runs
from rrlearn.study.stats.intervals import Interval, wilson
from rrlearn.study.stats.verdicts import POINT_MARGIN, Outcome

SAMPLES = 500

TIED_WITHIN = 2.0  # standard errors of the difference from the best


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
        """Give the 95 % interval of a candidate's loss."""
        quantiles = Interval(*self.sampled[candidate].quantile([0.025, 0.975]))
        return self.widened(quantiles, self.measured[candidate], candidate)

    def expectation(self, candidate: MethodId) -> Expectation:
        """Give the loss to expect of a candidate that was not chosen on these rows."""
        return Expectation(self.measured[candidate], self.interval(candidate))

    def widened(self, interval: Interval, loss: float, candidate: MethodId) -> Interval:
        """Widen an interval around a candidate's loss as far as its units demand.

        The bootstrap cannot see errors that the test rows happen to lack. It is too sure where the
        units are few, and is about the mean of the periods where the next one matters.
        """
        units = self.predictions.units
        if units.count < 2 or np.isnan(loss):
            return Interval()
        standard_error = self._standard_error(self.sampled[candidate])
        interval = interval.joined(units.around(loss, standard_error * units.prediction_factor))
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
    """Score each candidate on each bootstrap sample, or outside it. The samples never vary."""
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
        if all(row_weights.any() for row_weights in weights):
            for index, runs in enumerate(predictions.by_method.values()):
                sample[index] = sum(map(metric.loss, runs, weights)) / len(runs)
    return pd.DataFrame(losses, columns=list(predictions.by_method))


class Winners(NamedTuple):
    """The candidate that the rule picks on all rows, and on each bootstrap sample."""

    winner: MethodId
    by_sample: list[MethodId]


class Selected(NamedTuple):
    """All that is decided on one cross-validation."""

    blends: dict[MethodId, Blend]  # of each candidate, fitted on all of its rows
    scores: Bootstrap
    advised: MethodId
    chosen: MethodId  # the same, unless the user asked for another
    expectation: Expectation  # of the chosen one


def decide(predictions: Runs, metric: Metric, asked_for: MethodId | None) -> Selected:
    """Calibrate the methods, blend them, and choose among all of these candidates."""
    blends = fit_blends(OutOfFoldProbabilities.of(predictions.by_method, metric))
    out_of_fold = cross_fitted(predictions, metric)
    if len(blends[BLEND].members) == 1:  # and so is no further candidate
        (only_member,) = blends.pop(BLEND).members
        del out_of_fold.by_method[BLEND]
        asked_for = only_member if asked_for == BLEND else asked_for
    scores = Bootstrap.of(out_of_fold, metric)
    choice = choose(scores)
    chosen = asked_for or choice.winner
    is_winner = chosen == choice.winner
    expectation = corrected(scores, choice) if is_winner else scores.expectation(chosen)
    return Selected(blends, scores, choice.winner, chosen, expectation)


def choose(scores: Bootstrap) -> Winners:
    """Pick the lowest log loss among the candidates that tie with the best in the metric.

    Log loss tells close candidates apart with fewer rows than a count of errors does. Where even
    that is nearly the same, the blend is the safer choice.
    """
    by_log_loss = scores
    if scores.metric != LOG_LOSS:
        by_log_loss = Bootstrap.of(_weighted_as_in_training(scores), LOG_LOSS)
    sampled = scores.sampled.to_numpy()
    standard_errors = (sampled[:, :, None] - sampled[:, None, :]).std(axis=0)
    n_rows = len(scores.predictions.any_run.truth)
    head_start = (
        np.array([name == BLEND for name in scores.measured.index]) * NEGLIGIBLE_LEAD / n_rows
    )

    def pick(losses: np.ndarray, log_losses: np.ndarray) -> MethodId:
        best = losses.argmin()
        is_tied = losses - losses[best] <= TIED_WITHIN * standard_errors[best]
        return scores.measured.index[np.where(is_tied, log_losses - head_start, np.inf).argmin()]

    winner = pick(scores.measured.to_numpy(), by_log_loss.measured.to_numpy())
    return Winners(winner, list(map(pick, sampled, by_log_loss.sampled.to_numpy())))


def _weighted_as_in_training(scores: Bootstrap) -> Runs:
    runs = {
        name: [replace(run, weight=run.weight_under(scores.metric)) for run in repeats]
        for name, repeats in scores.predictions.by_method.items()
    }
    return scores.predictions._replace(by_method=runs)


def corrected(scores: Bootstrap, choice: Winners) -> Expectation:
    """Score what each sample picks on the rows that it leaves out."""
    metric = scores.metric
    picked = {name: scores.predictions.by_method[name] for name in choice.by_sample}
    losses = sampled_losses(scores.predictions._replace(by_method=picked), metric, out_of_bag=True)
    # Those rows often lack a rare class, which would flatter a balanced metric.
    losses += scores.measured[losses.columns] - losses.mean()
    kept = pd.Series(losses.at[cell] for cell in enumerate(choice.by_sample)).dropna()
    if kept.empty:  # a single unit is in every sample
        return Expectation(scores.measured[choice.winner], Interval())
    worst = 1 if metric.is_share else np.inf
    mean, low, high = np.clip([kept.mean(), *kept.quantile([0.025, 0.975])], 0, worst)
    return Expectation(mean, scores.widened(Interval(low, high), mean, choice.winner))
