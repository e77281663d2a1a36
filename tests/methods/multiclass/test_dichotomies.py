import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from helpers import blobs, dataset, noisy, recipe
from rrlearn import C45Classifier, NestedDichotomyClassifier
from rrlearn.methods.fit import fit
from rrlearn.methods.learners.trees.c45 import C45


def trees_of(model):
    return np.split(model.code_book_, model.n_trees, axis=1)


@pytest.mark.parametrize("n_classes", [2, 3, 9])
def test_each_tree_is_nested_and_has_its_smaller_sides_positive(n_classes):
    X, y = noisy(n_classes, 400)
    model = NestedDichotomyClassifier(C45Classifier(), n_trees=4).fit(X, y)
    for tree in trees_of(model):
        open_nodes = [set(range(n_classes))]
        for column in tree.T:
            open_nodes.remove(set(np.flatnonzero(column)))
            sides = [set(np.flatnonzero(column == sign)) for sign in (-1, 1)]
            open_nodes += [side for side in sides if len(side) > 1]
            assert column @ np.bincount(y) <= 0
        assert open_nodes == []


def test_a_split_keeps_similar_classes_together():
    """On a line, the model of any pair cuts the classes into two stretches."""
    X, y = blobs(20, 35, 25, 30, 22, 28, 33)
    model = NestedDichotomyClassifier(C45Classifier(), n_trees=20).fit(X, y)
    for column in model.code_book_.T:
        assert np.count_nonzero(np.diff(column[column != 0])) == 1
    assert len({tree.tobytes() for tree in trees_of(model)}) > 10


def test_probabilities_equal_a_product_of_separately_fitted_nodes():
    X, y = noisy(6, 400)
    learner = LogisticRegression(tol=1e-10)
    model = NestedDichotomyClassifier(learner, n_trees=3, random_state=0).fit(X, y)
    expected = np.ones((3, len(y), 6))
    for tree, products in zip(trees_of(model), expected, strict=True):
        for column in tree.T:
            side = column[y]
            node = learner.fit(X[side != 0], side[side != 0]).predict_proba(X)
            products[:, column == -1] *= node[:, :1]
            products[:, column == 1] *= node[:, 1:]
    assert model.predict_proba(X) == pytest.approx(expected.mean(axis=0), abs=1e-5)


def test_all_trees_share_one_prepared_fold(monkeypatch):
    prepared = []
    prepare = C45.prepare
    monkeypatch.setattr(C45, "prepare", lambda *given: prepared.append(1) or prepare(*given))
    classifier, _ = fit(recipe("c45.dichotomies.none"), dataset(*noisy(8, 400)), 0)
    assert len(classifier.parts()[0]) == 70
    assert prepared == [1]


def test_threads_change_nothing():
    X, y = noisy(8, 400)
    one, two = (NestedDichotomyClassifier(C45Classifier(), n_jobs=n).fit(X, y) for n in (1, 2))
    assert (one.predict_proba(X) == two.predict_proba(X)).all()
