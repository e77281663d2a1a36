"""The timing jobs. Each compares methods within one process, and writes a CSV file."""

import csv
import os
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import load_folds
from rrlearn.data.table import numeric_table
from rrlearn.experiment.fit import make_task
from rrlearn.experiment.names import MethodId
from rrlearn.experiment.recipe import Recipe
from rrlearn.experiment.warm_up import warm_up
from rrlearn.learners.base import Problems, make_entries
from rrlearn.multiclass.coded import Coded, batches
from rrlearn.support.files import atomic
from rrlearn.support.fingerprint import derive_seed

SYNTHETIC_ROWS = 4000
SYNTHETIC_COLUMNS = 10
CLASS_COUNTS = (3, 4, 6, 8, 12, 16, 24, 32)
THREADS = 2


def time_training(
    *, table: Path, folds: Path, timings: Path, recipes: dict[MethodId, Recipe], seed: int
) -> None:
    """CPU time for each fold and method. The recipes share a learner, and so the preparation."""
    data = Dataset.load(table)
    methods = {name: recipe.build() for name, recipe in recipes.items()}
    for method in methods.values():
        warm_up(method, data.table)
    lines = []
    for fold in load_folds(folds, data):
        rows = data.take(fold.train)
        prepare_s = _seconds(partial(method.learner.prepare, rows))
        for name, method in methods.items():
            task = make_task(recipes[name], method.learner, rows, derive_seed(seed, fold.number))
            lines.append((fold.number, name, _seconds(partial(method.fit, task)), prepare_s))
    _save(timings, ["fold", "method", "training_s", "prepare_s"], lines)


def time_class_penalty(*, timings: Path, recipes: dict[MethodId, Recipe], seed: int) -> None:
    """Fitting time by the number of classes, for recipes that share a learner.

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
    _save(timings, ["classes", "method", "rows", "seconds"], lines)


def overlapping_classes(n_classes: int, seed: int) -> Dataset:
    """Gaussian classes of equal size, close enough that no problem is trivial."""
    rng = np.random.default_rng(seed)
    labels = np.arange(SYNTHETIC_ROWS, dtype=np.int32) % n_classes
    centres = rng.normal(scale=0.7, size=(n_classes, SYNTHETIC_COLUMNS))
    values = centres[labels] + rng.normal(size=(SYNTHETIC_ROWS, SYNTHETIC_COLUMNS))
    return Dataset(numeric_table(values), labels, tuple(map(str, range(n_classes))))


def time_threads(
    *, table: Path, folds: Path, timings: Path, recipes: dict[MethodId, Recipe], seed: int
) -> None:
    """On the first fold: elapsed time on one thread and on two, and the memory of fitting."""
    data = Dataset.load(table)
    fold = load_folds(folds, data)[0]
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
        one_thread_s = _seconds(on_one_thread, tries=7, clock=perf_counter)
        two_threads_s = _seconds(on_two_threads, tries=7, clock=perf_counter)
        whole_fit_kb = _peak_kb(on_two_threads)
        model_kb = _peak_kb(partial(task.trainer.fit, Problems.single(largest, seed)))
        lines.append((name, one_thread_s, two_threads_s, whole_fit_kb, model_kb, os.cpu_count()))
    measures = ["one_thread_s", "two_threads_s", "whole_fit_kb", "largest_model_kb"]
    _save(timings, ["method", *measures, "processors"], lines)


def _seconds(work: Callable[[], Any], tries: int = 1, clock: Callable = process_time) -> float:
    """The shortest time of several tries."""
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


def _save(path: Path, header: list[str], lines: Sequence[Sequence[object]]) -> None:
    with atomic(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *lines])
