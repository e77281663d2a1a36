import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC, LinearSVC

from helpers import dataset, noisy, recipe
from rrlearn import RLSClassifier, SVMClassifier
from rrlearn.methods.fit import fit
from rrlearn.methods.learners.base import Problems, make_entries, offsets
from rrlearn.methods.learners.kernels import crammer_singer
from rrlearn.methods.learners.kernels.rlsc import RLSC
from rrlearn.methods.learners.kernels.svm import SVM
from rrlearn.methods.multiclass.base import Task
from rrlearn.methods.multiclass.code import Code
from rrlearn.methods.multiclass.coded import fit_code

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


@pytest.mark.parametrize(("learner", "flips"), [(SVM(C=3), [False]), (RLSC(), [False, True])])
def test_single_queries_score_as_all_do(learner, flips):
    trainer = learner.prepare(DATA)
    models = fit_code(Task(trainer, DATA, make_entries(y)[::2], 4, 0), Code.all_pairs(4), flips)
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


def crammer_singer_objectives(models, points, labels, costs, gamma):
    """The primal and the dual one, with a kernel in float64. Their gap bounds both errors."""
    weights = models.weights.toarray()
    own = np.eye(len(weights))[labels].T
    assert (weights <= costs * own).all()
    assert weights.sum(axis=0) == pytest.approx(0, abs=1e-9 * np.max(costs))
    outputs = weights @ (rbf_kernel(points, gamma=gamma) + 1)
    half_norm = (weights * outputs).sum() / 2
    hinges = (outputs + 1 - own).max(axis=0) - (outputs * own).sum(axis=0)
    return half_norm + (costs * hinges).sum(), (weights * own).sum() - half_norm


@pytest.mark.parametrize("C", [1, 1000])
def test_crammer_singer_reaches_a_general_solvers_optimum(C):
    labels, points = y[:16], scale(X[:16])
    gram, own = rbf_kernel(points, gamma=0.01) + 1, np.eye(4)[labels].T

    def negated_dual(flat):
        """Of the weights over C, and itself over C."""
        outputs = C * (flat.reshape(4, 16) @ gram).ravel()
        return flat @ (outputs / 2 - own.ravel()), outputs - own.ravel()

    reference = minimize(
        negated_dual,
        np.zeros(64),
        jac=True,
        bounds=[(None, bound) for bound in own.ravel()],
        constraints=LinearConstraint(np.tile(np.eye(16), 4), 0, 0),
        tol=1e-10,
        options={"maxiter": 1000},
    )
    trainer = SVM(C=C, gamma=0.01).prepare(dataset(X[:16], labels))
    models = trainer.fit(Problems.single(make_entries(labels), 0, 4))
    objectives = crammer_singer_objectives(models, points, labels, C, 0.01)
    assert objectives == pytest.approx([-C * reference.fun] * 2, rel=1e-3)


def test_crammer_singer_equals_liblinears_on_the_kernels_features():
    eigenvalues, vectors = np.linalg.eigh(rbf_kernel(scale(X), gamma=0.05))
    features = vectors * np.sqrt(eigenvalues.clip(0))
    reference = LinearSVC(C=30, multi_class="crammer_singer", max_iter=10**5, random_state=0)
    expected = reference.fit(features, y).decision_function(features)
    trainer = SVM(C=30, gamma=0.05).prepare(DATA)
    models = trainer.fit(Problems.single(make_entries(y), 0, 4))
    assert models.score_all(trainer.view, np.arange(len(y)))[0] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("gram_mb", [3000, 0.1])
def test_crammer_singer_closes_its_gap_at_high_costs_on_overlapping_classes(gram_mb):
    features = X[:, :2].round(1)  # so that some rows are equal
    weights, costs = 1.0 + y % 2, [4096, 0.01, 64]
    trainer = SVM(gamma=0.5, gram_mb=gram_mb).prepare(dataset(features, y))
    path = trainer.fit_path(Problems.single(make_entries(y, weights), 0, 4), costs)
    for C, models in zip(costs, path, strict=True):
        primal, dual = crammer_singer_objectives(models, scale(features), y, C * weights, 0.5)
        assert primal - dual < 2e-3 * primal  # the solver's kernel is in float32
        assert models.unconverged() == 0


@pytest.mark.parametrize(
    ("name", "search", "n_models"),
    [
        ("svm.native.none", None, 1),
        ("svm.native.bagging", None, 10),
        ("svm.native.none", {"gamma": [0.1, 0.2]}, 1),
    ],
)
def test_a_solver_that_gives_up_says_so(name, search, n_models, monkeypatch):
    monkeypatch.setattr(crammer_singer, "MAX_SWEEPS", 1)
    classifier, _ = fit(recipe(name, search=search, scope="each"), DATA, 0)
    assert sum(models.unconverged() for models in classifier.parts()) == n_models


def test_boosting_counts_the_rounds_that_gave_up(monkeypatch):
    monkeypatch.setattr(crammer_singer, "MAX_SWEEPS", 1)
    (boosted,) = fit(recipe("svm.native.boosting"), DATA, 0).classifier.parts()
    assert boosted.unconverged() == len(boosted.models) > 1


def test_an_svm_that_gives_up_warns():
    with pytest.warns(ConvergenceWarning, match="gave up on 1 of"):
        SVMClassifier(C=1e12, gamma=1).fit(X[:30, :1], np.arange(30) % 2)


def test_a_gram_mb_that_holds_no_krylov_space_is_refused():
    RLSC().check(250_000)
    with pytest.raises(ValueError, match="need a gram_mb of 1,"):
        RLSClassifier(gram_mb=0.1).fit(X, y)
