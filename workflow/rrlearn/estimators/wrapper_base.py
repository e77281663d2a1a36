"""What the binarizations and ensembles offer beyond any classifier."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from rrlearn.data.table import Table
from rrlearn.estimators.base import MethodClassifier
from rrlearn.estimators.parts import BINARY, as_estimator, one_model
from rrlearn.multiclass.coded import BinaryModels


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
        """The binary models in the order of fitting, each with 1 for its positive side."""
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
