"""Breiman's random forest, from scikit-learn."""

from math import log2

from rrlearn.learners.base import Cost
from rrlearn.learners.libraries.base import LibraryLearner
from rrlearn.support.unkeyed import Label, estimate


class RandomForest(LibraryLearner):
    """Takes the parameters of `RandomForestClassifier`."""

    label = Label("random forest")

    def estimator_class(self) -> type:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        trees = self.params.get("n_estimators", 100)
        seconds_a_tree = log2(classes) * (1.2e-3 + 2e-8 * rows * columns)
        # A bootstrap sample holds 63 % of the rows, and each of them may get a leaf of its own.
        nodes = 2 * 0.632 * rows
        bytes_a_node = 64 + 8 * classes
        return Cost(seconds=trees * seconds_a_tree, mem_mb=trees * nodes * bytes_a_node / 2**20)
