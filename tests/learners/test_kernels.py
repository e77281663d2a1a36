import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize, scale
from sklearn.svm import SVC, LinearSVC

from helpers import dataset, noisy, recipe
from rrlearn import RLSClassifier
from rrlearn.evaluation.fit import fit
from rrlearn.learners.base import Problems, make_entries, offsets
from rrlearn.learners.kernels.crammer_singer import crammer_singer
from rrlearn.learners.kernels.rlsc import RLSC
from rrlearn.learners.kernels.row_cache import KernelSource, open_cache
from rrlearn.learners.kernels.svm import SVM
from rrlearn.multiclass.base import Task
from rrlearn.multiclass.code import Code
from rrlearn.multiclass.coded import fit_code

X, y = noisy()
DATA = dataset(X, y)


def margins(name, **params):
    classifier, _ = fit(recipe(name, params), DATA, 0)
    (models,) = classifier.parts()
    scores = models.score_all(models.view(DATA.table), np.arange(len(y)))[:, :, 0].T
    return scores[:, np.argsort(classifier.classes)]


def test_one_vs_all_svm_equals_scikit_learns():
    reference = OneVsRestClassifier(SVC(C=3, gamma=0.2)).fit(scale(X), y)
    expected = reference.decision_function(scale(X))
    assert margins("svm.one_vs_all.none", C=3, gamma=0.2) == pytest.approx(expected, abs=5e-3)


def test_single_queries_score_as_all_do():
    trainer = SVM(C=3).prepare(DATA)
    models = fit_code(Task(trainer, DATA, make_entries(y)[::2], 4, 0), Code.all_pairs(4))
    rows = np.arange(len(y))
    expected = models.weights @ trainer.view + models.bias
    assert models.score_all(trainer.view, rows)[:, :, 0] == pytest.approx(expected)
    assert models.score(trainer.view, rows % 6, rows)[:, 0] == pytest.approx(
        expected[rows % 6, rows]
    )


@pytest.mark.parametrize("learner", [SVM, RLSC])
def test_gamma_can_be_relative_to_the_columns(learner):
    assert learner(relative_gamma=2).prepare(DATA).kernel.gamma == 2 / 8
    with pytest.raises(ValueError, match="not both"):
        learner(gamma=1, relative_gamma=2)


@pytest.mark.parametrize("ridges", [[1e-7, 0.01, 1], np.logspace(-3, 1, 9)])
@pytest.mark.parametrize("leaves_one_out", [False, True])
def test_a_path_of_ridges_equals_a_fit_for_each(ridges, leaves_one_out):
    def trainer(ridge):
        learner = RLSC(ridge=ridge)
        prepared = learner.prepare(DATA)
        return learner.leaving_one_out(prepared) if leaves_one_out else prepared

    problem = Problems.single(make_entries(y % 2, 1.0 + y)[:150], 0)
    query = (trainer(1).view, np.arange(len(y)))
    for ridge, on_path in zip(ridges, trainer(1).fit_path(problem, ridges), strict=True):
        alone = trainer(ridge).fit(problem)
        assert on_path.score_all(*query) == pytest.approx(alone.score_all(*query), abs=1e-3)


def test_rlsc_equals_kernel_ridge():
    targets = 2.0 * np.eye(4)[y] - 1
    expected = KernelRidge(0.3, kernel="rbf", gamma=0.2).fit(scale(X), targets).predict(scale(X))
    assert margins("rlsc.one_vs_all.none", ridge=0.3, gamma=0.2) == pytest.approx(expected)
    assert (RLSClassifier(0.3, 0.2).fit(X, y).predict(X) == expected.argmax(axis=1)).all()


@pytest.mark.parametrize(("ridges", "tolerance"), [([0.01], 1e-8), ([1e-6, 0.01, 1], 2e-3)])
@pytest.mark.parametrize("holds_gram", [False, True])
def test_systems_that_share_a_large_class_equal_kernel_ridge(ridges, tolerance, holds_gram):
    rng = np.random.default_rng(0)
    labels = rng.choice(4, 400, p=[0.7, 0.1, 0.1, 0.1])
    features = rng.normal(size=(400, 5)) + labels[:, None]
    weights = rng.uniform(0.5, 2, 400)
    # The second and third share all their rows, and the last lacks the large class.
    columns = np.array([[1, -1, 0, 0], [1, 0, -1, 1], [-1, 0, -1, 1], [1, 0, 0, 0], [0, 1, -1, 0]])
    sides = columns[:, labels]
    each = [make_entries(side > 0, weights * abs(side)) for side in sides]
    start = offsets([len(entries) for entries in each])
    problems = Problems(np.concatenate(each), start, np.zeros(5, np.uint64))
    trainer = RLSC(gamma=0.5).prepare(dataset(features, labels))
    if holds_gram:
        trainer.gram.whole()
    points = scale(features)
    for ridge, models in zip(ridges, trainer.fit_path(problems, ridges), strict=True):
        for side, scores in zip(sides, models.score_all(trainer.view, np.arange(400)), strict=True):
            reference = KernelRidge(ridge, kernel="rbf", gamma=0.5)
            reference.fit(points[side != 0], side[side != 0], weights[side != 0])
            assert scores[:, 0] == pytest.approx(reference.predict(points), abs=tolerance, rel=1e-4)


def test_rlsc_predicts_alike_with_the_complete_code():
    one, complete = (
        fit(recipe(f"rlsc.{b}.none"), DATA, 0)[0] for b in ("one_vs_all", "complete_code")
    )
    assert (one.predict(DATA.table).labels == complete.predict(DATA.table).labels).all()


def test_the_leave_one_out_formula_equals_refitting():
    learner = RLSC(ridge=0.3)
    trainer = learner.prepare(DATA)
    entries = make_entries(y % 2, 1.0 + y)[:40]
    by_formula = learner.leaving_one_out(trainer).fit(Problems.single(entries, 0))
    for row in (0, 7, 39, 100):
        refitted = trainer.fit(Problems.single(entries[entries["row"] != row], 0))
        query = (trainer.view, np.array([0]), np.array([row]))
        assert by_formula.score(*query) == pytest.approx(refitted.score(*query))


def solve(gram, labels, n_classes):
    buffer = np.empty(len(gram), np.float32)
    source = KernelSource(gram.astype(np.float32), np.empty((0, 0)), 1.0, buffer)
    cache = open_cache(source, np.arange(len(gram), dtype=np.uint32))
    return crammer_singer(cache, labels, np.ones(len(labels)), n_classes, np.ones(1, np.uint64))


def test_crammer_singer_reaches_a_general_solvers_optimum():
    labels, gram = y[:16], rbf_kernel(scale(X[:16]), gamma=0.2)
    own = np.eye(4)[labels].T

    def negated_dual(flat):
        weights = flat.reshape(4, 16)
        return (weights * (1 - own)).sum() + (weights * (weights @ (gram + 1))).sum() / 2

    reference = minimize(
        negated_dual,
        np.zeros(64),
        bounds=[(None, bound) for bound in own.ravel()],
        constraints={"type": "eq", "fun": lambda flat: flat.reshape(4, 16).sum(axis=0)},
        tol=1e-10,
    )
    assert negated_dual(solve(gram, labels, 4)) == pytest.approx(reference.fun, rel=1e-3)


def test_crammer_singer_with_a_linear_kernel_equals_liblinears():
    Z = normalize(scale(X))  # so that the kernel's diagonal is 1, as the solver assumes
    reference = LinearSVC(multi_class="crammer_singer", tol=1e-8, max_iter=10**6).fit(Z, y)
    extended = np.column_stack([Z, np.ones(len(Z))])

    def primal(weights):
        outputs = extended @ weights.T
        worst = (outputs + 1 - np.eye(4)[y]).max(axis=1) - outputs[np.arange(len(y)), y]
        return (weights**2).sum() / 2 + worst.sum()

    optimum = primal(np.column_stack([reference.coef_, reference.intercept_]))
    # The solver stops at a duality gap of a thousandth.
    assert primal(solve(Z @ Z.T, y, 4) @ extended) == pytest.approx(optimum, rel=1e-3)


def test_a_gram_matrix_that_would_not_fit_is_refused():
    with pytest.raises(ValueError, match="Up to 114 rows would fit"):
        RLSClassifier(gram_mb=0.1).fit(X, y)
