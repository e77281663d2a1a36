"""No threshold on rows, memory or width changes what a learner sees, or much of what it says."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from helpers import dataset, recipe
from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Encoding, Table
from rrlearn.methods.fit import differences, fit
from rrlearn.methods.learners.base import Problems, make_entries
from rrlearn.methods.learners.kernels import ridge_systems
from rrlearn.methods.learners.kernels.rlsc import RLSC
from rrlearn.methods.learners.libraries import linear_svm
from rrlearn.parts import LEARNERS

BELOW, ABOVE = 399, 401  # rows
LIMIT = 400
FLOAT32_MB = 4 * LIMIT**2 / 2**20
KERNELS = "rrlearn.methods.learners.kernels"

# The learner's parameters, and the constants, that put one of its thresholds at LIMIT rows.
THRESHOLDS = [
    *((learner, {}, {"rrlearn.data.table.MAX_EXACT_VALUES": LIMIT}) for learner in LEARNERS),
    *(
        (learner, {}, {"rrlearn.methods.learners.binning.GATHER_ROWS": 4 * LIMIT // 7})
        for learner in ("ripper", "slipper", "c45")
    ),
    ("knn", {}, {"rrlearn.methods.learners.knn.MAX_DISTANCES": LIMIT}),
    ("svm", {"gram_mb": FLOAT32_MB}, {}),
    ("svm", {"gram_mb": 2 * FLOAT32_MB}, {}),
    ("rlsc", {"gram_mb": 2 * FLOAT32_MB}, {f"{KERNELS}.rlsc.MIN_KRYLOV_FLOATS": 1}),
    ("rlsc", {}, {f"{KERNELS}.lazy_gram.MIN_FLOAT32_ROWS": LIMIT}),
    ("rlsc", {}, {f"{KERNELS}.ridge_systems.MIN_KRYLOV_FLOPS": 2 * LIMIT**3 / 3}),
]


def mixed_table(kind, seed, n_rows=ABOVE + 400):
    """Three clear classes. Only rare words or categories tell the last two apart."""
    rng = np.random.default_rng(seed)
    labels = np.arange(n_rows) % 7 % 3
    number = 6.0 * (labels > 0) + rng.normal(size=n_rows)
    if kind == "numbers":
        values = np.column_stack([number, 6.0 * (labels == 2) + rng.normal(size=n_rows)])
        return dataset(values, labels)
    codes = 3 * rng.integers(15, size=n_rows) + labels
    if kind == "categories":
        column = Column("c", tuple(map(str, range(300))))
    else:
        column = Column("t", tuple(f"the word{code}x" for code in range(45)), is_text=True)
    table = Table(np.column_stack([number, codes]), (Column("x"), column))
    return Dataset(table, labels, ("a", "b", "c"))


@pytest.mark.parametrize("kind", ["numbers", "categories", "text"])
@pytest.mark.parametrize(("learner", "params", "constants"), THRESHOLDS)
def test_a_learner_is_the_same_on_both_sides_of_a_threshold(
    learner, params, constants, kind, monkeypatch
):
    data = mixed_table(kind, seed=len(learner))
    new = data.table.take(np.arange(ABOVE, len(data.labels)))
    binarization = "round_robin" if "GATHER" in str(constants) else "one_vs_all"
    method = recipe(f"{learner}.{binarization}.none", params)
    unlimited = fit(recipe(f"{learner}.{binarization}.none"), data.take(np.arange(ABOVE)), 0)

    for name, value in constants.items():
        monkeypatch.setattr(name, value)
    monkeypatch.setattr("rrlearn.methods.encoding.MAX_DENSE", 100)
    whole = data.take(np.arange(ABOVE))
    whole = Dataset(whole.table.settled(), whole.labels, whole.classes)
    fold = whole.take(np.arange(BELOW))
    below, above = fit(method, fold, 0), fit(method, whole, 0)

    assert differences(above.setup(method, whole), [below.setup(method, fold)]) == []
    assert above.classifier.unconverged() == 0
    labels = above.classifier.label(new)
    assert np.mean(labels == below.classifier.label(new)) > 0.9
    if learner != "knn":  # whose dense matrix this test has narrowed
        assert np.mean(labels == unlimited.classifier.label(new)) > 0.98


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        (Column("x"), np.arange(4096), Encoding.EXACT),
        (Column("x"), np.append(np.arange(4096), [np.nan, 0]), Encoding.EXACT),
        (Column("x"), np.arange(4097), Encoding.QUANTILES),
        (Column("c", tuple(map(str, range(256)))), [0], Encoding.FEW_CATEGORIES),
        (Column("c", tuple(map(str, range(257)))), [0], Encoding.MANY_CATEGORIES),
        (Column("t", ("a", 199 * "b"), is_text=True), [0, 1], Encoding.SHORT_TEXT),
        (Column("t", ("a", 200 * "b"), is_text=True), [0, 1], Encoding.LONG_TEXT),
    ],
)
def test_any_part_of_a_settled_table_has_its_encoding(column, values, expected):
    table = Table(np.array(values, float)[:, None], (column,)).settled()
    assert table.take(np.array([0])).encoding_of(0) is expected
    assert table.take(np.array([-1])).encoding_of(0) is expected


@pytest.mark.parametrize("binarization", ["native", "one_vs_all", "round_robin"])
def test_an_svm_on_text_is_the_same_without_a_gram_matrix(binarization):
    data = mixed_table("text", seed=0, n_rows=200)
    held, computed = (
        fit(recipe(f"svm.{binarization}.none", {"gram_mb": size}), data, 0).classifier
        for size in (100, 0.01)
    )
    assert computed.scores(data.table) == pytest.approx(held.scores(data.table), abs=1e-12)


@pytest.mark.parametrize("gram_mb", [100, 1], ids=["with a Gram matrix", "without"])
@pytest.mark.parametrize("seed", range(12))
def test_rlsc_equals_kernel_ridge_on_few_distinct_rows(seed, gram_mb, monkeypatch):
    monkeypatch.setattr(f"{KERNELS}.rlsc.MIN_KRYLOV_FLOATS", 1)
    monkeypatch.setattr(ridge_systems, "MIN_KRYLOV_FLOPS", 0)
    rng = np.random.default_rng(seed)
    n_rows, n_classes = rng.integers(400, 700), rng.integers(3, 7)
    distinct = rng.integers(3, size=(rng.integers(2, 30), 4)).astype(float)
    kinds = rng.integers(len(distinct), size=n_rows)
    y = np.where(rng.random(n_rows) < 0.2, rng.integers(n_classes, size=n_rows), kinds % n_classes)
    weights = rng.uniform(0.5, 2, n_rows) if seed % 2 else np.ones(n_rows)
    ridges = [0.01, 0.1, 1, 10]

    trainer = RLSC(gram_mb=gram_mb).prepare(dataset(distinct[kinds], y))
    problem = Problems.single(make_entries(y, weights), 0, n_classes)
    points, targets = scale(distinct[kinds]), 2.0 * np.eye(n_classes)[y] - 1
    for ridge, models in zip(ridges, trainer.fit_path(problem, ridges), strict=True):
        reference = KernelRidge(ridge, kernel="rbf", gamma=trainer.kernel.gamma)
        expected = reference.fit(points, targets, weights).predict(points)
        assert models.score_all(None, np.arange(n_rows))[0] == pytest.approx(expected, abs=0.01)
        assert models.unconverged() == 0


def test_lanczos_does_not_take_its_recurrence_for_the_truth():
    """The recurrence holds only for a symmetric matrix, so here it reports a wrong solution."""
    skewed = np.eye(40) + 5 * np.eye(40, k=1)
    targets = np.random.default_rng(0).normal(size=(1, 40))
    solutions, converged = ridge_systems.solve_shifted(
        lambda rows: rows @ skewed, targets, [1.0], 40
    )
    assert np.linalg.norm(solutions[0] @ skewed + solutions[0] - targets) > 1
    assert not converged.any()


def test_a_linear_svm_has_converged_only_at_the_optimum():
    data = mixed_table("numbers", seed=0)
    signs = np.where(data.labels == 1, 1.0, -1.0)
    signed = signs[:, None] * np.column_stack([data.table.values, np.ones(len(signs))])
    reference = LinearSVC(tol=1e-10).fit(data.table.values, signs)
    optimum = np.append(reference.coef_, reference.intercept_)
    assert linear_svm._is_optimal(signed, np.ones(len(signs)), optimum)
    assert not linear_svm._is_optimal(signed, np.ones(len(signs)), 0.9 * optimum)
