import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import scale

from helpers import dataset, noisy, recipe
from rrlearn import RLSClassifier
from rrlearn.methods.fit import fit
from rrlearn.methods.learners.base import Problems, make_entries
from rrlearn.methods.learners.kernels import lazy_gram, ridge_systems, rlsc
from rrlearn.methods.learners.kernels.rlsc import RLSC

X, y = noisy(rows=700)
WEIGHTS = np.random.default_rng(0).uniform(5, 20, 700)
SMALL_MB = 3  # holds neither the Gram matrix of 700 rows nor that of 650


@pytest.fixture(autouse=True)
def iterate_on_few_rows(monkeypatch):
    monkeypatch.setattr(rlsc, "MIN_KRYLOV_FLOATS", 1)
    monkeypatch.setattr(ridge_systems, "MIN_KRYLOV_FLOPS", 0)
    monkeypatch.setattr(lazy_gram, "MIN_FLOAT32_ROWS", 1)


def assert_equals_kernel_ridge(trainer, features, ridges, tolerance=0.01):
    """Trained on 650 rows, and compared on all."""
    problem = Problems.single(make_entries(y, WEIGHTS)[:650], 0, 4)
    points, targets = scale(features), 2.0 * np.eye(4)[y] - 1
    for ridge, models in zip(ridges, trainer.fit_path(problem, ridges), strict=True):
        reference = KernelRidge(ridge, kernel="rbf", gamma=trainer.kernel.gamma)
        expected = reference.fit(points[:650], targets[:650], WEIGHTS[:650]).predict(points)
        assert models.score_all(trainer.view, np.arange(700))[0] == pytest.approx(
            expected, abs=tolerance
        )
        assert models.unconverged() == 0


@pytest.mark.parametrize(
    ("features", "gamma"),
    [(X, 0.1), (X, 1e-4), (X, 1e3), (X[:, :2].round(), 1), (X * 0, 1)],
    ids=["usual", "nearly constant", "identity", "few distinct rows", "one distinct row"],
)
def test_without_a_gram_matrix_it_equals_kernel_ridge(features, gamma):
    trainer = RLSC(gamma=gamma, gram_mb=SMALL_MB).prepare(dataset(features, y))
    assert_equals_kernel_ridge(trainer, features, [0.5, 2, 50])
    assert trainer.gram.matrix is None


def test_few_panels_and_outputs_at_a_time_give_the_same(monkeypatch):
    monkeypatch.setattr(ridge_systems, "BASIS_SHARE", 0.9)
    monkeypatch.setattr(ridge_systems, "MAX_KRYLOV_OUTPUTS", 3)
    assert_equals_kernel_ridge(RLSC(gram_mb=SMALL_MB).prepare(dataset(X, y)), X, [1])


def test_with_a_gram_matrix_only_the_hard_ridge_is_factorized(monkeypatch):
    factorized = []

    def cholesky(gram, ridge, row_weights, factorize=ridge_systems._cholesky):
        factorized.append(ridge)
        return factorize(gram, ridge, row_weights)

    monkeypatch.setattr(ridge_systems, "_cholesky", cholesky)
    trainer = RLSC(ridge=1e-5).prepare(dataset(X, y))
    assert trainer.gram.whole().dtype == np.float32
    assert_equals_kernel_ridge(trainer, X, [10, 1e-5, 100])
    assert factorized == [1e-5]


@pytest.mark.parametrize("binarization", ["dense_code", "round_robin"])
def test_tuning_needs_no_gram_matrix(binarization):
    search = {"relative_gamma": [0.01, 1], "ridge": [0.3, 1000]}
    whole, without = (
        fit(recipe(f"rlsc.{binarization}.none", params, search), dataset(X, y), 0)
        for params in ({}, {"gram_mb": 1})
    )
    assert without.searched.shared == whole.searched.shared
    table = dataset(X, y).table
    assert np.mean(without.classifier.label(table) == whole.classifier.label(table)) > 0.995


def test_a_ridge_that_it_cannot_solve_warns():
    with pytest.warns(ConvergenceWarning, match="gave up on 1 of"):
        RLSClassifier(ridge=1e-9, gram_mb=SMALL_MB).fit(X[:, :2], y)


def test_leaving_one_out_needs_the_gram_matrix():
    method = recipe("rlsc.one_vs_all.none", {"gram_mb": 1}, {"ridge": [1]}, folds="leave_one_out")
    with pytest.raises(ValueError, match="Leaving one out needs"):
        fit(method, dataset(X, y), 0)
