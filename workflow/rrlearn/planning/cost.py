"""Rough costs of training. They size jobs and choose default methods, and change no result."""

from math import prod
from typing import NamedTuple

from rrlearn.experiment.recipe import Tuning
from rrlearn.multiclass.coded import Coded
from rrlearn.planning.methods import PlannedMethod
from rrlearn.planning.sources import Size

LINE_SEARCH_TRIES = 8  # for each parameter
STORED_COPIES = 3  # of binary models: as fitted, as pickled, and those of earlier folds packed


class FoldCost(NamedTuple):
    """What one fold of a method takes, with tuning."""

    seconds: float
    mem_mb: float
    models: int


def fold_cost(planned: PlannedMethod, size: Size) -> FoldCost:
    """Estimate a method's cost from the records of its parts."""
    learner = planned.method.learner
    workload = planned.method.binarization.workload(size.classes)
    models = workload.models * planned.method.rounds

    def seconds_to_fit(rows: float) -> float:
        one_model = learner.fit_cost(rows * workload.row_share, size.columns, workload.classes)
        return learner.prepare_cost(rows).seconds + models * one_model.seconds

    seconds = seconds_to_fit(size.train_rows)
    fits = 1
    if tuning := planned.recipe.tuning:
        inner_fits, inner_rows = _inner_fits(tuning, size.train_rows)
        seconds += inner_fits * seconds_to_fit(inner_rows)
        fits += inner_fits

    rows_a_model = size.train_rows * workload.row_share
    models_mb = models * learner.fit_cost(rows_a_model, size.columns, workload.classes).mem_mb
    if isinstance(planned.method.binarization, Coded):
        models_mb *= STORED_COPIES
    mem_mb = size.mem_mb + learner.prepare_cost(size.train_rows).mem_mb + models_mb
    return FoldCost(seconds, mem_mb, models * fits)


def _inner_fits(tuning: Tuning, train_rows: int) -> tuple[int, float]:
    """How often tuning fits the method, and on how many rows."""
    sizes = [len(values) for values in tuning.search.values()]
    if tuning.strategy == "line":
        candidates = sum(min(size, LINE_SEARCH_TRIES) for size in sizes)
    else:
        candidates = prod(sizes)
    rows = min(tuning.rows or train_rows, train_rows)
    if isinstance(tuning.folds, int):
        return candidates * tuning.folds, rows * (1 - 1 / tuning.folds)
    return candidates, rows  # leaving one out takes one fit on all rows
