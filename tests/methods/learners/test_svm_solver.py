"""The SVM's solver, against libsvm and against the conditions of optimality."""

from typing import NamedTuple

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from helpers import dataset, noisy
from rrlearn import SVMClassifier
from rrlearn.methods.learners.base import Problems, make_entries
from rrlearn.methods.learners.kernels.rbf_rows import to_kernel
from rrlearn.methods.learners.kernels.svm import SVM
from rrlearn.methods.learners.kernels.svm_solver import TOLERANCE

GAMMA = 0.2
TINY_CACHE = 0.05  # MB, which leaves room for only a few kernel rows
X, CLASSES = noisy(rows=600)
Y = CLASSES % 2
RANDOM = np.random.default_rng(0)


class Case(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None = None


CASES = {
    "plain": Case(X, Y),
    "weights": Case(X, Y, RANDOM.lognormal(size=len(Y))),
    "duplicates": Case(np.tile(X[:100], (3, 1)), np.tile(Y[:100], 3)),
    "duplicates that disagree": Case(np.tile(X[:100], (3, 1)), Y[:300]),
    "one row against many": Case(X, (np.arange(len(Y)) == 7).astype(int)),
    "two rows": Case(X[:2], np.array([0, 1])),
    "three rows": Case(X[:3], np.array([0, 1, 1])),
}


def fit(case, path, gram_mb=3000):
    trainer = SVM(gamma=GAMMA, gram_mb=gram_mb).prepare(dataset(case.X, case.y))
    return trainer.fit_path(Problems.single(make_entries(case.y, case.weights), 0), path)


def dual_objective(weights, gram):
    return abs(weights).sum() - weights @ gram @ weights / 2


def assert_optimal(models, case, C):
    """By the Karush–Kuhn–Tucker conditions, with a kernel in float64."""
    (weights,) = models.weights.toarray()
    signs = 2 * case.y - 1
    alphas = signs * weights
    bounds = C * (np.ones(len(signs)) if case.weights is None else case.weights)
    assert ((alphas >= 0) & (alphas <= bounds)).all()
    assert weights.sum() == pytest.approx(0, abs=1e-9 * bounds.sum())
    margins = signs * (rbf_kernel(scale(case.X), gamma=GAMMA) @ weights + models.bias[0, 0])
    # The kernel's rounding to float32, which libsvm's cache has too, grows with the weights.
    slack = TOLERANCE + 4 * np.finfo(np.float32).eps * np.linalg.norm(weights)
    assert (margins[alphas < bounds] >= 1 - slack).all()
    assert (margins[alphas > 0] <= 1 + slack).all()


@pytest.mark.parametrize("gram_mb", [3000, TINY_CACHE])
@pytest.mark.parametrize("C", [1e-6, 0.1, 10, 1e5])
@pytest.mark.parametrize("name", CASES)
def test_the_solution_is_optimal_and_as_good_as_libsvms(name, C, gram_mb):
    case = CASES[name]
    (models,) = fit(case, [C], gram_mb)
    assert_optimal(models, case, C)

    reference = SVC(C=C, gamma=GAMMA, tol=1e-5).fit(scale(case.X), case.y, case.weights)
    theirs = np.zeros(len(case.y))
    theirs[reference.support_] = reference.dual_coef_[0]
    gram = rbf_kernel(scale(case.X), gamma=GAMMA)
    (ours,) = models.weights.toarray()
    assert dual_objective(ours, gram) == pytest.approx(dual_objective(theirs, gram), rel=1e-3)


@pytest.mark.parametrize("C", [0.1, 10, 1e5])
@pytest.mark.parametrize("name", ["plain", "weights", "duplicates", "two rows"])
def test_the_margins_are_libsvms(name, C):
    case = CASES[name]
    (models,) = fit(case, [C])
    reference = SVC(C=C, gamma=GAMMA, tol=1e-5).fit(scale(case.X), case.y, case.weights)
    margins = models.score_all(None, np.arange(len(case.y)))[0, :, 0]
    assert margins == pytest.approx(reference.decision_function(scale(case.X)), abs=5e-3)


@pytest.mark.parametrize("name", CASES)
def test_each_step_of_a_path_is_optimal(name):
    path = [4, 0.01, 1000, 0.25, 4, 64]
    for C, models in zip(path, fit(CASES[name], path), strict=True):
        assert_optimal(models, CASES[name], C)


def test_a_gram_matrix_changes_no_bit_of_the_solution():
    trainer = SVM(gamma=GAMMA).prepare(dataset(X, Y))
    problem = Problems.single(make_entries(Y)[::2], 0)
    on_demand = trainer.fit(problem)
    assert trainer.view == pytest.approx(rbf_kernel(scale(X), gamma=GAMMA), abs=1e-6)
    assert (trainer.fit(problem).weights != on_demand.weights).nnz == 0


def test_the_kernel_is_exact_to_float32():
    distances = np.linspace(0, 100, 10_001, dtype=np.float32)
    kernel = distances.copy()
    to_kernel(kernel, 1.0)
    assert kernel == pytest.approx(np.exp(-distances.astype(float)), rel=1e-7, abs=1e-9)


def test_more_free_rows_than_a_working_set_holds():
    case = Case(RANDOM.normal(size=(2600, 20)), np.arange(2600) % 2)
    (models,) = fit(case, [100])
    assert models.weights.nnz > 2048
    assert_optimal(models, case, 100)


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_gives_a_constant_model(label):
    trainer = SVM().prepare(dataset(X, Y))
    models = trainer.fit(Problems.single(make_entries(Y)[label == Y], 0))
    assert (models.score_all(trainer.view, np.arange(9)) == 2 * label - 1).all()


@pytest.mark.parametrize("gram_mb", [3000, TINY_CACHE])
def test_the_classifier_predicts_as_libsvm_where_its_vote_is_clear(gram_mb):
    reference = SVC(C=3, gamma="auto", decision_function_shape="ovo").fit(scale(X), CLASSES)
    model = SVMClassifier(C=3, gram_mb=gram_mb).fit(X, CLASSES)
    wins_all = model.predict_proba(X).max(axis=1) >= 3 / 6
    is_clear = wins_all & (abs(reference.decision_function(scale(X))).min(axis=1) > 5e-3)
    assert is_clear.mean() > 0.9
    assert (model.predict(X) == reference.predict(scale(X)))[is_clear].all()
