"""Choose a learner's parameters by a cross-validation within the training rows."""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import stratified_sample
from rrlearn.ensembles.method import Method
from rrlearn.experiment.recipe import LEAVE_ONE_OUT, Recipe, Tuning
from rrlearn.learners.base import Trainer
from rrlearn.metrics.base import Scored
from rrlearn.multiclass.base import InnerFold, Task

PATIENCE = 3  # steps without improvement that end a line search in one direction

Point = tuple[int, ...]  # a candidate: for each parameter, the index of its value


class _NothingToHoldOut(Exception):
    """The training rows are one group, or one instant."""


def tune(recipe: Recipe, train: Dataset, seed: int) -> dict[str, Any]:
    """The parameters with the lowest inner loss, or none if there is no search to run."""
    tuning = recipe.tuning
    if tuning is None:
        return {}
    if tuning.rows:
        train = train.take(stratified_sample(train.labels, tuning.rows, seed))
    metric = tuning.metric.load()
    trainer: Trainer | None = None  # the last candidate's, whose work the next one may reuse

    @cache
    def loss(point: Point) -> float:
        nonlocal trainer
        method = recipe.build(_parameters(tuning, point))
        trainer = method.learner.prepare(train, trainer)
        folds = _inner_folds(method, Task.of(trainer, train, seed), tuning)
        return metric.unweighted_loss(_held_out_predictions(method, folds, recipe.balanced))

    search = SEARCHES[tuning.strategy]
    sizes = [len(values) for values in tuning.search.values()]
    try:
        return _parameters(tuning, search(sizes, loss))
    except _NothingToHoldOut:
        return {}


def grid_search(sizes: list[int], loss: Callable[[Point], float]) -> Point:
    """Try each point. A tie goes to the first."""
    return min(product(*map(range, sizes)), key=loss)


def line_search(sizes: list[int], loss: Callable[[Point], float]) -> Point:
    """Rifkin and Klautau's search: from the middle, walk each parameter both ways in turn."""
    best = tuple(size // 2 for size in sizes)
    for axis, size in enumerate(sizes):
        downwards = range(size // 2 - 1, -1, -1)
        upwards = range(size // 2 + 1, size)
        for walk in (downwards, upwards):
            failures = 0
            for index in walk:
                trial = (*best[:axis], index, *best[axis + 1 :])
                if loss(trial) < loss(best):
                    best = trial
                    failures = 0
                else:
                    failures += 1
                if failures == PATIENCE:
                    break
    return best


SEARCHES = {"grid": grid_search, "line": line_search}


def _parameters(tuning: Tuning, point: Point) -> dict[str, Any]:
    axes = zip(tuning.search.items(), point, strict=True)
    return {name: values[index] for (name, values), index in axes}


def _inner_folds(method: Method, task: Task, tuning: Tuning) -> list[InnerFold]:
    if tuning.folds == LEAVE_ONE_OUT:
        # One fit serves, since this trainer's models score each row as if they had not seen it.
        trainer = method.learner.leaving_one_out(task.trainer)  # type: ignore[attr-defined]
        return [InnerFold(task._replace(trainer=trainer), held_out=task.entries)]
    folds = task.inner_folds(int(tuning.folds))
    if not folds:
        raise _NothingToHoldOut
    return folds


def _held_out_predictions(method: Method, folds: list[InnerFold], balanced: bool) -> Scored:
    by_fold = []
    for task, held_out in folds:
        classifier = method.fit(task.balanced() if balanced else task)
        rows = held_out["row"].astype(np.int64)
        prediction = classifier.predict_view(task.trainer.view, rows)
        truth = task.data.labels[rows]
        by_fold.append(Scored.of(truth, prediction.labels, prediction.probabilities))
    return Scored(*map(np.concatenate, zip(*by_fold, strict=True)))
