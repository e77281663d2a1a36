"""A grid search as a scikit-learn classifier."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn import clone

from rrlearn.data.dataset import Dataset
from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.estimators.base import MethodClassifier, is_one_model, method_of
from rrlearn.methods.learners.adapter import SklearnLearner
from rrlearn.methods.metrics.labels import ERROR
from rrlearn.methods.multiclass.native import NATIVE
from rrlearn.methods.tuning.per_model import TunedPerModel
from rrlearn.methods.tuning.settings import Tuning
from rrlearn.methods.tuning.shared import Tuner
from rrlearn.support.errors import InputError, require, unknown


class TunedClassifier(MethodClassifier):
    """Choose the parameters with the lowest error in a cross-validation of the training rows.

    The candidates share distances, Gram matrices and solutions where the learner allows it. A tie
    goes to the smoother model, or else to the first. A candidate that cannot be fitted is skipped.

    Around a binarization, it chooses one setting for all binary models. Inside one, it tunes each
    binary model by itself.

    Parameters
    ----------
    estimator : classifier
        One of this package's, or any scikit-learn classifier.
    search : dict of str to list
        The values to try, by the names that `estimator.set_params` takes.
    folds : int, default=3
        The number of stratified folds, at least 2.
    random_state : int, RandomState instance or None, default=None
        Seeds the folds and the models. None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    best_params_ : dict
        The chosen values. It is empty if there were too few rows to hold any out.
    skipped_ : list of str
        Each candidate that could not be fitted, with the reason.
    {shared attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import OneVsAllClassifier, SVMClassifier, TunedClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> search = {"estimator__gamma": [0.01, 0.1, 1], "estimator__C": [1, 10, 100]}
    >>> model = TunedClassifier(OneVsAllClassifier(SVMClassifier()), search, random_state=0)
    >>> model.fit(X, y).predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self, estimator: Any, search: Mapping[str, Any], folds: int = 3, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.search = search
        self.folds = folds
        self.random_state = random_state

    def _method(self) -> Method:
        return method_of(self.estimator)

    def _as_part(self) -> Method:
        untuned = self._method()
        if is_one_model(untuned) and not untuned.wrappers:
            return untuned._replace(learner=TunedPerModel(self._tuner()))
        return Method(SklearnLearner(self), NATIVE)

    def _settings(self) -> list[tuple[str, Any]]:
        search = self._tuner().tuning.grid
        tried = [(name, value) for name, values in search.items() for value in values]
        return super()._settings() + tried

    def _tuned(self, method: Method, data: Dataset, seed: int) -> Method:
        searched = self._tuner().tune(data, seed)
        self.best_params_ = searched.shared
        self.skipped_ = searched.skipped
        return self._build(self.best_params_)

    def _build(self, parameters: dict[str, Any]) -> Method:
        return method_of(clone(self.estimator).set_params(**clone(parameters, safe=False)))

    def _tuner(self) -> Tuner:
        require("folds", self.folds, at_least=2, whole=True)
        if not isinstance(self.search, Mapping):
            raise InputError("search must map each parameter's name to a list of values.")
        valid = self.estimator.get_params()
        search = {}
        for name, values in self.search.items():
            if name not in valid:
                raise unknown("parameter", name, valid)
            search[name] = values.tolist() if isinstance(values, np.ndarray) else values
            if not isinstance(search[name], list | tuple | range) or not search[name]:
                raise InputError(f"search must give '{name}' a list of at least one value.")
        tuning = Tuning.model_construct(search=search, folds=int(self.folds))  # checked above
        return Tuner(self._build, tuning, ERROR)
