"""Fit a recipe to training rows, tuning it first if it says so. No test row comes here."""

from dataclasses import replace
from typing import Any, NamedTuple

from rrlearn.data.dataset import Dataset
from rrlearn.ensembles.method import Method
from rrlearn.evaluation.setup import Setup, setup_of
from rrlearn.learners.base import Learner
from rrlearn.multiclass.base import Classifier, Task
from rrlearn.multiclass.coded import BinaryModels, Decoder
from rrlearn.study.recipe import Recipe
from rrlearn.tuning.per_model import TunedPerModel
from rrlearn.tuning.shared import Searched, Tuner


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
    """The classifier under another decoder. The last three arguments are those of `fit`."""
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
    """With a mean of 1, since learners would read the weights' unit as a number of rows."""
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
