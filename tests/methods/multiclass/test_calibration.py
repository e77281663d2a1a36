import numpy as np
import pytest
from sklearn.calibration import _sigmoid_calibration
from sklearn.metrics import log_loss
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from helpers import blobs, dataset, noisy, recipe
from rrlearn import RoundRobinClassifier, SVMClassifier
from rrlearn.methods.fit import fit, with_decoder
from rrlearn.methods.learners.base import make_entries
from rrlearn.methods.learners.kernels.svm import _Trainer
from rrlearn.methods.multiclass.calibration import HeldOut, fit_sigmoids
from rrlearn.methods.multiclass.decoders.calibrated import CALIBRATED, bradley_terry
from rrlearn.parts import BINARIZATIONS
from rrlearn.support.references import resolve

X, Y = noisy(rows=1600)
TRAIN = slice(400)
TEST = slice(400, None)


def calibrated(method, data):
    return with_decoder(fit(method, data, 0), CALIBRATED, method, data, 0)


def test_the_sigmoids_are_scikit_learns():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=600)
    models = np.arange(600) % 3
    margins = (labels + random.normal(size=600)) * np.array([0.2, 1, -30])[models]
    weights = random.uniform(0.5, 2, 600)
    sigmoids = fit_sigmoids(HeldOut(models, margins, make_entries(labels, weights)), 4)
    for model in range(3):
        own = models == model
        slope, intercept = _sigmoid_calibration(margins[own], labels[own], weights[own])
        assert sigmoids.slopes[model] == pytest.approx(-slope, rel=1e-2)
        assert sigmoids.intercepts[model] == pytest.approx(-intercept, abs=1e-2)
    assert (sigmoids.slopes[3], sigmoids.intercepts[3]) == pytest.approx((2, 0))


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("decoder", ["wu_lin_weng", "calibrated"])
@pytest.mark.parametrize("double", [False, True])
def test_coupled_svms_give_libsvms_probabilities(decoder, double):
    Z = (X - X[TRAIN].mean(axis=0)) / X[TRAIN].std(axis=0)
    reference = SVC(gamma="auto", probability=True, random_state=0).fit(scale(X[TRAIN]), Y[TRAIN])
    model = RoundRobinClassifier(SVMClassifier(), double, decoder, random_state=0)
    ours = model.fit(X[TRAIN], Y[TRAIN]).predict_proba(X[TEST])
    # The two draw different folds.
    assert abs(ours - reference.predict_proba(Z[TEST])).mean() < 0.015


@pytest.mark.parametrize(
    "name",
    [
        "c45.round_robin.none",
        "ripper.one_vs_all.none",
        "svm.one_vs_all.none",
        "rlsc.sparse_code.none",
        "rfm.one_vs_all.none",
    ],
)
def test_calibration_lowers_the_log_loss_of_any_learner(name):
    train = dataset(X[TRAIN], Y[TRAIN])
    test = dataset(X[TEST], Y[TEST]).table
    before = fit(recipe(name), train, 0).classifier.predict(test).probabilities
    after = calibrated(recipe(name), train).predict(test).probabilities
    assert log_loss(Y[TEST], after) < log_loss(Y[TEST], before)


@pytest.mark.parametrize("name", ["one_vs_all", "complete_code", "sparse_code"])
def test_coupling_recovers_the_probabilities_behind_consistent_models(name):
    code = resolve(BINARIZATIONS[name]).code(6, 0).matrix()
    truth = np.random.default_rng(0).dirichlet(np.full(6, 2), 50)
    yes = (truth @ (code > 0)) / (truth @ (code != 0))
    assert bradley_terry(yes, code) == pytest.approx(truth, abs=1e-3)


def test_a_model_that_memorizes_noise_is_not_believed():
    random = np.random.default_rng(0)
    data = dataset(random.normal(size=(400, 5)), np.arange(400) % 2)
    classifier = calibrated(recipe("svm.round_robin.none", {"C": 1000, "gamma": 1}), data)
    assert classifier.predict(data.table).probabilities.max() < 0.75


def test_the_folds_keep_groups_together(monkeypatch):
    data = dataset(X[TRAIN], Y[TRAIN], groups=np.arange(400) // 20)
    method = recipe("svm.one_vs_all.none")
    fitted = fit(method, data, 0)
    trained = []
    plain_fit = _Trainer.fit

    def recording_fit(trainer, problems):
        trained.append(np.unique(problems.entries["row"]))
        return plain_fit(trainer, problems)

    monkeypatch.setattr(_Trainer, "fit", recording_fit)
    with_decoder(fitted, CALIBRATED, method, data, 0)
    assert len(trained) == 5
    assert all(
        set(np.bincount(data.splitter.groups[rows], minlength=20)) == {0, 20} for rows in trained
    )


@pytest.mark.parametrize("more", [{}, {"groups": np.zeros(41, int)}])
def test_rows_that_cannot_be_held_out_still_give_probabilities(more):
    data = dataset(*blobs(20, 1, 20), **more)
    prediction = calibrated(recipe("svm.round_robin.none"), data).predict(data.table)
    assert prediction.probabilities.sum(axis=1) == pytest.approx(1)
    assert (prediction.labels == data.labels)[data.labels != 1].all()
