"""Bagging and boosting around any scikit-learn classifier."""

from dataclasses import replace
from typing import Any

import numpy as np

from rrlearn.methods.ensembles.bagging import Committee, bag
from rrlearn.methods.ensembles.boosting import NO_MODEL, BoostedModels, boost
from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.estimators.base import method_of
from rrlearn.methods.estimators.wrapper_base import (
    BINARY,
    SomeModels,
    Wrapper,
    as_estimator,
    one_model,
)
from rrlearn.methods.multiclass.base import Classifier
from rrlearn.methods.multiclass.coded import BinaryModels
from rrlearn.methods.multiclass.decoders.vote import vote
from rrlearn.methods.multiclass.native import SingleModel
from rrlearn.support.errors import require


class BaggedClassifier(Wrapper):
    """Bagging: a vote among models that are fitted on bootstrap samples.

    Around a `RoundRobinClassifier`, it samples the rows of each pair and pools all votes.

    Parameters
    ----------
    estimator : classifier
        What to bag: one of this package's, or any scikit-learn classifier.
    n_bags : int, default=10
        The number of bootstrap samples.
    n_jobs : int or None, default=None
        The threads to fit with. None means one, and -1 one for each processor.
    random_state : int, RandomState instance or None, default=None
        Seeds the samples, the models, and the order of classes of equal size.
        None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    estimators_ : list of classifiers
        One for each sample. Each predicts labels of `classes_`.
    {shared attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import BaggedClassifier, C45Classifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = BaggedClassifier(C45Classifier(), n_bags=5).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self, estimator: Any, n_bags: int = 10, n_jobs: int | None = None, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.n_bags = n_bags
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _method(self) -> Method:
        require("n_bags", self.n_bags, at_least=1, whole=True)
        return bag(method_of(self.estimator), self.n_bags)

    def _estimators(self) -> list[Any]:
        whole = self.classifier_
        combiner = whole.combiner
        if isinstance(combiner, Committee):
            members = [
                Classifier(member.combiner, whole.classes[member.classes], whole.n_classes)
                for member in combiner.members
            ]
        else:
            assert isinstance(combiner, BinaryModels)
            bags = np.split(np.arange(len(combiner.models)), self.n_bags)
            members = [replace(whole, combiner=_one_bag(combiner, numbers)) for numbers in bags]
        return [as_estimator(self, member, self.classes_) for member in members]


def _one_bag(pooled: BinaryModels, numbers: np.ndarray) -> BinaryModels:
    """Take one sample's models of a bagged round robin. They vote, as a decoder saw all."""
    flips = pooled.flips[: len(numbers) // pooled.code.n_columns]
    models = SomeModels(pooled.models, numbers)
    return BinaryModels(models, pooled.code, flips, pooled.class_weights, decode=vote)


class BoostedClassifier(Wrapper):
    """Boosting in the manner of C5.0, which adds weight to wrong rows and gives up on some.

    Around one of this package's binarizations, it boosts each binary model.

    Parameters
    ----------
    estimator : classifier
        What to boost. It must take `sample_weight`, and cannot be a `SlipperClassifier`.
    rounds : int, default=10
        The most rounds. Boosting ends early at a model that is almost perfect, or too poor.
    random_state : int, RandomState instance or None, default=None
        Seeds the models, and the order of classes of equal size.
        None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    estimators_ : list of classifiers
        One for each round, which predicts labels of `classes_`. Around a binarization, the rounds
        of one binary model after another, which predict 0 and 1.
    {shared attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import BoostedClassifier, C45Classifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = BoostedClassifier(C45Classifier(), rounds=5).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(self, estimator: Any, rounds: int = 10, random_state: Any = None) -> None:
        self.estimator = estimator
        self.rounds = rounds
        self.random_state = random_state

    def _method(self) -> Method:
        require("rounds", self.rounds, at_least=1, whole=True)
        return boost(method_of(self.estimator), self.rounds)

    def _estimators(self) -> list[Any]:
        whole = self.classifier_
        is_native = isinstance(whole.combiner, SingleModel)
        classes = whole.classes if is_native else BINARY
        labels = self.classes_ if is_native else BINARY
        estimators = []
        for boosted in whole.parts():
            assert isinstance(boosted, BoostedModels)
            for number in boosted.members[boosted.members != NO_MODEL]:
                member = one_model(boosted.models, number, classes, len(labels))
                estimators.append(as_estimator(self, member, labels))
        return estimators
