"""Fit a recipe to training rows, tuning it first if it says so. No test row comes here."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import assign_folds, splits, stratified_sample
from rrlearn.ensembles.method import Method
from rrlearn.experiment.metrics import LOSSES, Scored
from rrlearn.experiment.recipe import Recipe, Tuning, build
from rrlearn.learners.base import Trainer, make_entries
from rrlearn.multiclass.base import Classifier, Task

PATIENCE = 3  # steps without improvement that end a line search in one direction
LEAVE_ONE_OUT = "leave_one_out"


def fit(recipe: Recipe, train: Dataset, seed: int) -> tuple[Classifier, dict[str, Any]]:
    """The classifier, and the parameters that tuning chose."""
    chosen = _tune(recipe, recipe["tuning"], train, seed) if recipe["tuning"] else {}
    method = build(recipe, chosen)
    return method.fit(make_task(recipe, method.learner.prepare(train.table), train, seed)), chosen


def make_task(
    recipe: Recipe, trainer: Trainer, data: Dataset, seed: int, rows: np.ndarray | None = None
) -> Task:
    entries = make_entries(data.labels)[slice(None) if rows is None else rows]
    if recipe["balanced"]:
        counts = np.bincount(entries["label"])
        entries["weight"] = len(entries) / np.count_nonzero(counts) / counts[entries["label"]]
    return Task(trainer, entries, len(data.classes), seed)


def warm_up(method: Method, data: Dataset) -> None:
    """Import and compile all that the method needs, so that no timing includes it."""
    rows = np.arange(24) % len(data.labels)
    table, entries = data.table.take(rows), make_entries(np.arange(24) % 3)
    with suppress(Exception):  # a plug-in may need more rows; the real fit reports real faults
        method.fit(Task(method.learner.prepare(table), entries, 3, 0)).predict(table)


def _tune(recipe: Recipe, tuning: Tuning, train: Dataset, seed: int) -> dict[str, Any]:
    if tuning["rows"]:
        train = train.take(stratified_sample(train.labels, tuning["rows"], seed))
    every_row, by_formula = np.arange(len(train.labels)), tuning["folds"] == LEAVE_ONE_OUT
    inner = [(0, every_row, every_row)]
    if not by_formula:
        inner = list(splits(train, assign_folds(train, int(tuning["folds"]), seed)))
    trainer = None

    def settings(places: tuple[int, ...]) -> dict[str, Any]:
        return {
            name: values[at] for (name, values), at in zip(tuning["search"], places, strict=True)
        }

    @cache
    def loss(places: tuple[int, ...]) -> float:
        nonlocal trainer
        method = build(recipe, settings(places))
        trainer = method.learner.prepare(train.table, trainer)
        fitter = method.learner.leaving_one_out(trainer) if by_formula else trainer  # type: ignore[attr-defined]
        parts = []
        for _, fits, tests in inner:
            classifier = method.fit(make_task(recipe, fitter, train, seed, fits))
            parts.append(
                Scored.of(train.labels[tests], *classifier.predict_view(fitter.view, tests)[:2])
            )
        scored = Scored(*map(np.concatenate, zip(*parts, strict=True)))
        return LOSSES[tuning["metric"]](scored, np.ones(len(scored.truth)))

    sizes = [len(values) for _, values in tuning["search"]]
    if not inner:  # one group, or one instant: nothing can be held out
        return {}
    if tuning["strategy"] == "grid":
        return settings(min(product(*map(range, sizes)), key=loss))
    return settings(line_search(sizes, loss))


def line_search(sizes: list[int], loss: Callable[[tuple[int, ...]], float]) -> tuple[int, ...]:
    """Rifkin and Klautau's search: from the middle, walk each parameter both ways in turn."""
    best = tuple(size // 2 for size in sizes)
    for axis, size in enumerate(sizes):
        for walk in (range(size // 2 - 1, -1, -1), range(size // 2 + 1, size)):
            failures = 0
            for place in walk:
                trial = (*best[:axis], place, *best[axis + 1 :])
                best, failures = (trial, 0) if loss(trial) < loss(best) else (best, failures + 1)
                if failures == PATIENCE:
                    break
    return best
