from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from helpers import blobs, dataset, evaluated, noisy, recipe
from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.fit import fit
from rrlearn.methods.metrics.base import Scored
from rrlearn.methods.metrics.labels import BALANCED_ACCURACY, ERROR
from rrlearn.methods.multiclass.base import Classifier
from rrlearn.methods.recipe import Part
from rrlearn.methods.tuning.settings import Tuning
from rrlearn.methods.tuning.shared import Tuner
from rrlearn.parts import DECODERS, METRICS
from rrlearn.study.evaluation.decode import decode
from rrlearn.study.evaluation.evaluate import error_covariance, evaluate
from rrlearn.support.references import resolve

SEARCH = {"gamma": [1e-6, 0.1, 100], "C": [1e-4, 4]}
TUNER = Tuner(recipe("c45.native.none").build, Tuning(search={"min_rows": [2]}), ERROR)


def run(data, method, n_folds=None):
    return evaluated(data, method, n_folds)[1].predictions


@pytest.mark.parametrize(
    "method",
    [
        recipe("svm.round_robin.none", search=SEARCH, strategy="line", rows=100),
        recipe("rlsc.one_vs_all.none", search={"gamma": SEARCH["gamma"]}, folds="leave_one_out"),
        recipe("svm.one_vs_all.none", search=SEARCH, strategy="growing", scope="each"),
        recipe("logistic.native.none", search={"C": [1e-6, 1]}, metric="log_loss", balanced=True),
    ],
)
def test_tuning_cannot_see_test_rows(method):
    data = dataset(*noisy(), n_train=160)
    labels, values = data.labels.copy(), data.table.values.copy()
    np.random.default_rng(0).shuffle(labels[160:])
    values[200:] *= 1000
    spoilt = replace(data, labels=labels, table=replace(data.table, values=values))
    (clean, first), (scrambled, second) = run(data, method), run(spoilt, method)
    assert (
        first["folds"]["default"][0]["searches"] == second["folds"]["default"][0]["searches"] != []
    )
    assert (clean["probabilities:default"] == scrambled["probabilities:default"])[:40].all()
    assert (clean["prediction:default"] == clean["label"]).mean() > 0.6


def test_calibration_cannot_see_test_rows():
    method = recipe("svm.round_robin.none", search=SEARCH, scope="each")

    def probabilities(data):
        folds, trained = evaluated(data, method)
        decoders = {"calibrated": Part(DECODERS["calibrated"])}
        return decode(data, folds, method, 1, trained, decoders).columns["probabilities:calibrated"]

    data = dataset(*noisy(), n_train=160)
    labels = data.labels.copy()
    np.random.default_rng(0).shuffle(labels[160:])
    assert (probabilities(data) == probabilities(replace(data, labels=labels))).all()


def test_a_grid_finds_the_one_sensible_candidate():
    searched = fit(recipe("svm.one_vs_all.none", search=SEARCH), dataset(*noisy()), 0).searched
    assert searched.shared == {"gamma": 0.1, "C": 4}


@pytest.fixture
def inner_splits(monkeypatch):
    """The training rows of each fit, and the rows that it is then asked about."""
    trained, tested = [], []
    fit, predict_view = Method.fit, Classifier.predict_view

    def record_fit(method, task):
        trained.append(task.entries["row"])
        return fit(method, task)

    def record_prediction(classifier, table, view, rows):
        tested.append(rows)
        return predict_view(classifier, table, view, rows)

    monkeypatch.setattr(Method, "fit", record_fit)
    monkeypatch.setattr(Classifier, "predict_view", record_prediction)
    return trained, tested


def test_inner_folds_keep_groups_together(inner_splits):
    data = dataset(*noisy(), groups=np.arange(240) // 20)
    TUNER.tune(data, 0)
    assert len(inner_splits[0]) == 3
    for trained, tested in zip(*inner_splits, strict=True):
        assert not set(data.splitter.groups[trained]) & set(data.splitter.groups[tested])


def test_inner_folds_train_only_on_the_past(inner_splits):
    data = dataset(*noisy(), times=np.random.default_rng(0).integers(30, size=240))
    TUNER.tune(data, 0)
    assert len(inner_splits[0]) == 3
    for trained, tested in zip(*inner_splits, strict=True):
        assert data.splitter.times[trained].max() < data.splitter.times[tested].min()


def test_one_group_leaves_nothing_to_tune_on():
    data = dataset(*noisy(), groups=np.zeros(240, int))
    assert TUNER.tune(data, 0).choices == []


def test_a_class_of_one_row_is_tested_like_the_others():
    method = recipe("svm.round_robin.none", search={"C": [1, 10]})
    columns, _ = run(dataset(*blobs(20, 1, 20)), method, n_folds=5)
    scored = Scored(
        columns["label"], columns["prediction:default"], columns["probabilities:default"]
    )
    assert sorted(columns["row"]) == list(range(41))
    assert ERROR.loss(scored, np.ones(len(scored.truth))) == pytest.approx(1 / 41)
    assert BALANCED_ACCURACY.loss(scored, np.ones(len(scored.truth))) == pytest.approx(1 / 3)


def test_a_job_for_one_fold_predicts_as_the_whole_job():
    data, method = dataset(*noisy()), recipe("ripper.double_round_robin.bagging")
    folds, ((whole, _), _) = evaluated(data, method, n_folds=5)
    part = evaluate(data, [folds[3]], method, seed=1).predictions.columns
    assert (part["row"] == folds[3].test).all()
    assert (
        part["probabilities:default"] == whole["probabilities:default"][whole["fold"] == 3]
    ).all()


def test_balanced_weights_lift_a_small_class():
    X, y = np.repeat([0.0, 0.0, 1.0], [10, 30, 160])[:, None], np.repeat([1, 0, 0], [10, 30, 160])
    for balanced in (False, True):
        classifier, _ = fit(recipe("c45.native.none", balanced=balanced), dataset(X, y), 0)
        assert classifier.predict(dataset(X, y).table).labels[0] == balanced


def test_models_that_err_on_the_same_rows_have_correlation_one():
    X, y = blobs(30, 20, 10)
    classifier, _ = fit(recipe("c45.round_robin.none"), dataset(X, y), 0)
    terms = error_covariance(classifier, dataset(np.array([[0.0], [0], [900]]), np.zeros(3, int)))
    assert terms["error_covariance"] == pytest.approx(terms["error_covariance_limit"]) == 4 / 3


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_metrics_equal_scikit_learns():
    rng = np.random.default_rng(0)
    truth, chances, weights = (
        rng.integers(4, size=99),
        rng.dirichlet(np.ones(5), 99),
        rng.random(99),
    )
    predicted, given = chances.argmax(axis=1), {"sample_weight": weights}
    expected = {
        "error": 1 - metrics.accuracy_score(truth, predicted, **given),
        "balanced_accuracy": 1 - metrics.balanced_accuracy_score(truth, predicted, **given),
        "macro_f1": 1 - metrics.f1_score(truth, predicted, average="macro", **given),
        "log_loss": metrics.log_loss(truth, chances, labels=range(5), **given),
    }
    scored = Scored(truth, predicted, chances)
    measured = {name: resolve(METRICS[name]).loss(scored, weights) for name in expected}
    assert measured == pytest.approx(expected)
