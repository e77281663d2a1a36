"""Extremely randomized trees (Geurts, Ernst and Wehenkel 2006), from scikit-learn."""

from rrlearn.methods.learners.libraries.random_forest import RandomForest, convert_forest
from rrlearn.support.stored_types import converts
from rrlearn.support.unkeyed import Label


class ExtraTrees(RandomForest):
    """Takes the parameters of `ExtraTreesClassifier`."""

    label = Label("extra trees")
    row_share = 1.0
    seconds_a_split = 5e-8

    def estimator_class(self) -> type:
        from sklearn.ensemble import ExtraTreesClassifier

        return ExtraTreesClassifier


converts("sklearn", "ExtraTreesClassifier")(convert_forest)
