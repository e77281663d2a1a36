"""The linear support vector machine, from scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.learners.base import Cost, score_width
from rrlearn.learners.libraries.base import LibraryLearner
from rrlearn.support.stored_types import converts, stored
from rrlearn.support.unkeyed import Label, estimate


class LinearSVM(LibraryLearner):
    """Takes the parameters of `LinearSVC`."""

    label = Label("linear SVM")
    scale = True
    smoother_when_lower = ("C",)

    def estimator_class(self) -> type:
        from sklearn.svm import LinearSVC

        return LinearSVC

    def for_classes(self, estimator: Any, n_classes: int) -> Any:
        if n_classes > 2:
            # By default the library would binarize by itself, as one against all.
            estimator.set_params(multi_class="crammer_singer")
        return estimator

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        return Cost(seconds=score_width(classes) * (1e-3 + 1e-7 * rows * columns), mem_mb=0.01)


@stored("linear_model")
@dataclass(frozen=True)
class LinearModel:
    """A linear model, as it is saved.

    Attributes
    ----------
    coefficients
        Shape (classes, columns). Two classes share one row, which speaks for the second.
    intercepts
        One for each row of `coefficients`, or 0 if none were fitted.
    """

    coefficients: np.ndarray
    intercepts: np.ndarray | float

    def decision_function(self, inputs: np.ndarray) -> np.ndarray:
        """The margins, of shape (rows, classes), or (rows,) for two classes."""
        margins = inputs @ self.coefficients.T + self.intercepts
        return margins.ravel() if len(self.coefficients) == 1 else margins


@converts("sklearn", "LinearSVC")
def _convert(estimator: Any) -> LinearModel:
    return LinearModel(estimator.coef_, estimator.intercept_)
