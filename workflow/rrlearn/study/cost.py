"""Rough costs of training. They size jobs, and divide a table's budget."""

from dataclasses import replace
from math import prod
from typing import NamedTuple

from rrlearn.learners.base import Cost
from rrlearn.learners.kernels.gram import KernelLearner
from rrlearn.multiclass.coded import Coded
from rrlearn.multiclass.out_of_fold import FOLDS
from rrlearn.study.recipe import Part, Recipe
from rrlearn.study.sources import Size
from rrlearn.tuning.settings import Tuning

TERM_SECONDS = 2.5e-6  # to find and weigh a term of a text
LINE_SEARCH_TRIES = 8  # for each parameter
PREDICTING = 0.2  # the time to predict a fold, as a share of that to fit it
STORED_COPIES = 3  # of binary models: as fitted, as pickled, and those of earlier folds packed


class FoldCost(NamedTuple):
    """What one fold of a method takes, with tuning."""

    seconds: float
    mem_mb: float
    models: int


def fold_cost(recipe: Recipe, size: Size) -> FoldCost:
    """Estimate a method's cost from the records of its parts."""
    learner = recipe.untuned.learner
    workload = recipe.untuned.binarization.workload(size.classes)
    models = workload.models * recipe.untuned.rounds
    copies = STORED_COPIES if isinstance(recipe.untuned.binarization, Coded) else 1

    def to_fit(rows: float) -> Cost:
        width = learner.width_of(rows, size.width)
        prepared = learner.prepare_cost(rows, width)
        one_model = learner.fit_cost(rows * workload.row_share, width, workload.classes)
        return Cost(
            seconds=prepared.seconds + models * one_model.seconds,
            mem_mb=prepared.mem_mb + copies * models * one_model.mem_mb,
        )

    seconds, mem_mb = to_fit(size.train_rows)
    if size.width.is_sparse:
        seconds += TERM_SECONDS * size.rows * size.width.filled
    fits = 1
    if tuning := recipe.tuning:
        inner_fits, inner_rows = _inner_fits(tuning, size.train_rows)
        seconds += inner_fits * to_fit(inner_rows).seconds
        fits += inner_fits
    return FoldCost(seconds, size.mem_mb + mem_mb, models * fits)


def decoding_seconds(recipe: Recipe, decoder: Part, size: Size) -> float:
    """What a coupling decoder takes on one fold: any sigmoids, and a linear system for each row."""
    seconds = (size.rows - size.train_rows) * (
        1e-5 + 1e-7 * size.classes**2 + 1e-10 * size.classes**3
    )
    fit_seconds = fold_cost(replace(recipe, tuning=None), size).seconds
    if decoder.load().calibrates != "nothing" and isinstance(recipe.untuned.learner, KernelLearner):
        return seconds + FOLDS * fit_seconds
    return seconds + PREDICTING * fit_seconds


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
