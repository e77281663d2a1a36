"""The models of a fitted wrapper, each as a classifier of its own."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn import clone

from rrlearn.data.table import Column, Table
from rrlearn.estimators.base import Member, is_built_in
from rrlearn.learners.adapter import EstimatorModels
from rrlearn.learners.base import Models
from rrlearn.multiclass.base import Classifier
from rrlearn.multiclass.native import SingleModel

BINARY = np.array([0, 1])


@dataclass(frozen=True)
class SomeModels(Models):
    """Some of a batch's models, without a copy."""

    models: Models
    numbers: np.ndarray

    @property
    def output(self) -> str:  # type: ignore[override]
        return self.models.output

    @property
    def chunk_rows(self) -> int:  # type: ignore[override]
        return self.models.chunk_rows

    def __len__(self) -> int:
        return len(self.numbers)

    def view(self, table: Table) -> Any:
        return self.models.view(table)

    def score(self, view: Any, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.models.score(view, self.numbers[models], rows)

    def join(self, others: Sequence[Self]) -> Self:
        return type(self)(self.models, np.concatenate([part.numbers for part in (self, *others)]))

    def describe(self, model: int, columns: Sequence[Column], classes: Sequence[str]) -> list[str]:
        return self.models.describe(self.numbers[model], columns, classes)


def one_model(models: Models, number: int, classes: np.ndarray, n_classes: int) -> Classifier:
    """A model of a batch as a classifier. The model's label i stands for `classes[i]`."""
    return Classifier(SingleModel(SomeModels(models, np.array([number]))), classes, n_classes)


def as_estimator(wrapper: Any, classifier: Classifier, labels: np.ndarray) -> Any:
    """A classifier as a fitted instance of the wrapper's `estimator`, which predicts `labels`."""
    if is_built_in(wrapper.estimator):
        estimator = clone(wrapper.estimator)
    elif (own := _library_estimator(classifier, labels)) is not None:
        return own
    else:
        estimator = Member()
    estimator.classifier_ = replace(classifier, n_columns=len(wrapper.columns_))
    estimator.classes_ = labels
    for name in ("columns_", "n_features_in_", "feature_names_in_"):
        if hasattr(wrapper, name):
            setattr(estimator, name, getattr(wrapper, name))
    return estimator


def _library_estimator(classifier: Classifier, labels: np.ndarray) -> Any:
    """The library's own estimator, if there is one that can be told its labels."""
    if not isinstance(classifier.combiner, SingleModel):
        return None
    models = classifier.combiner.model
    number = 0
    if isinstance(models, SomeModels):
        (number,) = models.numbers
        models = models.models
    if not isinstance(models, EstimatorModels) or models.estimators[number] is None:
        return None
    estimator = models.estimators[number]
    own_labels = labels[classifier.classes[models.seen[number]]]
    if np.array_equal(own_labels, estimator.classes_):
        return estimator
    # It was fitted with the classes numbered by size, and looks its answers up in `classes_`.
    if "classes_" not in vars(estimator):  # as in a pipeline
        return None
    relabelled = copy(estimator)
    relabelled.classes_ = own_labels
    return relabelled
