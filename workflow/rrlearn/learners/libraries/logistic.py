"""Logistic regression, from scikit-learn."""

from typing import ClassVar

from rrlearn.learners.base import Cost, score_width
from rrlearn.learners.libraries.base import LibraryLearner
from rrlearn.support.unkeyed import Label, estimate


class Logistic(LibraryLearner):
    """Takes the parameters of `LogisticRegression`."""

    label = Label("logistic regression")
    defaults: ClassVar = {"max_iter": 500}
    scale = True

    def estimator_class(self) -> type:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        return Cost(seconds=score_width(classes) * (3e-3 + 5e-8 * rows * columns), mem_mb=0.03)
