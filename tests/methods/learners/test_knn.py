import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.multiclass import OneVsOneClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from helpers import dataset, noisy, recipe
from rrlearn.data.table import numeric_table
from rrlearn.methods.fit import fit
from rrlearn.methods.learners import knn

X, y = noisy(rows=300)
TRAIN = dataset(X[:200], y[:200])
SCALED = StandardScaler().fit(X[:200]).transform(X)


@pytest.mark.parametrize("params", [{}, {"n_neighbors": 1}, {"weights": "distance"}])
def test_it_equals_scikit_learns(params, monkeypatch):
    monkeypatch.setattr(knn, "MAX_DISTANCES", 5000)  # several blocks
    classifier, _ = fit(recipe("knn.native.none", params), TRAIN, 0)
    expected = KNeighborsClassifier(**params).fit(SCALED[:200], y[:200]).predict_proba(SCALED)
    assert classifier.predict(numeric_table(X)).probabilities == pytest.approx(expected, abs=1e-5)


def test_a_round_robin_has_scikit_learns_votes():
    classifier, _ = fit(recipe("knn.round_robin.none"), TRAIN, 0)
    reference = OneVsOneClassifier(KNeighborsClassifier()).fit(SCALED[:200], y[:200])
    votes = reference.decision_function(SCALED).round()
    assert (classifier.scores(numeric_table(X)).round() == votes).all()


@pytest.mark.parametrize("name", ["double_round_robin.none", "round_robin.bagging", "native.none"])
@pytest.mark.parametrize("n_neighbors", [4, 70])
def test_a_tie_goes_to_a_models_earlier_row(name, n_neighbors):
    coarse = dataset(X[:120, :2].round(), y[:120])
    classifier, _ = fit(recipe(f"knn.{name}", {"n_neighbors": n_neighbors}), coarse, 0)
    (models,) = classifier.parts()
    view, rows = models.view(coarse.table), np.arange(120)
    for model, scores in enumerate(models.score_all(view, rows)):
        own = models.entries[models.start[model] : models.start[model + 1]]
        nearest = own[cdist(view, view[own["row"]]).argsort(kind="stable")[:, :n_neighbors]]
        votes = (np.eye(models.n_classes)[nearest["label"]] * nearest["weight"][..., None]).sum(1)
        shares = votes / votes.sum(axis=1, keepdims=True)
        assert (scores == (np.diff(shares) if models.n_classes == 2 else shares)).all()
        assert (models.score(view, np.full(120, model), rows[::-1]) == scores[::-1]).all()


def test_a_problem_with_few_rows_asks_them_all():
    few = dataset(X[:3], np.array([0, 0, 1]))
    classifier, _ = fit(recipe("knn.native.none", {"n_neighbors": 15}), few, 0)
    assert classifier.predict(TRAIN.table).probabilities == pytest.approx(
        np.tile([2 / 3, 1 / 3], (200, 1))
    )
