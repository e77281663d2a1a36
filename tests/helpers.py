"""Small inputs and shortcuts that several test files share."""

from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification

from rrlearn.data.dataset import Dataset, Folding, split
from rrlearn.data.splitters import splitter_for
from rrlearn.data.table import numeric_table
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Part, Recipe
from rrlearn.methods.tuning.settings import Tuning
from rrlearn.parts import BINARIZATIONS, ENSEMBLES, LEARNERS, METRICS
from rrlearn.study.evaluation.evaluate import evaluate

FILES = Path(__file__).with_name("files")


def blobs(*sizes):
    """One column on which the classes are separable, and each value repeats."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    return (100.0 * y + np.arange(len(y)) % 2)[:, None], y


def noisy(n_classes=4, rows=240, seed=0):
    return make_classification(
        rows, 8, n_informative=6, n_classes=n_classes, n_clusters_per_class=1, random_state=seed
    )


def dataset(X, y, groups=None, times=None, **more):
    classes = tuple(f"c{label}" for label in range(y.max() + 1))
    return Dataset(
        numeric_table(X), y.astype(np.int32), classes, splitter=splitter_for(groups, times), **more
    )


def recipe(name, params=None, search=None, balanced=False, metric="error", **tuning):
    method = MethodId.parse(name)
    return Recipe(
        learner=Part(LEARNERS[method.learner]),
        binarization=Part(BINARIZATIONS[method.binarization]),
        ensemble=Part(ENSEMBLES[method.ensemble]),
        params=params or {},
        tuning=search and Tuning(search=search, **tuning),
        metric=search and Part(METRICS[metric]),
        balanced=balanced,
    )


def evaluated(data, method, n_folds=None, seed=1):
    """The folds, and a method's evaluation on them. Without `n_folds`, on the given split."""
    folds = data.folds(split(data, Folding(n_folds, seed)))
    return folds, evaluate(data, folds, method, seed)
