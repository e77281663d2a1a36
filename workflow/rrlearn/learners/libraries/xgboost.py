"""Gradient-boosted trees, from xgboost."""

from typing import ClassVar

from rrlearn.learners.base import Cost, score_width
from rrlearn.learners.libraries.base import LibraryLearner
from rrlearn.support.unkeyed import Label, estimate


class XGBoost(LibraryLearner):
    """Takes the parameters of `XGBClassifier`."""

    label = Label("xgboost")
    defaults: ClassVar = {"n_jobs": 1}
    boosts = True

    def estimator_class(self) -> type:
        from xgboost import XGBClassifier

        return XGBClassifier

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        ensembles = score_width(classes)
        return Cost(seconds=ensembles * (2e-2 + 6e-7 * rows * columns), mem_mb=0.2 * ensembles)
