"""The training job: one method on the folds of one data set."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import load_folds, splits
from rrlearn.data.table import numeric_table
from rrlearn.experiment.fit import fit, warm_up
from rrlearn.experiment.predictions import DEFAULT, Collector
from rrlearn.experiment.recipe import Recipe, build
from rrlearn.multiclass.base import Classifier
from rrlearn.multiclass.coded import Ballot, Coded, Panel
from rrlearn.support import pickles
from rrlearn.support.files import write_text
from rrlearn.support.fingerprint import derive_seed

MODELS = ".models"  # the suffix of the file beside the predictions
MAX_DESCRIBED_MODELS, MAX_LINES = 3000, 60
MAX_COVARIANCE_ROWS = 2000


class Fold(NamedTuple):
    number: int
    train: np.ndarray
    test: np.ndarray
    seed: int


def own_folds(data: Dataset, folds: str, only: int | None, seed: int) -> Iterator[Fold]:
    """A job's folds. Each has its own seed, so that splitting a job changes no result."""
    for number, train, test in splits(data, load_folds(Path(folds))):
        if only in (None, number):
            yield Fold(number, train, test, derive_seed(seed, number))


def train(
    output: Path, *, dataset: str, folds: str, only: int | None, seed: int, recipe: Recipe
) -> None:
    data, method = Dataset.load(Path(dataset)), build(recipe)
    warm_up(method, data)
    collector, models, rules = Collector(data), [], []
    for fold in own_folds(data, folds, only, seed):
        rows, started = data.take(fold.train), process_time()
        classifier, chosen = fit(recipe, rows, fold.seed)
        record = {"fit_cpu_s": process_time() - started, "chosen": chosen} | _size(classifier)
        if isinstance(method.binarization, Coded):  # kept, so that a new decoder refits nothing
            models.append(pickles.pack(classifier))
            if method.binarization.pairwise:
                record |= error_covariance(classifier, data.take(fold.test[:MAX_COVARIANCE_ROWS]))
        if fold.number == 0 and "rules" in record and not recipe["ensemble"]:
            described = classifier.describe(data.table.columns, data.classes)
            rules = [
                (names, _cut(lines)) for names, lines in islice(described, MAX_DESCRIBED_MODELS)
            ]
        collector.start_fold(fold.number, fold.test)
        collector.predict(DEFAULT, classifier, **record)
    pickles.write(output.with_suffix(MODELS), models)
    collector.save(output, rules=rules)


def compile_kernels(output: Path, *, recipes: list[Recipe]) -> None:
    """The job that fills the cache of compiled code, before the training jobs would each do so."""
    values = np.random.default_rng(0).random((24, 2))
    for recipe in recipes:
        warm_up(build(recipe), Dataset(numeric_table(values), np.zeros(24, np.int32), ()))
    write_text(output, "")


def error_covariance(classifier: Classifier, test: Dataset) -> dict[str, float]:
    """How far the models of a row's own class err together: the two terms of a correlation."""
    panel, covariance, most = classifier.combiner, 0.0, 0.0
    if not isinstance(panel, Panel):
        return {}
    view = panel.models.view(test.table)
    for own, label in enumerate(classifier.classes):
        if len(rows := np.flatnonzero(test.labels == label)) > 1:
            rivals = np.delete(np.arange(len(classifier.classes)), own).repeat(len(rows))
            places = np.arange(len(rivals)) % len(rows)
            won = Ballot(panel, view, rows).play(np.full_like(rivals, own), rivals, places)
            won = won.reshape(-1, len(rows))
            spreads = won.std(axis=1)
            covariance += len(rows) * (won.sum(axis=0).var() - (spreads**2).sum())
            most += len(rows) * (spreads.sum() ** 2 - (spreads**2).sum())
    return {"error_covariance": covariance, "error_covariance_limit": most}


def _size(classifier: Classifier) -> dict[str, Any]:
    size = {"models": sum(map(len, classifier.parts()))}
    sizes = [each for part in classifier.parts() if (each := part.sizes()) is not None]
    if sizes:
        size["rules"], size["conditions"] = np.vstack(sizes).sum(axis=0).tolist()
    return size


def _cut(lines: list[str]) -> list[str]:
    left_out = len(lines) - MAX_LINES
    return [*lines[:MAX_LINES], f"… and {left_out} more lines"] if left_out > 1 else lines
