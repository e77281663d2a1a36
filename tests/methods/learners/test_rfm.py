import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

from helpers import dataset, noisy, recipe
from rrlearn import OneVsAllClassifier, RFMClassifier, RLSClassifier
from rrlearn.automl.model.checks import check_model
from rrlearn.methods.fit import fit
from rrlearn.methods.learners.rfm import learner, metric
from rrlearn.methods.learners.rfm.laplace import Laplace
from rrlearn.methods.learners.rfm.leaves import OVERLAP, Leaf, Tree, partition
from rrlearn.methods.learners.rfm.metric import RIDGES, Examples
from rrlearn.methods.multiclass.base import Task
from rrlearn.methods.multiclass.code import Code
from rrlearn.methods.multiclass.coded import batches, fit_code
from rrlearn.support.errors import InputError

DISTANCES = {False: "euclidean", True: "cityblock"}


def random_examples(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(rows, columns)).astype(np.float32)
    return Examples(np.arange(rows), points, rng.integers(3, size=rows), rng.uniform(1, 3, rows))


def exact_kernel(kernel, rows, points):
    return np.exp(-cdist(rows, points, DISTANCES[kernel.is_manhattan]) / kernel.bandwidth)


def planted(rows, columns, seed=0):
    """Four classes, by the signs of the first two columns."""
    X = np.random.default_rng(seed).normal(size=(rows, columns))
    return X, 2 * (X[:, 0] > 0) + (X[:, 1] > 0)


@pytest.mark.parametrize("is_manhattan", DISTANCES)
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (3, 4), (255, 5), (256, 8), (517, 31)])
def test_the_kernel_equals_scipys_on_both_sides_of_a_panel(rows, columns, is_manhattan):
    points = random_examples(rows, columns).points
    kernel = Laplace.fit(points, is_manhattan)
    expected = exact_kernel(kernel, points, points)
    assert kernel.between(points[:7], points) == pytest.approx(expected[:7], abs=1e-6)
    assert np.triu(kernel.upper_triangle(points)) == pytest.approx(np.triu(expected), abs=1e-6)


@pytest.mark.parametrize("is_manhattan", DISTANCES)
def test_a_leaf_equals_weighted_kernel_ridge(is_manhattan):
    examples = random_examples(200, 6)
    leaf = Leaf.fit(examples, is_manhattan, ridge=0.1)
    gram = exact_kernel(leaf.kernel, examples.points, examples.points)
    indicators = np.eye(3)[examples.labels]
    shares = np.average(indicators, axis=0, weights=examples.weights)
    expected = KernelRidge(0.1, kernel="precomputed")
    expected.fit(gram, indicators - shares, examples.weights)
    assert pytest.approx(expected.dual_coef_, abs=1e-3) == leaf.weights.T
    assert leaf.shares == pytest.approx(shares)


def test_the_ridges_losses_equal_those_of_leaving_each_row_out():
    examples = random_examples(40, 3)
    gram = exact_kernel(Laplace.fit(examples.points, False), examples.points, examples.points)
    targets = examples.targets()[2].T
    expected = np.zeros(len(RIDGES))
    for place, ridge in enumerate(RIDGES):
        for row, others in enumerate(~np.eye(40, dtype=bool)):
            model = KernelRidge(ridge, kernel="precomputed")
            model.fit(gram[others][:, others], targets[others], examples.weights[others])
            residual = model.predict(gram[[row]][:, others]) - targets[row]
            expected[place] += examples.weights[row] * (residual**2).sum()
    assert metric._leave_one_out_losses(examples) == pytest.approx(expected, rel=1e-3)


def test_the_gradients_equal_central_differences():
    examples = random_examples(30, 4)
    points, targets = examples.points, examples.targets()[2]
    kernel = Laplace.fit(points, is_manhattan=False)
    weights = kernel.solve(points, np.full(30, 0.1), targets)

    def outputs(step):
        return (weights @ exact_kernel(kernel, points, points + step)).ravel()

    expected = np.column_stack([outputs(step) - outputs(-step) for step in 1e-5 * np.eye(4)])
    gradients = metric._gradients(points, np.full(30, 0.1), targets)
    assert gradients / abs(gradients).max() == pytest.approx(
        expected / abs(expected).max(), abs=1e-3
    )


@pytest.mark.parametrize("rows", [100, 101, 173, 174, 5000])
def test_leaves_are_small_and_overlap_by_a_fixed_share(rows):
    points = random_examples(rows, 3).points
    splits, leaves = partition(points, leaf_rows=100)
    assert (len(leaves) == 1) == (rows <= 100)
    assert max(map(len, leaves)) <= 100
    assert sum(map(len, leaves)) <= (1 + OVERLAP) * rows + len(leaves)
    reached = Tree(np.ones(3), splits, leaves)._leaf_numbers(points)
    assert all(row in leaves[leaf] for row, leaf in enumerate(reached))


def test_leaves_cost_little_accuracy_and_threads_change_nothing():
    X, y = noisy(5, 3000)
    whole, one, two = (
        RFMClassifier(leaf_rows=size, n_jobs=jobs).fit(X[:2000], y[:2000])
        for size, jobs in [(2000, 1), (300, 1), (300, 2)]
    )
    assert one.score(X[2000:], y[2000:]) > whole.score(X[2000:], y[2000:]) - 0.03
    together = one.predict_proba(X[2000:])
    assert (together == two.predict_proba(X[2000:])).all()
    alone = np.vstack([one.predict_proba(X[[row]]) for row in range(2000, 2020)])
    assert alone == pytest.approx(together[:20], abs=1e-9)


def test_a_row_touches_one_leaf_of_each_kernel(monkeypatch):
    X, y = noisy(5, 1000)
    model = RFMClassifier(leaf_rows=100).fit(X, y)
    touched = []
    between = Laplace.between
    monkeypatch.setattr(Laplace, "between", lambda *given: touched.append(given) or between(*given))
    model.predict(X[:1])
    assert sorted(kernel.is_manhattan for kernel, _, _ in touched) == [False, True]
    assert all(len(points) <= 100 for _, _, points in touched)


def test_a_leaf_holds_weights_only_for_its_classes():
    y = np.arange(3000) // 3
    X = np.column_stack([y, np.arange(3000) % 3 / 100])
    model = RFMClassifier(leaf_rows=200).fit(X, y)
    leaves = model.classifier_.parts()[0].machines[0].manhattan.leaves
    assert max(len(leaf.classes) for leaf in leaves) < 200


@pytest.mark.parametrize("columns", [learner.FULL_METRIC_COLUMNS + more for more in (-270, 0, 1)])
def test_it_finds_the_columns_that_matter(columns):
    X, y = planted(1600, columns)
    model = RFMClassifier().fit(X[:1200], y[:1200])
    plain = RLSClassifier().fit(X[:1200], y[:1200])
    assert set(model.feature_importances_.argsort()[-2:]) == {0, 1}
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert model.score(X[1200:], y[1200:]) > plain.score(X[1200:], y[1200:]) + 0.05


def test_a_column_of_categories_has_one_importance():
    X, y = planted(300, 3)
    frame = pd.DataFrame({"noise": X[:, 2], "kind": np.array(list("abcd"))[y], "empty": np.nan})
    importances = RFMClassifier().fit(frame, y).feature_importances_
    assert importances[1] > 0.8 and importances[2] == 0


def test_one_against_all_is_one_machine_however_it_is_posed():
    X, y = noisy(5, 300)
    native = RFMClassifier().fit(X, y)
    wrapped = OneVsAllClassifier(RFMClassifier()).fit(X, y)
    assert len(wrapped.classifier_.parts()[0].machines) == 1
    assert (wrapped.predict(X[:, ::-1]) == native.predict(X[:, ::-1])).all()

    data = dataset(X, y)
    task = Task.of(learner.RFM().prepare(data), data, seed=0)
    code = Code.from_matrix(2 * np.eye(5) - 1, 5)
    (batch,) = batches(task, code, [False, True])
    listed, shortcut = task.trainer.fit(batch()), fit_code(task, code, [False, True])
    assert len(listed.machines) == 1
    margins = [models.score_all(task.trainer.view, np.arange(300)) for models in (listed, shortcut)]
    assert margins[0] == pytest.approx(margins[1], abs=0.1)
    assert margins[0][:5] == pytest.approx(-margins[0][5:], abs=1e-3)


def test_the_metric_sees_no_row_outside_its_problem():
    X, y = planted(300, 5)
    scores = []
    for labels in (y, np.append(y[:200], 3 - y[200:])):
        data = dataset(X, labels)
        task = Task.of(learner.RFM().prepare(data), data, seed=0)
        models = fit_code(task._replace(entries=task.entries[:200]), Code.all_pairs(4))
        scores.append(models.score_all(task.trainer.view, np.arange(300)))
    assert (scores[0] == scores[1]).all()


@pytest.mark.parametrize("leaf_rows", [10, 4000])
def test_equal_rows_get_their_classes_weighted_shares(leaf_rows):
    y = np.arange(60) % 3
    model = RFMClassifier(leaf_rows=leaf_rows).fit(np.ones((60, 2)), y, sample_weight=y + 1)
    shares = np.tile([1, 2, 3], (2, 1)) / 6
    assert model.predict_proba([[1, 1], [5, 0]]) == pytest.approx(shares, abs=1e-4)
    assert not model.feature_importances_.any()


def test_a_vanishing_ridge_and_a_huge_value_do_no_harm():
    X, y = planted(400, 2)
    X[200:] = X[:200] + 1e-6
    model = RFMClassifier(ridge=1e-12).fit(X, np.tile(y[:200], 2))
    assert model.score(X[:200], y[:200]) > 0.95
    assert model.predict([[1e300, -1e300]]) == [2]


@pytest.mark.parametrize("params", [{"ridge": 0}, {"leaf_rows": 9}, {"leaf_rows": 10.5}])
def test_bad_parameters_are_named(params):
    with pytest.raises(InputError, match=next(iter(params))):
        RFMClassifier(**params).fit(*noisy())


def test_a_stored_leaf_with_a_wrong_row_is_refused():
    classifier, _ = fit(recipe("rfm.native.none"), dataset(*noisy()), 0)
    check_model(classifier, 8, 4)
    classifier.parts()[0].machines[0].euclidean.leaves[0].rows[0] = 240
    with pytest.raises(ValueError, match="out of range"):
        check_model(classifier, 8, 4)
