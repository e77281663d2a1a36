import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC, LinearSVC

from helpers import dataset, noisy, recipe
from rrlearn import RLSClassifier
from rrlearn.experiment.fit import fit
from rrlearn.learners.base import Problems, make_entries
from rrlearn.learners.kernels.crammer_singer import crammer_singer
from rrlearn.learners.kernels.rlsc import RLSC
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


def test_all_pairs_in_one_call_equal_one_call_each():
    trainer, entries = SVM(C=3).prepare(DATA), make_entries(y)[::2]
    together = trainer.fit_all_pairs(entries, 4)
    apart = fit_code(Task(trainer, DATA, entries, 4, 0), Code.all_pairs(4))
    rows = np.arange(len(y))
    expected = apart.score_all(trainer.view, rows)
    assert together.score_all(trainer.view, rows) == pytest.approx(expected, abs=5e-3)
    assert apart.score(trainer.view, rows % 6, rows) == pytest.approx(expected[rows % 6, rows])


def test_rlsc_equals_kernel_ridge():
    targets = 2.0 * np.eye(4)[y] - 1
    expected = KernelRidge(0.3, kernel="rbf", gamma=0.2).fit(scale(X), targets).predict(scale(X))
    assert margins("rlsc.one_vs_all.none", ridge=0.3, gamma=0.2) == pytest.approx(expected)
    assert (RLSClassifier(0.3, 0.2).fit(X, y).predict(X) == expected.argmax(axis=1)).all()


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
    return crammer_singer(gram, labels, np.ones(len(labels)), n_classes, np.ones(1, np.uint64))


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
    Z = scale(X) / 4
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
