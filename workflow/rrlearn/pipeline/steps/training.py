"""The steps from a data set to each method's predictions."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import validate_call

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import Folding, split
from rrlearn.data.splitters import NOT_SAMPLED, Fold
from rrlearn.evaluation.decode import decode
from rrlearn.evaluation.evaluate import Evaluation, evaluate
from rrlearn.evaluation.predictions import Predictions
from rrlearn.evaluation.provenance import Provenance
from rrlearn.pipeline.commands import OneFile
from rrlearn.study.recipe import Part, Recipe
from rrlearn.support import pickles, storage


@validate_call
def build_folds(dataset: OneFile, folds: OneFile, folding: Folding) -> None:
    """Store the fold in which each row is tested, and any noisy label that it trains with."""
    data = Dataset.load(dataset)
    columns = {"fold": split(data, folding)}
    if folding.noise:
        used = np.flatnonzero(columns["fold"] != NOT_SAMPLED)
        columns["noisy_label"] = folding.noise.labels(data, used)
    storage.write(folds, columns, {})


@validate_call
def train(
    dataset: OneFile,
    folds: OneFile,
    predictions: OneFile,
    models: OneFile,
    recipe: Recipe,
    seed: int,
    provenance: Provenance,
    only_folds: list[int] | None = None,
) -> None:
    """Store a method's predictions, and its binary models."""
    evaluation = evaluate(*load_folds(dataset, folds, only_folds), recipe, seed)
    pickles.write(models, evaluation.models)
    evaluation.predictions.save(predictions, provenance.as_stored(recipe))


@validate_call
def apply_decoders(
    dataset: OneFile,
    folds: OneFile,
    trained: OneFile,
    models: OneFile,
    predictions: OneFile,
    recipe: Recipe,
    seed: int,
    provenance: Provenance,
    decoders: dict[str, Part],
    only_folds: list[int] | None = None,
) -> None:
    """Store what the models of `train` predict under other decoders."""
    evaluation = Evaluation(Predictions.load(trained), pickles.read(models))
    decoded = decode(*load_folds(dataset, folds, only_folds), recipe, seed, evaluation, decoders)
    decoded.save(predictions, provenance.as_stored(recipe, decoders=decoders))


def load_folds(
    dataset: Path, folds: Path, only: list[int] | None = None
) -> tuple[Dataset, list[Fold]]:
    """A data set with the folds that `build_folds` stored, or only those at these places."""
    columns = storage.read(folds).columns
    data = replace(Dataset.load(dataset), noisy_labels=columns.get("noisy_label"))
    stored = data.folds(columns["fold"])
    return data, [fold for place, fold in enumerate(stored) if not only or place in only]
