"""The contenders that run in Python: rrlearn, scikit-learn and wittgenstein."""

import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from common import recipe_of
from rrlearn import RoundRobinClassifier
from rrlearn.data.dataset import Dataset
from rrlearn.methods.encoding import Encoder
from rrlearn.methods.fit import fit
from rrlearn.methods.recipe import Part
from rrlearn.methods.tuning.settings import Tuning
from rrlearn.parts import METRICS

RELATIVE_GAMMAS = [0.0625, 0.25, 1, 4]  # γ times the number of encoded columns
COSTS = [0.25, 1, 4, 16, 64, 256]
RIDGES = [0.004, 0.016, 0.0625, 0.25, 1, 4]
INNER_FOLDS = 3

Outcome = tuple[float, np.ndarray]  # CPU seconds, and the predictions


def ours(name: str, search: dict, train: Dataset, test: Dataset) -> Outcome:
    recipe = recipe_of(name)
    if search:
        grid = {"relative_gamma": RELATIVE_GAMMAS} | search
        tuning = Tuning(search=grid, folds=INNER_FOLDS)
        recipe = replace(recipe, tuning=tuning, metric=Part(METRICS["error"]))
    started = process_time()
    classifier = fit(recipe, train, 0).classifier
    return process_time() - started, classifier.predict(test.table).labels


def encoded(train: Dataset, test: Dataset) -> tuple[np.ndarray, np.ndarray]:
    encoder = Encoder.scaling(train.table)
    return encoder.transform(train.table), encoder.transform(test.table)


def of_trees(wrapper: Any, train: Dataset, test: Dataset) -> Outcome:
    (X, new), started = encoded(train, test), process_time()
    predicted = wrapper(DecisionTreeClassifier(random_state=0)).fit(X, train.labels).predict(new)
    return process_time() - started, predicted


def searched(estimator: Any, key: str, values: list, train: Dataset, test: Dataset) -> Outcome:
    (X, new), started = encoded(train, test), process_time()
    prefix = "estimator__" if hasattr(estimator, "estimator") else ""
    gammas = [relative / X.shape[1] for relative in RELATIVE_GAMMAS]
    grid = {f"{prefix}gamma": gammas, f"{prefix}{key}": values}
    inner = PredefinedSplit(train.splitter.assign(train.labels, INNER_FOLDS, 0))
    search = GridSearchCV(estimator, grid, cv=inner).fit(X, train.labels)
    return process_time() - started, search.predict(new)


def untuned_svc(train: Dataset, test: Dataset) -> Outcome:
    X, new = encoded(train, test)
    started = process_time()
    machine = SVC(gamma="auto", cache_size=1000).fit(X, train.labels)
    return process_time() - started, machine.predict(new)


class RidgeClassifier(ClassifierMixin, BaseEstimator):
    """Kernel ridge on targets of ±1, with one factorization for all classes."""

    def __init__(self, estimator: KernelRidge) -> None:
        self.estimator = estimator

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RidgeClassifier":
        self.classes_ = np.unique(y)
        self.estimator.fit(X, 2.0 * (y[:, None] == self.classes_) - 1)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.estimator.predict(X).argmax(axis=1)]


def wittgenstein(train: Dataset, test: Dataset) -> Outcome:
    from wittgenstein import RIPPER

    kinds = {f"x{i}": str for i in np.flatnonzero(train.table.categorical)}
    X, new = (pd.DataFrame(x.table.values).add_prefix("x").astype(kinds) for x in (train, test))
    started, models = process_time(), [RIPPER(random_state=0) for _ in train.classes]
    for label, model in enumerate(models):
        model.fit(X, (train.labels == label).astype(int), pos_class=1)
    seconds = process_time() - started
    return seconds, np.argmax([model.predict_proba(new)[:, 1] for model in models], axis=0)


CONTENDERS: dict[str, Callable[[Dataset, Dataset], Outcome]] = {
    "tuned_svm_one_vs_all": partial(ours, "svm.one_vs_all.none", {"C": COSTS}),
    "tuned_svm_round_robin": partial(ours, "svm.round_robin.none", {"C": COSTS}),
    "tuned_rlsc": partial(ours, "rlsc.one_vs_all.none", {"ridge": RIDGES}),
    "untuned_svc": untuned_svc,
    "searched_svc": partial(searched, SVC(cache_size=1000), "C", COSTS),
    "searched_one_vs_rest": partial(
        searched, OneVsRestClassifier(SVC(cache_size=1000)), "C", COSTS
    ),
    "searched_kernel_ridge": partial(
        searched, RidgeClassifier(KernelRidge(kernel="rbf")), "alpha", RIDGES
    ),
    "round_robin_of_trees": partial(of_trees, RoundRobinClassifier),
    "one_vs_one_of_trees": partial(of_trees, OneVsOneClassifier),
    "wittgenstein": wittgenstein,
}


def main(mode: str, *stems: str) -> None:
    warnings.simplefilter("ignore")
    contender = CONTENDERS.get(mode, partial(ours, mode, {}))
    for stem in stems:
        data = Dataset.load(Path(f"{stem}.parquet"))
        folds = list(data.splitter.folds(np.loadtxt(f"{stem}.folds", int)))
        if stem == stems[0]:  # imports and compiles
            contender(data.take(folds[0][2]), data.take(folds[0][2]))
        if mode.startswith(("tuned", "searched")):  # the peer would need hours for all ten
            folds = folds[:1]
        seconds = errors = 0
        for _, train, test in folds:
            spent, predicted = contender(data.take(train), data.take(test))
            seconds, errors = seconds + spent, errors + (predicted != data.labels[test]).sum()
        print(seconds, errors)


if __name__ == "__main__":
    main(*sys.argv[1:])
