"""Time methods beside each other, within one process."""

import os
import tracemalloc
from collections.abc import Callable
from functools import partial
from time import perf_counter, process_time
from typing import Any

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import Fold
from rrlearn.data.table import numeric_table
from rrlearn.methods.fit import make_task
from rrlearn.methods.learners.base import Problems, make_entries
from rrlearn.methods.multiclass.coded import Coded, batches
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Recipes
from rrlearn.study.evaluation.evaluate import warm_up
from rrlearn.support.fingerprint import derive_seed

SYNTHETIC_ROWS = 4000
SYNTHETIC_COLUMNS = 10
CLASS_COUNTS = (3, 4, 6, 8, 12, 16, 24, 32)
THREADS = 2

Lines = list[dict[str, Any]]  # the measurements, as the rows of a table


def time_training(data: Dataset, folds: list[Fold], recipes: Recipes, seed: int) -> Lines:
    """Time each fold and method. The recipes share a learner, and so the preparation."""
    methods = {name: recipe.build() for name, recipe in recipes.items()}
    for method in methods.values():
        warm_up(method, data.table)
    lines = []
    for fold in folds:
        rows = data.take(fold.train)
        prepare_s = _seconds(partial(method.learner.prepare, rows))
        for name, method in methods.items():
            task = make_task(recipes[name], method.learner, rows, derive_seed(seed, fold.number))
            training_s = _seconds(partial(method.fit, task))
            lines.append({"method": name, "training_s": training_s, "prepare_s": prepare_s})
    return lines


def time_class_penalty(recipes: Recipes, seed: int) -> Lines:
    """Time the fits by the number of classes, for recipes that share a learner.

    A line without a method is one binary fit, at one of several numbers of rows.
    """
    lines: list[tuple[int, MethodId | None, int, float]] = []
    for n_classes in CLASS_COUNTS:
        data = overlapping_classes(n_classes, seed)
        for name, recipe in recipes.items():
            method = recipe.build()
            warm_up(method, data.table)
            task = make_task(recipe, method.learner, data, seed)
            seconds = _seconds(partial(method.fit, task), tries=2)
            lines.append((n_classes, name, SYNTHETIC_ROWS, seconds))
        for halvings in range(4):
            n_rows = SYNTHETIC_ROWS // 2**halvings
            odd_against_even = Problems.single(make_entries(data.labels[:n_rows] % 2), seed)
            seconds = _seconds(partial(task.trainer.fit, odd_against_even), tries=3)
            lines.append((n_classes, None, n_rows, seconds))
    names = ("classes", "method", "rows", "seconds")
    return [dict(zip(names, line, strict=True)) for line in lines]


def overlapping_classes(n_classes: int, seed: int) -> Dataset:
    """Draw Gaussian classes of equal size, close enough that no problem is trivial."""
    rng = np.random.default_rng(seed)
    labels = np.arange(SYNTHETIC_ROWS, dtype=np.int32) % n_classes
    centres = rng.normal(scale=0.7, size=(n_classes, SYNTHETIC_COLUMNS))
    values = centres[labels] + rng.normal(size=(SYNTHETIC_ROWS, SYNTHETIC_COLUMNS))
    return Dataset(numeric_table(values), labels, tuple(map(str, range(n_classes))))


def time_threads(data: Dataset, folds: list[Fold], recipes: Recipes, seed: int) -> Lines:
    """Measure the first fold's elapsed time on one thread and on two, and its memory."""
    fold = folds[0]
    rows = data.take(fold.train)
    seed = derive_seed(seed, fold.number)
    lines = []
    for name, recipe in recipes.items():
        method = recipe.build()
        assert isinstance(method.binarization, Coded)
        warm_up(method, data.table)
        task, _ = make_task(recipe, method.learner, rows, seed).ranked()
        cuts = batches(task, method.binarization.code_for(task), flips=(False,))
        largest = max((entries for cut in cuts for entries in cut().each()), key=len)
        on_one_thread = partial(method.fit, task)
        on_two_threads = partial(method.fit, task._replace(n_jobs=THREADS))
        largest_alone = partial(task.trainer.fit, Problems.single(largest, seed))
        line = {
            "method": name,
            "one_thread_s": _seconds(on_one_thread, tries=7, clock=perf_counter),
            "two_threads_s": _seconds(on_two_threads, tries=7, clock=perf_counter),
            "whole_fit_kb": _peak_kb(on_two_threads),
            "largest_model_kb": _peak_kb(largest_alone),
            "processors": os.cpu_count(),
        }
        lines.append(line)
    return lines


def _seconds(work: Callable[[], Any], tries: int = 1, clock: Callable = process_time) -> float:
    """Return the shortest time of several tries."""
    shortest = np.inf
    for _ in range(tries):
        started = clock()
        work()
        shortest = min(shortest, clock() - started)
    return shortest


def _peak_kb(work: Callable[[], Any]) -> float:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1024
