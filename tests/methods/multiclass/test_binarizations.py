import itertools

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import rrlearn
from helpers import blobs, dataset, noisy, recipe
from rrlearn import (
    OneVsAllClassifier,
    OrderedClassifier,
    OutputCodeClassifier,
    RoundRobinClassifier,
)
from rrlearn.methods.fit import fit
from rrlearn.methods.multiclass.decoders.distance import LOSS
from rrlearn.methods.multiclass.output_codes import COMPLETE_CODE, RandomCode
from rrlearn.parts import BINARIZATIONS, ENSEMBLES


class Scripted(ClassifierMixin, BaseEstimator):
    """Column 0 gives away each row's class. `says(positives, negatives)` is the answer."""

    def __init__(self, says):
        self.says = says

    def fit(self, X, y):
        self.classes_ = np.arange(2)
        self.yes_ = self.says(set(X[y == 1, 0]), set(X[y == 0, 0]))
        return self

    def predict_proba(self, X):
        return np.tile([1.0 - self.yes_, self.yes_], (len(X), 1))


KINDS = np.repeat([0, 1, 2], [2, 5, 3])


@pytest.mark.parametrize("names", list(itertools.permutations("abc")))
@pytest.mark.parametrize("double", [False, True])
def test_tied_votes_go_to_the_largest_class(names, double):
    cycle = Scripted(lambda positives, negatives: (min(negatives) - min(positives)) % 3 == 1)
    model = RoundRobinClassifier(cycle, double).fit(KINDS[:, None], np.array(names)[KINDS])
    probabilities = model.predict_proba([[0]])[0]
    assert probabilities == pytest.approx(1 / 3, abs=1e-5)
    assert model.predict([[0]])[0] == model.classes_[probabilities.argmax()] == names[1]


def test_a_tie_between_equal_classes_goes_to_a_seeded_coin():
    def winner(seed):
        never = Scripted(lambda *_: 0)
        return OneVsAllClassifier(never, random_state=seed).fit(*blobs(4, 4, 4)).predict([[0]])[0]

    assert {winner(seed) for seed in range(20)} == {0, 1, 2}
    assert len({winner(3) for _ in range(5)}) == 1


def test_when_every_model_says_no_the_class_shares_decide():
    model = OneVsAllClassifier(Scripted(lambda *_: 0)).fit(KINDS[:, None], KINDS)
    assert model.predict([[0]]) == 1
    assert model.predict_proba([[0]])[0] == pytest.approx([0.2, 0.5, 0.3])


@pytest.mark.parametrize(
    ("wrapper", "expected"),
    [
        (RoundRobinClassifier, [({2}, {1}), ({0}, {1}), ({0}, {2})]),
        (OneVsAllClassifier, [({1}, {0, 2}), ({2}, {0, 1}), ({0}, {1, 2})]),
        (OrderedClassifier, [({0}, {1, 2}), ({2}, {0, 1})]),  # no model said yes, so 0 stays
        (lambda inner: OrderedClassifier(inner, strict=True), [({0}, {1, 2}), ({2}, {1})]),
    ],
)
def test_each_binarization_poses_its_own_problems(wrapper, expected):
    posed = []
    wrapper(Scripted(lambda *sides: posed.append(sides) or 0)).fit(KINDS[:, None], KINDS)
    assert posed == expected


@pytest.mark.parametrize(
    "inner",
    [DecisionTreeClassifier(random_state=0), LinearSVC(), rrlearn.RipperClassifier(random_state=3)],
)
@pytest.mark.parametrize("data", [blobs(10, 10), noisy(2)])
def test_a_round_robin_of_two_classes_is_the_bare_learner(inner, data):
    X, y = data
    grid = np.random.default_rng(0).uniform(X.min(), X.max(), (500, X.shape[1]))
    assert (
        RoundRobinClassifier(inner).fit(X, y).predict(grid) == inner.fit(X, y).predict(grid)
    ).all()


def test_agrees_with_scikit_learns_wrappers():
    (X, y), inner = noisy(5), LogisticRegression(tol=1e-10)
    expected = OneVsRestClassifier(inner).fit(X, y).predict_proba(X)
    assert OneVsAllClassifier(inner).fit(X, y).predict_proba(X) == pytest.approx(expected, abs=1e-5)
    votes = OneVsOneClassifier(inner).fit(X, y).decision_function(X).round()
    assert 10 * RoundRobinClassifier(inner).fit(X, y).predict_proba(X) == pytest.approx(
        votes, abs=1e-4
    )


@pytest.mark.parametrize("sparse", [False, True])
def test_random_codes_have_distinct_words_and_both_signs(sparse):
    for seed in range(0, 200, 1 if not sparse else 10):
        matrix = RandomCode(LOSS, sparse=sparse, n_columns=6).code(4, seed).matrix()
        assert matrix.shape == (4, 6) and len(np.unique(matrix, axis=0)) == 4
        assert (matrix.max(axis=0) == 1).all() and (matrix.min(axis=0) == -1).all()


def test_codes_have_their_usual_lengths():
    assert RandomCode(LOSS).code(10, 0).n_columns == 34
    assert RandomCode(LOSS, sparse=True).code(10, 0).n_columns == 50
    complete = COMPLETE_CODE.code(5, 0).matrix().astype(int)
    assert complete.shape == (5, 15) and set((complete @ complete.T).ravel()) == {15, -1}


@pytest.mark.parametrize(
    ("settings", "classes", "message"),
    [
        ({"n_columns": 1}, 4, "too few"),
        ({"code": "complete"}, 13, "use a dense code"),
        ({"code": [[1, 1], [1, 1], [-1, -1]]}, 3, "code word of its own"),
        ({"decoder": "dag"}, 3, "needs a round robin"),
    ],
)
def test_a_code_that_cannot_work_is_refused(settings, classes, message):
    with pytest.raises(ValueError, match=message):
        OutputCodeClassifier(DecisionTreeClassifier(), **settings).fit(*blobs(*[4] * classes))


def test_a_given_matrix_follows_the_order_of_the_classes():
    posed = []
    scripted = Scripted(lambda *sides: posed.append(sides) or 0)
    OutputCodeClassifier(scripted, code=[[1, 0], [-1, 1], [-1, -1]]).fit(KINDS[:, None], KINDS)
    assert posed == [({0}, {1, 2}), ({1}, {2})]


@pytest.mark.parametrize("ensemble", ENSEMBLES)
@pytest.mark.parametrize("binarization", BINARIZATIONS)
@pytest.mark.parametrize("learner", ["c45", "svm", "rlsc", "rfm"])
def test_all_choices_combine(learner, binarization, ensemble):
    data = dataset(*blobs(24, 16, 20))
    classifier, _ = fit(recipe(f"{learner}.{binarization}.{ensemble}"), data, 0)
    labels, probabilities, _ = classifier.predict(data.table)
    assert (labels == data.labels).all() and (probabilities.argmax(axis=1) == labels).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    "inner",
    [
        rrlearn.RipperClassifier(),
        rrlearn.BoostedClassifier(rrlearn.C45Classifier()),
        DecisionTreeClassifier(max_features=2),
        rrlearn.RLSClassifier(),
    ],
)
def test_threads_change_no_result(inner):
    X, y = noisy(6, 400)
    one, four = (
        RoundRobinClassifier(inner, True, "weighted_vote", jobs, 0).fit(X, y).predict_proba(X)
        for jobs in (1, 4)
    )
    assert (one == four).all()


@pytest.mark.parametrize("name", ["ripper.round_robin.none", "c45.round_robin.boosting"])
def test_gathering_a_large_problems_rows_changes_no_prediction(name, monkeypatch):
    data = dataset(*noisy(6, 600))
    plain = fit(recipe(name), data, 0)[0].predict(data.table)
    monkeypatch.setattr("rrlearn.methods.learners.binning.GATHER_ROWS", 1)
    gathered = fit(recipe(name), data, 0)[0].predict(data.table)
    assert (plain.probabilities == gathered.probabilities).all()
