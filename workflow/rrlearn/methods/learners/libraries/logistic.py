"""Logistic regression, from scikit-learn."""

from dataclasses import dataclass
from math import sqrt
from typing import Any, ClassVar

import numpy as np

from rrlearn.methods.learners.base import Cost, Width, score_width, softmax
from rrlearn.methods.learners.libraries.base import LibraryLearner
from rrlearn.support.stored_types import converts, stored
from rrlearn.support.unkeyed import Label, estimate


class Logistic(LibraryLearner):
    """Takes the parameters of `LogisticRegression`."""

    label = Label("logistic regression")
    defaults: ClassVar = {"max_iter": 500}
    scale = True
    smoother_when_lower = ("C",)

    def estimator_class(self) -> type:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression

    def build(self) -> Any:
        """From version 1.10 on, scikit-learn takes 1 / C as `alpha`. A study says C under all."""
        estimator = super().build()
        given = self.params.get("C")
        # Any other value is left for scikit-learn to refuse by its own name.
        if hasattr(estimator, "alpha") and isinstance(given, int | float) and given > 0:
            estimator.set_params(C=self.estimator_class()().C, alpha=1 / given)
        return estimator

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        if width.is_sparse:  # where more rows take more steps
            a_row = 2e-8 * sqrt(rows) + 7e-8 * width.filled
        else:
            a_row = 2.2e-7 + 2.6e-8 * width.filled
        seconds_a_class = rows * a_row + (1e-7 if width.is_sparse else 3e-7) * width.features
        mem_mb = 0.03 + 8e-6 * score_width(classes) * width.features
        return Cost(
            seconds=4.7e-3 + 1.7e-6 * rows + score_width(classes) * seconds_a_class, mem_mb=mem_mb
        )


@stored("logistic_model")
@dataclass(frozen=True)
class LogisticModel:
    """A logistic regression, as it is saved."""

    coefficients: np.ndarray  # (classes, columns); two classes share one row, for the second
    intercepts: np.ndarray

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Return the probabilities, of shape (rows, classes)."""
        from scipy.special import expit  # late, to keep planning quick

        logits = inputs @ self.coefficients.T + self.intercepts
        if len(self.coefficients) > 1:
            return softmax(logits)
        positive = expit(logits)
        return np.hstack([1 - positive, positive])


@converts("sklearn", "LogisticRegression")
def _convert(estimator: Any) -> LogisticModel:
    return LogisticModel(estimator.coef_, estimator.intercept_)
