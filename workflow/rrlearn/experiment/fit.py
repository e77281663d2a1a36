"""Fit a recipe to training rows, tuning it first if it says so. No test row comes here."""

from dataclasses import replace
from typing import Any, NamedTuple

from rrlearn.data.dataset import Dataset
from rrlearn.experiment.recipe import Recipe
from rrlearn.experiment.tuning import tune
from rrlearn.learners.base import Learner
from rrlearn.multiclass.base import Classifier, Task
from rrlearn.multiclass.coded import BinaryModels, Decoder


class Fitted(NamedTuple):
    """A recipe's classifier, with the parameters that tuning chose for it."""

    classifier: Classifier
    chosen: dict[str, Any]


def fit(recipe: Recipe, train: Dataset, seed: int) -> Fitted:
    """Tune and fit a method."""
    chosen = tune(recipe, train, seed)
    method = recipe.build(chosen)
    return Fitted(method.fit(make_task(recipe, method.learner, train, seed)), chosen)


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
    if not decoder.learn:
        return replace(classifier, combiner=replace(models, decode=decoder.score))
    method = recipe.build(fitted.chosen)
    task = method.wrap(make_task(recipe, method.learner, train, seed))
    ranked, _ = task.ranked()
    return replace(classifier, combiner=models.decoded_by(decoder, ranked))
