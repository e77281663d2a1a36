import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from helpers import blobs, noisy
from rrlearn import (
    BaggedClassifier,
    BoostedClassifier,
    C45Classifier,
    OneVsAllClassifier,
    RipperClassifier,
    RoundRobinClassifier,
    SlipperClassifier,
)


class Spy(DecisionTreeClassifier):
    calls = []  # noqa: RUF012

    def fit(self, X, y, sample_weight=None):
        self.calls.append((X[:, 0], np.ones(len(y)) if sample_weight is None else sample_weight))
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize("wrapper", [RoundRobinClassifier, OneVsAllClassifier])
@pytest.mark.parametrize("inner", [DecisionTreeClassifier(), RipperClassifier()])
def test_a_bag_may_lack_a_class(wrapper, inner):
    X, y = blobs(20, 1, 20)
    probabilities = BaggedClassifier(wrapper(inner), 25, random_state=0).fit(X, y).predict_proba(X)
    assert probabilities.shape == (41, 3) and probabilities.sum(axis=1) == pytest.approx(1)
    assert (probabilities.argmax(axis=1) == y)[y != 1].all()


def test_a_bagged_round_robin_samples_each_pair_and_pools_the_votes():
    Spy.calls.clear()
    X, y = np.arange(90.0)[:, None], np.repeat([0, 1, 2], [40, 30, 20])
    model = BaggedClassifier(RoundRobinClassifier(Spy()), 4, random_state=0).fit(X, y)
    assert sorted(len(rows) for rows, _ in Spy.calls) == [50] * 4 + [60] * 4 + [70] * 4
    assert len({tuple(rows) for rows, _ in Spy.calls}) == 12
    assert all(len(set(rows)) < len(rows) for rows, _ in Spy.calls)
    assert 12 * model.predict_proba([[0]])[0] == pytest.approx([8, 4, 0])


def test_boosting_adds_weight_to_wrong_rows_as_c50_does():
    Spy.calls.clear()
    y = np.array([0] * 8 + [1] * 8 + [0] * 4)
    BoostedClassifier(Spy(max_depth=1)).fit(np.arange(20.0)[:, None], y)
    # 16 right and 4 wrong: a shift of (16 − 4) / 4 = 3 moves from the first to the second.
    assert Spy.calls[1][1] == pytest.approx([1 - 3 / 16] * 16 + [1 + 3 / 4] * 4)


def test_boosting_stops_at_a_perfect_model():
    Spy.calls.clear()
    X, y = blobs(10, 20, 15)
    assert BoostedClassifier(Spy()).fit(X, y).score(X, y) == 1
    assert len(Spy.calls) == 1


def test_boosting_keeps_the_first_model_on_hopeless_data():
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(600, 2)), rng.integers(12, size=600)
    boosted = BoostedClassifier(C45Classifier(), random_state=0).fit(X, y)
    assert (boosted.predict(X) == C45Classifier().fit(X, y).predict(X)).all()


@pytest.mark.parametrize("ensemble", [BaggedClassifier, BoostedClassifier])
@pytest.mark.parametrize("inner", [C45Classifier(), RipperClassifier(random_state=0)])
def test_an_ensemble_beats_its_member(ensemble, inner):
    X, y = noisy(5, 4000)
    alone, together = (
        m.fit(X[:800], y[:800]).score(X[800:], y[800:]) for m in (inner, ensemble(inner))
    )
    assert together > alone + 0.02


@pytest.mark.parametrize(
    ("inner", "message"),
    [(SlipperClassifier(), "boosts already"), (KNeighborsClassifier(), "weights")],
)
def test_boosting_is_refused_where_it_makes_no_sense(inner, message):
    with pytest.raises(ValueError, match=message):
        BoostedClassifier(inner).fit(*blobs(10, 10))
