"""Jobs that measure time and memory. Each compares methods within one process."""

import os
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import numeric_table
from rrlearn.experiment.fit import make_task, warm_up
from rrlearn.experiment.recipe import Recipe, build
from rrlearn.experiment.train import own_folds
from rrlearn.learners.base import Problems, make_entries
from rrlearn.multiclass.coded import Coded, batches
from rrlearn.support import storage

SYNTHETIC_ROWS, SYNTHETIC_COLUMNS = 4000, 10
CLASS_COUNTS = (3, 4, 6, 8, 12, 16, 24, 32)
THREADS = 2


def training_cost(
    output: Path, *, dataset: str, folds: str, seed: int, recipes: dict[str, Recipe]
) -> None:
    """CPU time a fold for each binarization. The preparation, which they share, stands apart."""
    data, lines = Dataset.load(Path(dataset)), []
    methods = {name: build(recipe) for name, recipe in recipes.items()}
    for method in methods.values():
        warm_up(method, data)
    for fold in own_folds(data, folds, None, seed):
        rows = data.take(fold.train)
        prepare = partial(method.learner.prepare, rows.table)
        line, trainer = {"prepare": _seconds(prepare)}, prepare()
        for name, method in methods.items():
            task = make_task(recipes[name], trainer, rows, fold.seed)
            line[name] = _seconds(partial(method.fit, task))
        lines.append(line)
    _save(output, lines)


def class_penalty(output: Path, *, seed: int, recipes: dict[str, Recipe]) -> None:
    """Fitting time by the number of classes, and that of one binary fit by the number of rows."""
    lines = []
    for n_classes in CLASS_COUNTS:
        data = overlapping_classes(n_classes, seed)
        learner = build(next(iter(recipes.values()))).learner
        trainer = learner.prepare(data.table)
        for name, recipe in recipes.items():
            warm_up(method := build(recipe), data)
            seconds = _seconds(partial(method.fit, make_task(recipe, trainer, data, seed)), tries=2)
            lines.append({"classes": n_classes, "fit": name, "rows": SYNTHETIC_ROWS, "s": seconds})
        for n_rows in SYNTHETIC_ROWS // 2 ** np.arange(4):
            halves = Problems.single(make_entries(data.labels[:n_rows] % 2), seed)
            seconds = _seconds(partial(trainer.fit, halves), tries=3)
            lines.append({"classes": n_classes, "fit": "one", "rows": int(n_rows), "s": seconds})
    _save(output, lines)


def overlapping_classes(n_classes: int, seed: int) -> Dataset:
    """Gaussian classes of equal size, close enough that no problem is trivial."""
    rng = np.random.default_rng(seed)
    labels = np.arange(SYNTHETIC_ROWS, dtype=np.int32) % n_classes
    centres = rng.normal(scale=0.7, size=(n_classes, SYNTHETIC_COLUMNS))
    values = centres[labels] + rng.normal(size=(SYNTHETIC_ROWS, SYNTHETIC_COLUMNS))
    return Dataset(numeric_table(values), labels, tuple(map(str, range(n_classes))))


def parallel_fits(
    output: Path, *, dataset: str, folds: str, seed: int, recipes: dict[str, Recipe]
) -> None:
    """On the first fold: elapsed time on one thread and on two, and the memory of fitting."""
    data, lines = Dataset.load(Path(dataset)), []
    fold = next(own_folds(data, folds, None, seed))
    rows = data.take(fold.train)
    for name, recipe in recipes.items():
        warm_up(method := build(recipe), data)
        task = make_task(recipe, method.learner.prepare(rows.table), rows, fold.seed).ranked()[0]
        assert isinstance(method.binarization, Coded)
        code = method.binarization.code_for(task)
        problems = (own for cut in batches(task, code, (False,)) for own in cut().each())
        largest = Problems.single(max(problems, key=len), fold.seed)
        threaded = partial(method.fit, task._replace(n_jobs=THREADS))
        lines.append(
            {
                "binarization": name,
                "one_thread_s": _seconds(partial(method.fit, task), 7, perf_counter),
                "two_threads_s": _seconds(threaded, 7, perf_counter),
                "whole_fit_kb": _peak_kb(threaded),
                "largest_model_kb": _peak_kb(partial(task.trainer.fit, largest)),
                "processors": os.cpu_count(),
            }
        )
    _save(output, lines)


def _seconds(work: Callable[[], Any], tries: int = 1, clock: Callable = process_time) -> float:
    shortest = np.inf
    for _ in range(tries):
        started = clock()
        work()
        shortest = min(shortest, clock() - started)
    return shortest


def _peak_kb(work: Callable[[], Any]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1024


def _save(output: Path, lines: list[dict[str, Any]]) -> None:
    storage.write(output, {}, {"lines": lines})
