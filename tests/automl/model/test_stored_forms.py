"""A saved estimator of a library predicts as the library does."""

from dataclasses import replace
from importlib import import_module
from io import BytesIO
from pkgutil import walk_packages
from zipfile import ZipFile

import numpy as np
import pytest
import skops.io
from scipy.special import expit
from sklearn import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

import rrlearn
from helpers import blobs, dataset, noisy, recipe
from rrlearn.automl.model import format_1, registry
from rrlearn.automl.model.classifier import read_classifier, write_classifier
from rrlearn.methods.fit import fit
from rrlearn.methods.learners.libraries.xgboost import XGBoost
from rrlearn.support.errors import InputError

ESTIMATORS = [
    RandomForestClassifier(7, random_state=0),
    RandomForestClassifier(7, min_samples_leaf=9, class_weight="balanced", random_state=0),
    RandomForestClassifier(2, min_samples_split=1000, random_state=0),
    LogisticRegression(),
    LogisticRegression(fit_intercept=False, solver="newton-cg"),
    LinearSVC(),
    LinearSVC(fit_intercept=False, multi_class="crammer_singer", C=0.01),
    DummyClassifier(strategy="prior"),
    DummyClassifier(strategy="most_frequent"),
    DummyClassifier(strategy="stratified", random_state=3),
    DummyClassifier(strategy="uniform"),
    DummyClassifier(strategy="constant", constant=1),
    XGBClassifier(n_estimators=3, n_jobs=1),
    XGBClassifier(n_estimators=3, n_jobs=1, booster="dart"),
    XGBClassifier(n_estimators=3, n_jobs=1, booster="gblinear"),
    XGBClassifier(n_estimators=3, n_jobs=1, multi_strategy="multi_output_tree"),
]


def through_format_1(value, trust=False):
    with ZipFile(BytesIO(), "w") as archive:
        archive.writestr("classifier.skops", skops.io.dumps(value))
        return format_1.read_classifier(archive, trust)


def through_todays_format(value, trust=False):
    with ZipFile(BytesIO(), "w") as archive:
        write_classifier(archive, value)
        return read_classifier(archive, trust)


@pytest.fixture(params=[through_format_1, through_todays_format])
def reloaded(request):
    return request.param


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_a_stored_form_equals_its_estimator(estimator, n_classes, reloaded):
    X, y = noisy(n_classes, 400)
    if estimator.__sklearn_tags__().input_tags.allow_nan:
        X[::3, 0] = np.nan
        X[y == 1, 1] = np.nan
        X[300:, 2] = np.nan  # in no training row
    estimator = clone(estimator).fit(X[:200], y[:200])
    method = "decision_function" if isinstance(estimator, LinearSVC) else "predict_proba"
    expected = getattr(estimator, method)(X)
    np.testing.assert_array_equal(getattr(reloaded(estimator), method)(X), expected, strict=True)


def test_a_forest_compares_in_single_precision(reloaded):
    forest = RandomForestClassifier(1, bootstrap=False).fit([[0], [1]], [0, 1])
    rows = np.array([[0.5], [0.5 + 1e-9], [0.5 + 1e-7]])
    assert forest.predict(rows).tolist() == [0, 0, 1]
    assert (reloaded(forest).predict_proba(rows) == forest.predict_proba(rows)).all()


@pytest.mark.parametrize(
    "params",
    [{"missing": 0}, {"missing": 0, "booster": "gblinear"}, {"objective": "multi:softmax"}],
)
def test_xgboost_keeps_the_parameters_of_its_predictions(params, reloaded):
    X, y = noisy()
    X[y == 1, :4] = 0
    estimator = XGBClassifier(n_estimators=3, n_jobs=1, **params).fit(X, y)
    assert (reloaded(estimator).predict_proba(X) == estimator.predict_proba(X)).all()


def test_xgboosts_raw_logits_become_probabilities():
    X, y = noisy(2)
    estimator = XGBClassifier(n_estimators=3, n_jobs=1, objective="binary:logitraw").fit(X, y)
    expected = expit(estimator.predict(X, output_margin=True))
    assert through_todays_format(estimator).predict_proba(X)[:, 1] == pytest.approx(
        expected, abs=1e-6
    )
    assert XGBoost(objective="binary:logitraw").build().fit(X, y).predict_proba(X).max() < 1


def test_a_model_that_xgboost_cannot_read_gives_a_message():
    X, y = noisy()
    model = through_todays_format(XGBClassifier(n_estimators=1, n_jobs=1).fit(X, y))
    unreadable = replace(model, content=np.frombuffer(b"{}", np.uint8))
    with pytest.raises(InputError, match="Install the version"):
        unreadable.predict_proba(X)


@pytest.mark.parametrize("learner", ["random_forest", "logistic", "linear_svm", "majority"])
def test_a_class_that_is_absent_from_training_stays_absent(learner):
    data = dataset(*blobs(20, 20, 20, 20))
    train = data.take(np.flatnonzero(data.labels != 1))
    classifier = fit(recipe(f"{learner}.native.none"), train, 0).classifier
    np.testing.assert_equal(
        through_todays_format(classifier).predict(data.table), classifier.predict(data.table)
    )


class Contrary(LogisticRegression):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


@pytest.mark.parametrize(
    "estimator",
    [Contrary(), DummyClassifier(strategy="stratified", random_state=np.random.RandomState(0))],
)
def test_an_estimator_without_a_stored_form_is_kept_whole(estimator, reloaded):
    X, y = noisy()
    estimator = clone(estimator).fit(X, y)
    loaded = reloaded(estimator, trust=True)
    assert type(loaded) is type(estimator)
    assert (loaded.predict_proba(X) == estimator.predict_proba(X)).all()


@pytest.mark.skipif(
    "categorical_features" not in RandomForestClassifier().get_params(),
    reason="needs scikit-learn 1.10",
)
def test_a_forest_with_categorical_splits_is_kept_whole(reloaded):
    X, y = noisy(2)
    X[:, 0] = X[:, 0].round()
    forest = RandomForestClassifier(3, categorical_features=[0], random_state=0).fit(X, y)
    assert (reloaded(forest, trust=True).predict_proba(X) == forest.predict_proba(X)).all()


def test_the_registry_knows_the_module_of_each_stored_type():
    homes = {name: module for module, names in registry.HOMES.items() for name in names.split()}
    for module in walk_packages(rrlearn.__path__, "rrlearn."):
        import_module(module.name)
    ours = {name: kind for kind, name in registry.stable_names().items()}
    assert homes == {
        name: kind.__module__.removeprefix("rrlearn.")
        for name, kind in ours.items()
        if kind.__module__.startswith("rrlearn.")
    }
