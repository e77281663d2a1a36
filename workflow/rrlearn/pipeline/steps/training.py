"""The steps from a data set to each method's predictions."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import validate_call

from rrlearn.data.dataset import Dataset, Folding, Imbalance, split
from rrlearn.data.splitters import NOT_SAMPLED, Fold
from rrlearn.methods.recipe import Part, Recipe
from rrlearn.pipeline.jobs import OneFile
from rrlearn.study.evaluation.decode import decode, decode_ahead
from rrlearn.study.evaluation.evaluate import CrossValidation, evaluate
from rrlearn.study.evaluation.predictions import Predictions
from rrlearn.study.evaluation.provenance import Provenance
from rrlearn.support import storage


@validate_call
def build_folds(dataset: OneFile, output: OneFile, folding: Folding) -> None:
    """Store the fold in which each row is tested, and any noisy label that it trains with."""
    data = Dataset.load(dataset)
    columns = {"fold": split(data, folding)}
    if folding.noise:
        used = np.flatnonzero(columns["fold"] != NOT_SAMPLED)
        columns["noisy_label"] = folding.noise.labels(data, used)
    storage.write(output, columns, {"imbalance": folding.imbalance})


@validate_call
def train(
    dataset: OneFile,
    folds: OneFile,
    output: OneFile,
    recipe: Recipe,
    seed: int,
    provenance: Provenance,
    decodings: dict[str, dict[str, Part]],
    only_fold: int | None = None,
) -> None:
    """Store a method's predictions, and its binary models if they are decoded or take no room.

    `decodings` holds the decoders of each job that will follow, by its key.
    """
    data, its_folds = load_folds(dataset, folds, only_fold)
    stand_in = partial(decode_ahead, data, recipe, seed, decodings)
    evaluation = evaluate(data, its_folds, recipe, seed, bool(decodings), stand_in)
    storage.write_objects(output.with_suffix(".models"), evaluation.models)
    evaluation.predictions.save(output, provenance.as_stored(recipe))


@validate_call
def apply_decoders(
    dataset: OneFile,
    folds: OneFile,
    trained: OneFile,
    models: OneFile,
    output: OneFile,
    recipe: Recipe,
    seed: int,
    provenance: Provenance,
    decoders: dict[str, Part],
    key: str,
    only_fold: int | None = None,
) -> None:
    """Store what the models of `train` predict under other decoders."""
    evaluation = CrossValidation(Predictions.load(trained), storage.read_objects(models))
    data, its_folds = load_folds(dataset, folds, only_fold)
    decoded = decode(data, its_folds, recipe, seed, evaluation, decoders, key)
    decoded.save(output, provenance.as_stored(recipe, decoders=decoders))


def load_folds(dataset: Path, folds: Path, only: int | None = None) -> tuple[Dataset, list[Fold]]:
    """Load a data set with the folds that `build_folds` stored, or only the one at this index."""
    columns, record = storage.read(folds)
    data = replace(Dataset.load(dataset), noisy_labels=columns.get("noisy_label"))
    stored = data.folds(columns["fold"])
    if record["imbalance"]:
        imbalance = Imbalance(*record["imbalance"])
        stored = [
            fold._replace(train=imbalance.thinned(data.labels, fold.train)) for fold in stored
        ]
    return data, [fold for index, fold in enumerate(stored) if only in (None, index)]
