"""The baseline that always predicts the largest class."""

from rrlearn.learners.base import Cost
from rrlearn.learners.libraries.base import LibraryLearner
from rrlearn.support.unkeyed import Label, estimate


class Majority(LibraryLearner):
    """Takes the parameters of `DummyClassifier`."""

    label = Label("majority")

    def estimator_class(self) -> type:
        from sklearn.dummy import DummyClassifier

        return DummyClassifier

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        return Cost(seconds=1e-3)
