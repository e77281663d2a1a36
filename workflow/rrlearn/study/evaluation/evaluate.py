"""Evaluate one method on the folds of one data set."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from time import process_time
from typing import NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import Fold
from rrlearn.data.table import Table, numeric_table
from rrlearn.methods.ensembles.method import NO_ENSEMBLE, Method
from rrlearn.methods.fit import Fitted, fit
from rrlearn.methods.learners.base import Models
from rrlearn.methods.multiclass.base import MAX_SCORES, Classifier, Description, Task
from rrlearn.methods.multiclass.coded import BinaryModels, BinaryOutputs, Coded
from rrlearn.methods.multiclass.native import Native
from rrlearn.methods.names import DEFAULT_DECODER
from rrlearn.methods.recipe import Part, Recipe
from rrlearn.study.evaluation.predictions import (
    FoldPrediction,
    FoldRecord,
    Predictions,
    PredictionWriter,
)
from rrlearn.support import storage
from rrlearn.support.fingerprint import derive_seed

# Up to these sizes, a job's models are kept for a decoder that may be added later.
SPARE_MODELS = 10_000
SPARE_BYTES = 2**17

MAX_DESCRIBED_MODELS = 3000
MAX_DESCRIBED_LINES = 60  # of one model
MAX_COVARIANCE_ROWS = 2000

# Most models differ within a few rows already, so only the others are asked about more.
SAMPLE_SIZES = (16, 256, 4096)

WARM_UP_ROWS = 24
WARM_UP_CLASSES = ("a", "b", "c")


class CrossValidation(NamedTuple):
    """A method's predictions, and the binary models that spare another decoder the fitting."""

    predictions: Predictions
    models: list[bytes]  # each fold's, packed, or what stands in for them


def evaluate(
    data: Dataset,
    folds: list[Fold],
    recipe: Recipe,
    seed: int,
    is_decoded: bool = True,
    stand_in: Callable[[Fold, Fitted], dict] = lambda *_: {},
) -> CrossValidation:
    """Fit a method on each fold's training rows, and predict its test rows.

    Each fold derives its own seed, so it gives the same result alone as among the others. Unless
    the models will be decoded again, they are kept only while they take hardly any room.
    In place of models of gigabytes, what `stand_in` makes of them is kept.
    """
    method = recipe.build()
    if folds:
        warm_up(method, data.table.take(folds[0].train))
    preprocessing = method.learner.preprocessing().on(data.table)
    writer = PredictionWriter(data)
    packed_models: list[bytes] = []
    keeps_models = isinstance(method.binarization, Coded)
    rules = []
    for fold in folds:
        rows = data.for_training(fold.train)
        started = process_time()
        fitted = fit(recipe, rows, derive_seed(seed, fold.number))
        record = FoldRecord(
            fit_cpu_s=process_time() - started,
            setup=fitted.setup(recipe, rows),
            chosen=fitted.searched.shared,
            searches=[choice._asdict() for choice in fitted.searched.choices],
            skipped=fitted.searched.skipped,
            treatment=preprocessing._asdict(),
            gives_probabilities=method.gives_probabilities(fitted.classifier),
        )
        record |= _size(fitted.classifier)
        is_small = record["models"] <= SPARE_MODELS and sum(map(len, packed_models)) <= SPARE_BYTES
        keeps_models &= is_decoded or is_small
        if keeps_models:
            packed = storage.pack_object(fitted) or storage.pack_object(stand_in(fold, fitted))
            packed_models.append(packed)
        if isinstance(method.binarization, Coded) and method.binarization.pairwise:
            test = data.take(fold.test[:MAX_COVARIANCE_ROWS])
            record |= error_covariance(fitted.classifier, test)
        if not isinstance(method.binarization, Native):
            parts = fitted.classifier.parts()
            record["constant_models"] = sum(count_constant(part, rows.table) for part in parts)
        if fold.number == 0 and "rules" in record and recipe.ensemble.load() is NO_ENSEMBLE:
            rules = _describe(fitted.classifier, data)
        predicted = FoldPrediction.of(fitted.classifier, data.table.take(fold.test), record)
        writer.add(fold, {DEFAULT_DECODER: predicted})
        del fitted  # or two folds' models would be in memory at once
    keeps_models &= is_decoded or sum(map(len, packed_models)) <= SPARE_BYTES
    return CrossValidation(writer.finish(rules), packed_models if keeps_models else [])


def error_covariance(classifier: Classifier, test: Dataset) -> FoldRecord:
    """Measure how far the pairwise models of a row's own class err together.

    The two figures are the numerator and the denominator of a correlation, summed over the classes.
    """
    if not isinstance(classifier.combiner, BinaryModels):  # the rows had one class
        return {}
    view = classifier.combiner.models.view(test.table)
    covariance = 0.0
    limit = 0.0
    for rank, label in enumerate(classifier.classes):
        rows = np.flatnonzero(test.labels == label)
        if len(rows) > 1:
            won = _votes_won(BinaryOutputs(classifier.combiner, test.table, view, rows), rank)
            deviations = won.std(axis=1)
            variances = (deviations**2).sum()
            covariance += len(rows) * (won.sum(axis=0).var() - variances)
            limit += len(rows) * (deviations.sum() ** 2 - variances)
    return FoldRecord(error_covariance=covariance, error_covariance_limit=limit)


def _votes_won(outputs: BinaryOutputs, own_class: int) -> np.ndarray:
    """Collect the votes for one class against each other one, with shape (rivals, rows)."""
    n_rows = len(outputs.rows)
    rivals = np.delete(np.arange(outputs.code.n_classes), own_class).repeat(n_rows)
    places = np.arange(len(rivals)) % n_rows
    return outputs.play(np.full_like(rivals, own_class), rivals, places).reshape(-1, n_rows)


def _size(classifier: Classifier) -> FoldRecord:
    parts = classifier.parts()
    record = FoldRecord(models=sum(map(len, parts)), unconverged=classifier.unconverged())
    sizes = [size for part in parts if (size := part.sizes()) is not None]
    if sizes:
        rules, conditions = np.vstack(sizes).sum(axis=0).tolist()
        record |= FoldRecord(rules=rules, conditions=conditions)
    return record


def _describe(classifier: Classifier, data: Dataset) -> list[Description]:
    models = classifier.describe(data.table.columns, data.classes)
    return [
        Description(classes, _shortened(lines))
        for classes, lines in islice(models, MAX_DESCRIBED_MODELS)
    ]


def _shortened(lines: list[str]) -> list[str]:
    left_out = len(lines) - MAX_DESCRIBED_LINES
    if left_out <= 1:
        return lines
    return [*lines[:MAX_DESCRIBED_LINES], f"… and {left_out} more lines"]


def count_constant(models: Models, train: Table) -> int:
    """Count the models that give one score to all training rows, or to a large sample."""
    constant = np.arange(len(models))
    for size in SAMPLE_SIZES:
        sample = train.take(np.unique(np.linspace(0, len(train) - 1, size, dtype=int)))
        view = models.view(sample)
        batches = np.array_split(constant, len(constant) * len(sample) // MAX_SCORES + 1)
        varies = [_varies(models, batch, view, len(sample)) for batch in batches]
        constant = constant[~np.concatenate(varies)]
        if len(constant) == 0 or size >= len(train):
            break
    return len(constant)


def _varies(models: Models, asked: np.ndarray, view: object, n_rows: int) -> np.ndarray:
    scores = models.score(view, asked.repeat(n_rows), np.tile(np.arange(n_rows), len(asked)))
    return np.ptp(scores.reshape(len(asked), n_rows, -1), axis=1).any(axis=1)


def warm_up(method: Method, table: Table) -> None:
    """Fit and apply the method on a few rows of the table, with made-up labels."""
    rows = np.arange(WARM_UP_ROWS)
    data = Dataset(table.take(rows % len(table)), rows % len(WARM_UP_CLASSES), WARM_UP_CLASSES)
    with suppress(Exception):  # a plug-in may need more rows; the real fit reports real errors
        trainer = method.learner.prepare(data)
        classifier = method.fit(Task.of(trainer, data, seed=0))
        classifier.predict(data.table)
        classifier.predict_view(data.table, trainer.view, rows)  # as tuning does


def load_kernels(recipe: Recipe, decoders: Sequence[Part] = ()) -> None:
    """Warm a recipe up without any data set, also under these decoders."""
    table = numeric_table(np.random.default_rng(0).random((WARM_UP_ROWS, 2)))
    method = recipe.build()
    warm_up(method, table)
    for decoder in decoders:
        warm_up(method.decoded_by(decoder.load()), table)
