from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from helpers import blobs, dataset, noisy, recipe
from rrlearn.ensembles.method import Method
from rrlearn.evaluation.decode import decode
from rrlearn.evaluation.evaluate import error_covariance
from rrlearn.evaluation.fit import fit
from rrlearn.metrics.balanced_accuracy import BALANCED_ACCURACY
from rrlearn.metrics.base import Scored
from rrlearn.metrics.error import ERROR
from rrlearn.multiclass.base import Classifier
from rrlearn.parts import DECODERS, METRICS
from rrlearn.pipeline.steps.training import build_folds, load_folds, train
from rrlearn.study.recipe import Part
from rrlearn.support import storage
from rrlearn.support.references import resolve
from rrlearn.tuning.shared import Tuner

SEARCH = {"gamma": [1e-6, 0.1, 100], "C": [1e-4, 4]}
TUNER = Tuner(recipe("c45.native.none").build, {"min_rows": [2]}, ERROR)


def run(folder, data, method, protocol="holdout", only=None):
    folder.mkdir(exist_ok=True)
    data.save(folder / "data")
    shared = {"table": folder / "data", "folds": folder / "folds", "seed": 1}
    build_folds(n_folds=None if protocol == "holdout" else 5, **shared)
    outputs = {"predictions": folder / "out", "models": folder / "models"}
    train(recipe=method, only_fold=only, **shared, **outputs)
    return storage.read(folder / "out")


@pytest.mark.parametrize(
    "method",
    [
        recipe("svm.round_robin.none", search=SEARCH, strategy="line", rows=100),
        recipe("rlsc.one_vs_all.none", search={"gamma": SEARCH["gamma"]}, folds="leave_one_out"),
        recipe("svm.one_vs_all.none", search=SEARCH, strategy="growing", scope="each"),
        recipe("logistic.native.none", search={"C": [1e-6, 1]}, metric="log_loss", balanced=True),
    ],
)
def test_tuning_cannot_see_test_rows(tmp_path, method):
    data = dataset(*noisy(), n_train=160)
    labels, values = data.labels.copy(), data.table.values.copy()
    np.random.default_rng(0).shuffle(labels[160:])
    values[200:] *= 1000
    spoilt = replace(data, labels=labels, table=replace(data.table, values=values))
    (clean, first), (scrambled, second) = run(tmp_path, data, method), run(tmp_path, spoilt, method)
    assert (
        first["folds"]["default"][0]["searches"] == second["folds"]["default"][0]["searches"] != []
    )
    assert (clean["probabilities:default"] == scrambled["probabilities:default"])[:40].all()
    assert (clean["prediction:default"] == clean["label"]).mean() > 0.6


def test_calibration_cannot_see_test_rows(tmp_path):
    method = recipe("svm.round_robin.none", search=SEARCH, scope="each")

    def probabilities(data):
        run(tmp_path, data, method)
        decode(
            table=tmp_path / "data",
            folds=tmp_path / "folds",
            trained=tmp_path / "out",
            models=tmp_path / "models",
            predictions=tmp_path / "decoded",
            decoders={"calibrated": Part(DECODERS["calibrated"])},
            recipe=method,
            seed=1,
            only_fold=None,
        )
        return storage.read(tmp_path / "decoded")[0]["probabilities:calibrated"]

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


def test_a_class_of_one_row_is_tested_like_the_others(tmp_path):
    method = recipe("svm.round_robin.none", search={"C": [1, 10]})
    columns, _ = run(tmp_path, dataset(*blobs(20, 1, 20)), method, "cv")
    scored = Scored.of(
        columns["label"], columns["prediction:default"], columns["probabilities:default"]
    )
    assert sorted(columns["row"]) == list(range(41))
    assert ERROR.loss(scored, np.ones(len(scored.truth))) == pytest.approx(1 / 41)
    assert BALANCED_ACCURACY.loss(scored, np.ones(len(scored.truth))) == pytest.approx(1 / 3)


def test_a_job_for_one_fold_predicts_as_the_whole_job(tmp_path):
    data, method = dataset(*noisy()), recipe("ripper.double_round_robin.bagging")
    whole, part = (run(tmp_path, data, method, "cv", only)[0] for only in (None, 3))
    assert (part["row"] == load_folds(tmp_path / "folds", data)[3].test).all()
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
    scored = Scored.of(truth, predicted, chances)
    measured = {name: resolve(METRICS[name]).loss(scored, weights) for name in expected}
    assert measured == pytest.approx(expected)
