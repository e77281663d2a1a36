"""Tuning for a whole method and for each binary model, against scikit-learn's grid search."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from helpers import dataset, noisy, recipe
from rrlearn import (
    OneVsAllClassifier,
    RoundRobinClassifier,
    SVMClassifier,
    TunedClassifier,
    load_model,
)
from rrlearn.automl.model.file import save_model
from rrlearn.automl.model.fitted import FittedModel
from rrlearn.data.dataset import stratified_sample
from rrlearn.data.reader.options import Reading
from rrlearn.methods.fit import fit
from rrlearn.methods.learners.kernels.svm import SVM

X, Y = noisy()
DATA = dataset(X, Y)
SEARCH = {"gamma": [0.01, 0.1, 1], "C": [0.1, 1, 10, 100]}


def test_the_choice_is_among_the_best_of_scikit_learns_grid():
    chosen = fit(recipe("svm.one_vs_all.none", search=SEARCH), DATA, 0).searched.shared
    grid = {f"estimator__{name}": values for name, values in SEARCH.items()}
    folds = PredefinedSplit(DATA.splitter.assign(DATA.labels, 3, 0))
    results = GridSearchCV(OneVsRestClassifier(SVC()), grid, cv=folds).fit(scale(X), Y).cv_results_
    place = results["params"].index({f"estimator__{name}": chosen[name] for name in chosen})
    assert results["mean_test_score"][place] == pytest.approx(results["mean_test_score"].max())


@pytest.mark.parametrize("name", ["svm.round_robin.none", "svm.one_vs_all.boosting"])
def test_a_path_chooses_as_separate_fits_do(name, monkeypatch):
    method = recipe(name, search=SEARCH, metric="log_loss")
    on_path = fit(method, DATA, 0).searched
    monkeypatch.setattr(SVM, "path_parameter", None)
    assert fit(method, DATA, 0).searched == on_path


def test_a_candidate_that_cannot_be_fitted_is_skipped_with_a_note():
    model = TunedClassifier(KNeighborsClassifier(), {"n_neighbors": [500, 5]}).fit(X, Y)
    assert model.best_params_ == {"n_neighbors": 5}
    (note,) = model.skipped_
    assert note.startswith("n_neighbors = 500: Expected n_neighbors <=")
    with pytest.raises(ValueError, match="Expected n_neighbors <="):
        TunedClassifier(KNeighborsClassifier(), {"n_neighbors": [500, 600]}).fit(X, Y)


def test_a_refused_value_costs_the_rest_of_its_path_nothing():
    model = TunedClassifier(SVMClassifier(), {"C": [1e-6, -1, 10]}).fit(X, Y)
    assert model.best_params_ == {"C": 10}
    assert [note.partition(":")[0] for note in model.skipped_] == ["C = -1"]


@pytest.mark.parametrize(
    ("search", "message"),
    [({"c": [1]}, "'C'"), ({"C": []}, "at least one"), ({"C": 1}, "a list"), ([{"C": [1]}], "map")],
)
def test_a_malformed_search_is_refused(search, message):
    with pytest.raises(ValueError, match=message):
        TunedClassifier(SVMClassifier(), search).fit(X, Y)


def test_a_sample_keeps_enough_rows_of_each_class():
    labels = np.repeat([0, 1, 2], [1000, 50, 2])
    assert np.bincount(labels[stratified_sample(labels, 42, 0, at_least=4)]).tolist() == [40, 4, 2]


def test_many_small_classes_are_tuned_on_more_than_a_row_each():
    random = np.random.default_rng(0)
    y = np.arange(400) % 100
    data = dataset(random.normal(size=(100, 6))[y] + random.normal(0, 0.1, (400, 6)), y)
    method = recipe("svm.one_vs_all.none", search={"gamma": [1e4, 1]}, folds=2, rows=100)
    assert fit(method, data, 0).searched.shared == {"gamma": 1}


def stripes_and_a_blob(seed):
    """Classes 0 and 1 need a narrow kernel. For class 2, a wide one does as well."""
    random = np.random.default_rng(seed)
    stripes = random.uniform(0, 10, 400)
    x = np.concatenate([stripes, random.uniform(200, 300, 30)])
    return x[:, None], np.concatenate([stripes.astype(int) % 2, np.full(30, 2)])


def test_each_binary_model_gets_its_own_setting(tmp_path):
    data = dataset(*stripes_and_a_blob(0))
    method = recipe("svm.round_robin.none", {"C": 10}, {"gamma": [1, 3000]}, scope="each")
    classifier, searched = fit(method, data, 0)
    assert [choice.parameters["gamma"] for choice in searched.choices] == [3000, 1, 1]
    assert searched.shared == {}
    new = dataset(*stripes_and_a_blob(1))
    expected = classifier.predict(new.table)
    assert (expected.labels == new.labels).mean() > 0.9

    model = FittedModel("name", {}, data.table.columns, data.classes, Reading(), classifier)
    save_model(tmp_path / "model.rrl", model)
    loaded = load_model(tmp_path / "model.rrl")._fitted.classifier
    assert (loaded.predict(new.table).probabilities == expected.probabilities).all()


@pytest.mark.parametrize(
    ("name", "params", "more"),
    [
        ("svm.one_vs_all.boosting", {"C": 3}, {}),
        ("svm.double_round_robin.bagging", {"C": 3}, {}),
        ("svm.native.none", {"C": 3}, {}),
        ("rlsc.dense_code.none", {"ridge": 0.3}, {"folds": "leave_one_out"}),
        ("ripper.ordered.none", {"optimizations": 1}, {}),
        ("c45.round_robin.boosting", {"min_rows": 4}, {}),
        ("logistic.one_vs_all.none", {"C": 3}, {"rows": 60}),
    ],
)
def test_tuning_each_model_on_one_candidate_equals_setting_it(name, params, more):
    search = {key: [value] for key, value in params.items()}
    tuned, _ = fit(recipe(name, search=search, scope="each", **more), DATA, 0)
    fixed, _ = fit(recipe(name, params), DATA, 0)
    expected = fixed.predict(DATA.table).probabilities
    assert tuned.predict(DATA.table).probabilities == pytest.approx(expected, abs=1e-4)


def test_the_place_of_the_tuned_classifier_decides_its_scope():
    X, y = stripes_and_a_blob(0)
    each = RoundRobinClassifier(TunedClassifier(SVMClassifier(C=10), {"gamma": [1, 3000]}))
    (models,) = each.fit(X, y).classifier_.parts()
    assert {part.kernel.gamma for part in models.parts} == {1, 3000}
    shared = TunedClassifier(OneVsAllClassifier(LogisticRegression()), {"estimator__C": [1e-9, 1]})
    assert shared.fit(X, y).best_params_ == {"estimator__C": 1}


def test_weights_count_in_the_choice():
    x = np.repeat([0.0, 1.0], 60)[:, None]
    y = np.concatenate([np.zeros(60, int), np.arange(60) % 3 == 0])
    model = TunedClassifier(LogisticRegression(), {"C": [1e-9, 100]}, random_state=0)
    assert model.fit(x, y).best_params_ == {"C": 1e-9}
    assert model.fit(x, y, np.where(y == 1, 4, 1)).best_params_ == {"C": 100}
