"""Choose among a table's candidates, and correct the winner's score for that choice."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.automl.run import BLEND
from rrlearn.ensembles.blend import NEGLIGIBLE_LEAD
from rrlearn.metrics.base import Metric
from rrlearn.metrics.log_loss import LOG_LOSS
from rrlearn.recommend.blending import Formula, Unseen, cross_fitted, fit_formulas
from rrlearn.recommend.bootstrap import Bootstrap, Expectation, sampled_losses
from rrlearn.scoring.runs import Runs
from rrlearn.stats.intervals import Interval
from rrlearn.study.names import MethodId

TIED_WITHIN = 1.0  # standard errors of the difference from the best


class Winners(NamedTuple):
    """The candidate that the rule picks on all rows, and on each bootstrap sample."""

    winner: MethodId
    by_sample: list[MethodId]


class Selected(NamedTuple):
    """All that is decided on one cross-validation."""

    formulas: dict[MethodId, Formula]  # of each candidate, fitted on all of its rows
    scores: Bootstrap
    advised: MethodId
    chosen: MethodId  # the same, unless the user asked for another
    expectation: Expectation  # of the chosen one


def decide(predictions: Runs, metric: Metric, asked_for: MethodId | None) -> Selected:
    """Calibrate the methods, blend them, and choose among all of these candidates."""
    formulas = fit_formulas(Unseen.of(predictions.by_method, metric))
    out_of_fold = cross_fitted(predictions, metric)
    if len(formulas[BLEND].members) == 1:  # and so is no further candidate
        (only_member,) = formulas.pop(BLEND).members
        del out_of_fold.by_method[BLEND]
        asked_for = only_member if asked_for == BLEND else asked_for
    scores = Bootstrap.of(out_of_fold, metric)
    choice = choose(scores)
    chosen = asked_for or choice.winner
    is_winner = chosen == choice.winner
    expectation = corrected(scores, choice) if is_winner else scores.expectation(chosen)
    return Selected(formulas, scores, choice.winner, chosen, expectation)


def choose(scores: Bootstrap) -> Winners:
    """Of the candidates that tie with the best in the metric, pick that with the lowest log loss.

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
        name: [replace(run, weight=run.weight_under(scores.metric)) for run in own]
        for name, own in scores.predictions.by_method.items()
    }
    return scores.predictions._replace(by_method=runs)


def corrected(scores: Bootstrap, choice: Winners) -> Expectation:
    """Score what each sample picks on the rows that it leaves out."""
    metric = scores.metric
    picked = {name: scores.predictions.by_method[name] for name in choice.by_sample}
    losses = sampled_losses(scores.predictions._replace(by_method=picked), metric, out_of_bag=True)
    # Those rows often lack a rare class, which would flatter a balanced metric.
    losses += scores.measured[losses.columns] - losses.mean()
    own = pd.Series(
        losses.at[sample, name] for sample, name in enumerate(choice.by_sample)
    ).dropna()
    if own.empty:  # a single unit is in every sample
        return Expectation(scores.measured[choice.winner], Interval())
    worst = 1 if metric.is_share else np.inf
    mean, low, high = np.clip([own.mean(), *own.quantile([0.025, 0.975])], 0, worst)
    return Expectation(mean, scores.widened(Interval(low, high), mean, choice.winner))
