"""Fit a recipe to training rows, and tune it first if it says so. No test row comes here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypedDict

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.learners.base import Learner
from rrlearn.methods.multiclass.base import Classifier, Task
from rrlearn.methods.multiclass.coded import BinaryModels, Decoder
from rrlearn.methods.recipe import Recipe
from rrlearn.methods.tuning.per_model import TunedPerModel
from rrlearn.methods.tuning.shared import Searched, Tuner
from rrlearn.support.stored_types import find


class Setup(TypedDict):
    """How a fit was set up, in short phrases. Nothing that it has learnt is among them."""

    encoding: list[str]  # empty if the rows had one class, so that nothing was fitted
    settings: list[str]


def setup_of(classifier: Classifier, table: Table, parameters: dict[str, Any]) -> Setup:
    """Read the setup off a classifier that was fitted on this table with these parameters."""
    encoding = set(_encoding(classifier, table)) if classifier.combiner else set()
    settings = [f"{name} = {value!r}" for name, value in parameters.items()]
    return Setup(encoding=sorted(encoding), settings=settings)


def differences(final: Setup, folds: Sequence[Setup]) -> list[str]:
    """List what sets the final fit apart from the folds that tested it.

    All of them must have one encoding. Tuning may choose otherwise in each fold, so a setting need
    only be that of one fold.
    """
    encoding = set(final["encoding"])
    found = set()
    for fold in folds:
        if fold["encoding"]:
            found |= {f"it has {aspect}" for aspect in encoding.difference(fold["encoding"])}
            found |= {f"a fold had {aspect}" for aspect in set(fold["encoding"]) - encoding}
    if folds:
        tested = {setting for fold in folds for setting in fold["settings"]}
        found |= {f"no fold had {setting}" for setting in set(final["settings"]) - tested}
    return sorted(found)


def _encoding(classifier: Classifier, table: Table) -> Iterator[str]:
    counts = Counter(map(table.encoding_of, range(len(table.columns))))
    for encoding, count in counts.items():
        yield f"{encoding} in {count:,} of its columns"
    for encoder in find("encoder", classifier):
        yield "a sparse matrix" if encoder.is_sparse else "a dense matrix"
        if not np.isnan(encoder.fill).all():
            yield "missing values filled in"
    for block in find("indicators", classifier):
        yield f"all categories of '{table.columns[block.source].name}'"
    for block in find("tf_idf", classifier):
        yield f"{block.analyzer} terms of '{table.columns[block.source].name}'"


class Fitted(NamedTuple):
    """A recipe's classifier, with what tuning did for it."""

    classifier: Classifier
    searched: Searched

    def setup(self, recipe: Recipe, train: Dataset) -> Setup:
        """Give its encoding and its settings. The arguments are those of `fit`."""
        return setup_of(self.classifier, train.table, recipe.params | self.searched.shared)


def fit(recipe: Recipe, train: Dataset, seed: int) -> Fitted:
    """Fit a method, and tune it first if its recipe says so."""
    train = _with_relative_weights(train)
    searched = Searched()
    if recipe.tuning and recipe.tuning.scope == "shared":
        searched = _tuner(recipe).tune(train, seed)

    method = _method(recipe, searched.shared)
    classifier = method.fit(make_task(recipe, method.learner, train, seed))
    if isinstance(method.learner, TunedPerModel):
        searched = method.learner.searched
    return Fitted(classifier, searched)


def make_task(recipe: Recipe, learner: Learner, train: Dataset, seed: int) -> Task:
    """Prepare the training rows, and weigh them as the recipe says."""
    task = Task.of(learner.prepare(train), train, seed)
    return task.balanced() if recipe.balanced else task


def with_decoder(
    fitted: Fitted, decoder: Decoder, recipe: Recipe, train: Dataset, seed: int
) -> Classifier:
    """Put a classifier under another decoder. The last three arguments are those of `fit`."""
    classifier = fitted.classifier
    models = classifier.combiner
    if not isinstance(models, BinaryModels):  # the rows had one class
        return classifier
    if not decoder.learns_from(models.models):
        return replace(classifier, combiner=models.scored_by(decoder))
    method = _method(recipe, fitted.searched.shared)
    task = method.wrap(make_task(recipe, method.learner, _with_relative_weights(train), seed))
    ranked, _ = task.ranked()
    return replace(classifier, combiner=models.decoded_by(decoder, ranked))


def _with_relative_weights(train: Dataset) -> Dataset:
    """Scale the weights to a mean of 1, since learners read their unit as a number of rows."""
    counts = train.table.counts
    if counts is None:
        return train
    return replace(train, table=replace(train.table, counts=counts / counts.mean()))


def _method(recipe: Recipe, chosen: dict[str, Any]) -> Method:
    method = recipe.build(chosen)
    if recipe.tuning and recipe.tuning.scope == "each":
        return method._replace(learner=TunedPerModel(_tuner(recipe)))
    return method


def _tuner(recipe: Recipe) -> Tuner:
    assert recipe.tuning and recipe.metric
    as_tuned = replace(recipe, decoder=recipe.tuning_decoder or recipe.decoder)
    return Tuner(as_tuned.build, recipe.tuning, recipe.metric.load(), recipe.balanced)
