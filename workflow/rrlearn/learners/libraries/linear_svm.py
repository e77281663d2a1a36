"""The linear support vector machine, from scikit-learn."""

from typing import Any

from rrlearn.learners.base import Cost, score_width
from rrlearn.learners.libraries.base import LibraryLearner
from rrlearn.support.unkeyed import Label, estimate


class LinearSVM(LibraryLearner):
    """Takes the parameters of `LinearSVC`."""

    label = Label("linear SVM")
    scale = True

    def estimator_class(self) -> type:
        from sklearn.svm import LinearSVC

        return LinearSVC

    def for_classes(self, estimator: Any, n_classes: int) -> Any:
        # By default the library would binarize by itself, as one against all.
        return estimator.set_params(multi_class="crammer_singer") if n_classes > 2 else estimator

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        return Cost(seconds=score_width(classes) * (1e-3 + 1e-7 * rows * columns), mem_mb=0.01)
