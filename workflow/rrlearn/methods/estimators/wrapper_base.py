"""What the binarizations and ensembles offer beyond any classifier, such as their single models."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn import clone
from sklearn.utils.validation import check_is_fitted

from rrlearn.data.table import Column, Table
from rrlearn.methods.estimators.base import Member, MethodClassifier, is_built_in
from rrlearn.methods.learners.adapter import EstimatorModels
from rrlearn.methods.learners.base import Models
from rrlearn.methods.multiclass.base import Classifier
from rrlearn.methods.multiclass.coded import BinaryModels
from rrlearn.methods.multiclass.native import SingleModel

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
    """Turn a model of a batch into a classifier. Its label i stands for `classes[i]`."""
    return Classifier(SingleModel(SomeModels(models, np.array([number]))), classes, n_classes)


def as_estimator(wrapper: Any, classifier: Classifier, labels: np.ndarray) -> Any:
    """Turn a classifier into a fitted instance of the wrapper's `estimator`."""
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
    """Return the library's own estimator, if there is one that can be told its labels."""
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


class Wrapper(MethodClassifier):
    """A classifier around `estimator`."""

    estimator: Any

    @cached_property
    def estimators_(self) -> list[Any]:
        """The fitted models. They are kept in one batch, and become estimators only when asked."""
        check_is_fitted(self)
        return self._estimators() if self.classifier_.combiner else []

    def decision_function(self, X: Any) -> np.ndarray:
        """Score each class, as the decoder does: under a vote, by its votes.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            Rows with the columns of the training rows. Unseen categories are allowed.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes), or (n_samples,) for two classes
            In the order of `classes_`. The predicted class has the highest. For two classes, a
            score above 0 stands for the second.

        Examples
        --------
        >>> from rrlearn import C45Classifier, RoundRobinClassifier
        >>> model = RoundRobinClassifier(C45Classifier())
        >>> model.fit([[1], [2], [5], [6], [8], [9]], list("aabbcc")).decision_function([[0]])
        array([[2., 1., 0.]])
        """
        with self._new_rows(X) as table:
            return self._scores(table)

    def _scores(self, table: Table) -> np.ndarray:
        scores = self.classifier_.scores(table)
        if len(self.classes_) == 2:
            return (scores[:, 1] - scores[:, 0]) / scores.sum(axis=1)
        return scores

    def _estimators(self) -> list[Any]:
        """List the binary models in the order of fitting, each with 1 for its positive side."""
        (models,) = self.classifier_.parts()
        return [self._binary(number) for number in range(len(models))]

    def _binary(self, number: int, swapped: bool = False) -> Any:
        (models,) = self.classifier_.parts()
        classes = BINARY[::-1] if swapped else BINARY
        return as_estimator(self, one_model(models, number, classes, 2), BINARY)


class CodeWrapper(Wrapper):
    """A wrapper whose models are the columns of a code."""

    @property
    def code_book_(self) -> np.ndarray:
        """The side of each of `classes_` in each of `estimators_`: 1, −1, or 0 if it has none."""
        check_is_fitted(self)
        classifier = self.classifier_
        if not isinstance(classifier.combiner, BinaryModels):
            return np.zeros((len(self.classes_), 0), int)
        code = classifier.combiner.code
        matrix = np.zeros((len(self.classes_), code.n_columns), int)
        matrix[classifier.classes] = code.matrix()
        return matrix
