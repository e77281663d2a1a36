"""A study's own scikit-learn classifier, which gets the same care as a built-in learner."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.methods.learners.adapter import GAVE_UP, Examples, SklearnLearner, check_settings
from rrlearn.methods.learners.base import Learner

FEW_ROWS = 5  # of a class. Classifiers often need so many, for their neighbours or inner folds.


def adapt(learner: Any) -> Learner:
    """Turn a user's classifier into a learner."""
    if isinstance(learner, Learner):
        return learner
    adapted = PluginLearner(learner)
    # A study has many data sets, so 0 and 1 can only mean the sides of a binary problem.
    check_settings(learner.get_params().items(), has_fixed_sides=True)
    return adapted


class PluginLearner(SklearnLearner):
    """Counts the fits that do not converge, and lets a pair with too few rows stay constant."""

    def takes_negatives(self) -> bool:
        """Tell whether the tags of all its steps allow negative numbers, as scaling gives them."""
        steps = [part for part in self._parts() if hasattr(type(part), "__sklearn_tags__")]
        return not any(step.__sklearn_tags__().input_tags.positive_only for step in steps)

    def fitted(self, estimator: Any, inputs: Any, labels: np.ndarray, **fit_params: Any) -> Any:
        from sklearn.exceptions import ConvergenceWarning

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            estimator.fit(inputs, labels, **fit_params)
        for warning in caught:
            if issubclass(warning.category, ConvergenceWarning):
                setattr(estimator, GAVE_UP, True)
            else:
                warnings.warn(warning.message, stacklevel=1)
        return estimator

    def fitter(self, view: Any, data: Dataset) -> Callable[[Examples], Any]:
        fit_one = super().fitter(view, data)

        def fit_if_possible(examples: Examples) -> Any:
            classes = np.unique(data.labels[examples.rows])
            if not len(classes) == 2 < len(data.classes):
                return fit_one(examples)
            has_few_rows = np.bincount(examples.labels).min() < FEW_ROWS
            try:
                estimator = fit_one(examples)
                if has_few_rows:  # some classifiers, such as nearest neighbours, fail only here
                    estimator.predict(view[examples.rows[:1]])
            except (IndexError, ValueError) as error:
                if has_few_rows:
                    return None
                pair = " and ".join(repr(data.classes[label]) for label in classes)
                raise ValueError(f"On the classes {pair}: {error}") from error
            return estimator

        return fit_if_possible
