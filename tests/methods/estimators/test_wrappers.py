"""`estimators_` and `decision_function`, beside those of scikit-learn's wrappers."""

import numpy as np
import pytest
from sklearn import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import rrlearn
from helpers import blobs, noisy

X, y = noisy(5, 300)
LABELS = np.array(list("abcde"))[y]
LINEAR = LinearSVC(tol=1e-10)
INNER = [
    rrlearn.RipperClassifier(random_state=0),
    rrlearn.SVMClassifier(),
    DecisionTreeClassifier(max_depth=3),
    make_pipeline(StandardScaler(), LogisticRegression()),
]
WRAPPERS = [
    rrlearn.RoundRobinClassifier,
    rrlearn.OneVsAllClassifier,
    rrlearn.OrderedClassifier,
    rrlearn.OutputCodeClassifier,
    rrlearn.NestedDichotomyClassifier,
    rrlearn.BaggedClassifier,
    rrlearn.BoostedClassifier,
]


@pytest.mark.parametrize("inner", [LINEAR, make_pipeline(StandardScaler(), LINEAR)])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (rrlearn.RoundRobinClassifier, OneVsOneClassifier),
        (rrlearn.OneVsAllClassifier, OneVsRestClassifier),
    ],
)
def test_the_estimators_are_scikit_learns_in_its_order(ours, theirs, inner):
    fitted = [wrapper(inner).fit(X, LABELS).estimators_ for wrapper in (ours, theirs)]
    for own, reference in zip(*fitted, strict=True):
        assert (own.predict(X) == reference.predict(X)).all()


@pytest.mark.parametrize("labels", [LABELS, y % 2])
def test_one_vs_all_gives_scikit_learns_margins(labels):
    expected = OneVsRestClassifier(LINEAR).fit(X, labels).decision_function(X)
    found = rrlearn.OneVsAllClassifier(LINEAR).fit(X, labels).decision_function(X)
    assert found == pytest.approx(expected, abs=1e-4)


def test_a_round_robin_gives_scikit_learns_votes():
    expected = OneVsOneClassifier(LINEAR).fit(X, LABELS).decision_function(X).round()
    found = rrlearn.RoundRobinClassifier(LINEAR).fit(X, LABELS).decision_function(X)
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("inner", INNER, ids=lambda inner: type(inner).__name__)
@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_highest_score_is_the_prediction(wrapper, inner, n_classes):
    model = wrapper(inner, random_state=0).fit(X, y % n_classes)
    scores = model.decision_function(X)
    winners = scores > 0 if n_classes == 2 else scores.argmax(axis=1)
    assert (winners == model.predict(X)).all()
    assert all(len(estimator.predict(X)) == len(X) for estimator in model.estimators_)


@pytest.mark.parametrize("double", [False, True])
def test_the_pairs_of_a_compiled_learner_give_the_votes(double):
    model = rrlearn.RoundRobinClassifier(INNER[0], double).fit(X, LABELS)
    votes = np.zeros((len(X), 5))
    pairs = np.tile(np.column_stack(np.triu_indices(5, 1)), (1 + double, 1))
    for pair, estimator in zip(pairs, model.estimators_, strict=True):
        assert isinstance(estimator, rrlearn.RipperClassifier)
        votes[np.arange(len(X)), pair[estimator.predict(X)]] += 1
    assert model.decision_function(X) == pytest.approx(votes, abs=1e-5)
    assert " against " in model.estimators_[0].describe()


def test_a_code_book_says_what_each_estimator_learnt():
    rows, labels = blobs(10, 30, 20, 25)
    model = rrlearn.OutputCodeClassifier(DecisionTreeClassifier(), "sparse").fit(rows, labels)
    for column, estimator in zip(model.code_book_.T, model.estimators_, strict=True):
        side = column[labels]
        assert (estimator.predict(rows) == (side > 0))[side != 0].all()


@pytest.mark.parametrize("inner", INNER, ids=lambda inner: type(inner).__name__)
def test_each_bag_predicts_the_wrappers_labels(inner):
    rows, codes = blobs(20, 50, 30)
    labels = np.array(list("xyz"))[codes]
    bags = rrlearn.BaggedClassifier(inner, n_bags=3, random_state=0).fit(rows, labels).estimators_
    assert [bag.score(rows, labels) for bag in bags] == [1, 1, 1]


def test_the_first_round_of_boosting_is_the_plain_learner():
    tree = DecisionTreeClassifier(max_depth=4, random_state=0)
    rounds = rrlearn.BoostedClassifier(tree, rounds=4).fit(X, LABELS).estimators_
    assert len(rounds) == 4
    assert (rounds[0].predict(X) == clone(tree).fit(X, LABELS).predict(X)).mean() > 0.97


def test_the_estimators_follow_the_latest_fit():
    model = rrlearn.RoundRobinClassifier(rrlearn.C45Classifier())
    with pytest.raises(NotFittedError):
        _ = model.estimators_
    assert len(model.fit(X, y).estimators_) == 10
    assert len(model.fit(X, y % 3).estimators_) == 3
