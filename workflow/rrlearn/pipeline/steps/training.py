"""The steps from a data set to each method's predictions."""

from pathlib import Path

from pydantic import validate_call

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import Folding, split
from rrlearn.data.splitters import Fold
from rrlearn.evaluation.decode import decode
from rrlearn.evaluation.evaluate import Evaluation, evaluate
from rrlearn.evaluation.predictions import Predictions
from rrlearn.evaluation.provenance import Provenance
from rrlearn.pipeline.commands import OneFile
from rrlearn.study.recipe import Part, Recipe
from rrlearn.support import pickles, storage


@validate_call
def build_folds(dataset: OneFile, folds: OneFile, folding: Folding) -> None:
    """Store the fold in which each row is tested."""
    storage.write(folds, {"fold": split(Dataset.load(dataset), folding)}, {})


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
    data = Dataset.load(dataset)
    evaluation = evaluate(data, load_folds(folds, data, only_folds), recipe, seed)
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
    data = Dataset.load(dataset)
    evaluation = Evaluation(Predictions.load(trained), pickles.read(models))
    decoded = decode(data, load_folds(folds, data, only_folds), recipe, seed, evaluation, decoders)
    decoded.save(predictions, provenance.as_stored(recipe, decoders=decoders))


def load_folds(path: Path, data: Dataset, only: list[int] | None = None) -> list[Fold]:
    """The folds that `build_folds` stored, or only those at these places."""
    folds = data.folds(storage.read(path).columns["fold"])
    return [fold for place, fold in enumerate(folds) if not only or place in only]
