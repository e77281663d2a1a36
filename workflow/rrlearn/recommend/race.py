"""Decide from the first fold which of a table's methods go on to the others."""

from dataclasses import fields, replace

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import Unit
from rrlearn.metrics.base import Metric
from rrlearn.metrics.display import load_metric
from rrlearn.recommend.blending import Unseen, applied, fit_formulas
from rrlearn.scoring.runs import Predicted, Run, Runs
from rrlearn.stats.units import Units
from rrlearn.study.budget import Race
from rrlearn.study.description import Standing, Standings
from rrlearn.study.names import BLEND, MAJORITY, MethodId

BEATEN_BY = 2.0  # standard errors of the difference in log loss from the leader


def run_races(cases: list[Dataset], predicted: Predicted, metric: str, race: Race) -> Standings:
    """One race for each case of which there are predictions."""
    standings = {}
    for case in dict.fromkeys(origin.case for origin, _ in predicted):
        runs = Runs.of(cases[case], [each for each in predicted if each[0].case == case])
        standings[case] = run_race(runs, load_metric(metric), race)
    return standings


def run_race(predictions: Runs, metric: Metric, race: Race) -> list[Standing]:
    """The leader goes on, and so do the most promising others, as far as the time reaches."""
    first_fold = {name: [_first_fold(runs[0])] for name, runs in predictions.by_method.items()}
    formulas = fit_formulas(Unseen.of(first_fold, metric))
    members = [{member.as_trained} for member in formulas.pop(BLEND).members]
    calibrated = applied(formulas, predictions._replace(by_method=first_fold)).by_method

    runs: dict[MethodId, Run] = {}  # of each method under its best decoder, the best first
    for name in sorted(calibrated, key=lambda name: _log_loss(calibrated[name][0], metric)):
        runs.setdefault(name.as_trained, calibrated[name][0])
    leader = next(method for method in runs if method != MAJORITY)
    best_by_metric = min(runs, key=lambda method: runs[method].loss(metric))
    close = [{method} for method in runs if not _is_beaten(runs[method], runs[leader], metric)]

    finalists = race.extended({leader, MAJORITY}, [{best_by_metric}, *members[:2]])
    finalists = race.extended(finalists, [_both_ways(race, finalists), *members, *close])
    return [
        Standing(method, run.loss(metric), _log_loss(run, metric), method in finalists)
        for method, run in runs.items()
    ]


def without_first_fold(predictions: Runs) -> Runs:
    """With no weight on the rows that decided the race, in any repeat, if there are others."""
    raced_on = _first_fold(predictions.any_run).row
    if len(raced_on) == len(predictions.any_run.row):
        return predictions
    by_method = {
        name: [replace(run, weight=run.weight * ~np.isin(run.row, raced_on)) for run in runs]
        for name, runs in predictions.by_method.items()
    }
    return predictions._replace(by_method=by_method)


def _first_fold(run: Run) -> Run:
    """The cache may hold all folds, which must not change the outcome."""
    is_first = run.fold == run.fold.min()
    names = [field.name for field in fields(run) if field.name != "records"]
    return replace(run, **{name: getattr(run, name)[is_first] for name in names})


def _log_loss(run: Run, metric: Metric) -> float:
    return float(np.average(run.log_losses, weights=run.weight_under(metric)))


def _is_beaten(run: Run, leader: Run, metric: Metric) -> bool:
    rows = Units(Unit.ROW, np.arange(len(run.row)), run.weight_under(metric))
    standard_error = rows.standard_error(run.log_losses - leader.log_losses)
    return _log_loss(run, metric) - _log_loss(leader, metric) > BEATEN_BY * standard_error


def _both_ways(race: Race, finalists: set[MethodId]) -> set[MethodId]:
    """The two methods that add least to the time, and show whether binarizing helps a learner."""
    pairs = [
        {method, method.as_native}
        for method in race.seconds
        if not method.is_native and method.as_native in race.seconds
    ]
    return min(pairs, key=lambda pair: race.seconds_of(pair - finalists), default=set())
