import numpy as np
import pytest
from sklearn.svm import LinearSVC

from helpers import dataset, noisy
from rrlearn.methods.learners.base import Problems, make_entries
from rrlearn.methods.learners.libraries.linear_svm import LinearSVM

X, y = noisy()
WIDE = np.random.default_rng(0).normal(size=(30, 80))
TABLES = {
    "tall": (X, y % 2),
    "wide": (WIDE, np.arange(30) % 2),
    "repeated rows": (np.vstack([X[:20], X[:20]]), np.arange(40) % 3 % 2),
    "two rows": (X[:2], np.array([0, 1])),
}


def fitted(features, labels, weights=None, **params):
    trainer = LinearSVM(**params).prepare(dataset(features, labels))
    return trainer, trainer.fit(Problems.single(make_entries(labels, weights), 0))


def margins(trainer, models):
    return models.score_all(trainer.view, np.arange(len(trainer.view)))[0, :, 0]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("cost", [1e-4, 1, 100])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_it_equals_a_converged_liblinear(table, cost, is_weighted):
    features, labels = TABLES[table]
    weights = 0.5 + np.arange(len(labels)) % 3 if is_weighted else None
    trainer, models = fitted(features, labels, weights, C=cost)
    reference = LinearSVC(C=cost, dual=False, tol=1e-12, max_iter=10**5)
    expected = reference.fit(trainer.view, labels, weights).decision_function(trainer.view)
    assert margins(trainer, models) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("table", TABLES)
def test_the_gradient_vanishes_at_an_extreme_cost(table):
    features, labels = TABLES[table]
    trainer, models = fitted(features, labels, C=1e5)
    signs = 2.0 * labels - 1
    slack = (1 - signs * margins(trainer, models)).clip(0)
    assert models.coefficients[0] == pytest.approx(2e5 * (signs * slack) @ trainer.view, abs=1e-4)


@pytest.mark.parametrize("params", [{}, {"fit_intercept": False}])
def test_a_path_equals_a_fit_for_each_cost(params):
    costs = [4, 0.01, 100]
    trainer, _ = fitted(X, y % 2, **params)
    path = trainer.fit_path(Problems.single(make_entries(y % 2), 0), costs)
    for cost, models in zip(costs, path, strict=True):
        alone = margins(*fitted(X, y % 2, C=cost, **params))
        assert margins(trainer, models) == pytest.approx(alone)
        queries = np.zeros(len(y), int), np.arange(len(y))
        assert models.score(trainer.view, *queries)[:, 0] == pytest.approx(alone)


def test_other_parameters_reach_the_library():
    trainer, models = fitted(X, y % 2, fit_intercept=False)
    expected = LinearSVC(fit_intercept=False).fit(trainer.view, y % 2)
    assert margins(trainer, models) == pytest.approx(expected.decision_function(trainer.view))


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_gives_a_constant_margin(label):
    trainer, _ = fitted(X, y % 2)
    models = trainer.fit(Problems.single(make_entries(np.full(len(y), label)), 0))
    assert (margins(trainer, models) == 2 * label - 1).all()
