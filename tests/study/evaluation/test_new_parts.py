"""Parts that see the data: what they are shown, and that they combine with all others."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.preprocessing import scale

from helpers import FILES, dataset, evaluated, noisy, recipe
from rrlearn import C45Classifier, RoundRobinClassifier, SVMClassifier, load_model
from rrlearn.automl.model.file import save_model
from rrlearn.automl.model.fitted import FittedModel
from rrlearn.automl.model.plugins import Plugins
from rrlearn.data.reader.options import Reading, TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.methods.fit import fit, with_decoder
from rrlearn.methods.recipe import Part
from rrlearn.parts import DECODERS, ENSEMBLES, LEARNERS
from rrlearn.study.plugins import ADAPTERS
from rrlearn.support.errors import InputError
from rrlearn.support.references import resolve
from workdir import table

FILE = FILES / "seeing_plugins.py"
X, y = noisy()
FRAME = table(("a", "b", "c", "d"), 120)
SMALL = {
    "xgboost": {"n_estimators": 3},
    "random_forest": {"n_estimators": 3},
    "extra_trees": {"n_estimators": 3},
    "slipper": {"max_rounds": 3},
}


def own(kind, name):
    return Part(f"{FILE}:{name}", ADAPTERS[kind])


def variants(learner, ensemble="none"):
    """The learner under each new part."""

    def plain(binarization):
        method = recipe(f"{learner}.{binarization}.{ensemble}", SMALL.get(learner))
        return method if ensemble == "none" else replace(method, ensemble_params={"size": 3})

    pairs = plain("round_robin")
    return {
        "dichotomy": plain("dichotomy"),
        "dichotomies": replace(plain("dichotomies"), size=2),
        **{
            name: replace(pairs, decoder=Part(DECODERS[name]))
            for name in ("sonneborn_berger", "price", "dynamic")
        },
        "own code": replace(pairs, binarization=own("binarization", "by_first_column")),
        "own decoder": replace(pairs, decoder=own("decoder", "shifted")),
        "trained decoder": replace(pairs, decoder=own("decoder", "Stacked")),
        "own ensemble": replace(pairs, ensemble=own("ensemble", "subspaces"), ensemble_params={}),
    }


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """With categories and missing values."""
    path = tmp_path_factory.mktemp("mixed") / "t.csv"
    FRAME.to_csv(path, index=False)
    return read_dataset(TableOptions(file=str(path), target="species"))


@pytest.fixture
def calls():
    recorded = resolve(f"{FILE}:CALLS")
    recorded.clear()
    return recorded


@pytest.mark.parametrize(
    ("learner", "ensemble"),
    [(learner, "none") for learner in LEARNERS]
    + [(learner, ensemble) for learner in ("ripper", "knn") for ensemble in list(ENSEMBLES)[1:]],
)
def test_each_new_part_fits_and_saves(learner, ensemble, mixed, tmp_path):
    for name, method in variants(learner, ensemble).items():
        classifier, _ = fit(method, mixed, 0)
        expected = classifier.predict(mixed.table)
        if learner != "majority":
            assert (expected.labels == mixed.labels).mean() > 0.4, name
        plugins = [part.reference for part in method.parts if part.is_plugin]
        model = FittedModel(name, {}, mixed.table.columns, mixed.classes, Reading(), classifier)
        save_model(tmp_path / "model.rrl", replace(model, plugins=Plugins.of(plugins)))
        loaded = load_model(tmp_path / "model.rrl", trust=bool(plugins))
        assert loaded.predict_proba(FRAME) == pytest.approx(expected.probabilities), name


@pytest.mark.parametrize(
    "method",
    [
        *variants("svm").values(),
        replace(variants("c45")["own code"], decoder=own("decoder", "Stacked")),
        recipe("knn.dichotomy.none", search={"n_neighbors": [1, 9]}),
        recipe("knn.round_robin.none"),
        recipe("extra_trees.one_vs_all.none", SMALL["extra_trees"]),
    ],
)
def test_no_prediction_depends_on_other_test_rows_or_their_labels(method):
    def probabilities(data):
        return evaluated(data, method)[1].predictions.columns["probabilities:default"]

    labels = y.copy()
    np.random.default_rng(0).shuffle(labels[160:])
    features = np.vstack([X[:200], 1000 * X[200:]])
    clean = probabilities(dataset(X, y, n_train=160))
    assert (clean == probabilities(dataset(X, labels, n_train=160))).all()
    assert (clean == probabilities(dataset(features, labels, n_train=160)))[:40].all()
    assert (clean.argmax(axis=1) == y[160:]).mean() > 0.5


def test_a_binarization_gets_the_scaled_rows_and_the_codes_class_numbers(calls):
    classifier, _ = fit(variants("c45")["own code"], dataset(X[:200], y[:200]), 0)
    (call,) = calls
    assert call["X"] == pytest.approx(scale(X[:200]))
    assert (classifier.classes[call["y"]] == y[:200]).all()


def test_a_decoder_gets_its_rows_as_the_training_rows_were_scaled(calls):
    model = RoundRobinClassifier(C45Classifier(), decoder=resolve(f"{FILE}:shifted")).fit(
        X[:200], y[:200]
    )
    model.predict(X[200:])
    (call,) = calls
    assert call["X"] == pytest.approx((X[200:] - X[:200].mean(axis=0)) / X[:200].std(axis=0))


def test_a_trained_decoder_gets_out_of_fold_probabilities(calls):
    """One neighbour knows each of its own rows, and nothing else of random labels."""
    noise = np.random.default_rng(0).integers(2, size=len(y))
    method = replace(variants("knn")["trained decoder"], params={"n_neighbors": 1})
    classifier, _ = fit(method, dataset(X, noise), 0)
    (call,) = calls
    says_positive = call["probabilities"][:, 0] > 0.5
    assert 0.35 < (says_positive == (call["code"][call["y"], 0] > 0)).mean() < 0.65
    order = np.argsort(call["X"][:, 0])
    assert (classifier.classes[call["y"][order]] == noise[np.argsort(X[:, 0])]).all()


@pytest.mark.parametrize("double", [False, True])
def test_a_trained_decoder_has_the_sigmoids_of_calibration(double):
    labels = np.append(y[:-1], 4)  # a class of one row, which one inner fold lacks
    trained, calibrated = (
        RoundRobinClassifier(SVMClassifier(), double, decoder, random_state=0).fit(X, labels)
        for decoder in (resolve(f"{FILE}:Stacked"), "calibrated")
    )
    found, expected = (model.classifier_.combiner.sigmoids for model in (trained, calibrated))
    assert np.array(found) == pytest.approx(np.array(expected), abs=1e-3)


def test_a_trained_decoder_needs_rows_to_hold_out():
    with pytest.raises(InputError, match="two groups"):
        fit(variants("c45")["trained decoder"], dataset(X, y, groups=np.zeros(len(y))), 0)


def test_the_first_two_arguments_stay_the_released_ones():
    def decode(probabilities, code):
        return probabilities @ code.T

    renamed, plain = (
        RoundRobinClassifier(C45Classifier(), decoder=decoder).fit(X, y).predict(X)
        for decoder in (lambda X, y: decode(X, y), decode)
    )
    assert (renamed == plain).all()


def test_another_decoder_drops_what_the_default_one_learnt():
    method = replace(variants("c45")["price"], decoder=Part(DECODERS["calibrated"]))
    data = dataset(X, y)
    price = Part(DECODERS["price"]).load()
    found = with_decoder(fit(method, data, 0), price, method, data, 0).predict(data.table)
    expected = fit(variants("c45")["price"], data, 0).classifier.predict(data.table)
    assert (found.probabilities == expected.probabilities).all()


def test_an_ensembles_members_get_whole_categories(mixed):
    """So an ensemble that adds nothing gains nothing."""
    plain = recipe("c45.round_robin.none")
    wrapped, _ = fit(replace(plain, ensemble=own("ensemble", "alone")), mixed, 0)
    member = wrapped.combiner.estimator
    assert [column.categories for column in member.columns_[:3]] == [None, None, ("blue", "red")]
    expected = fit(plain, mixed, 0).classifier.predict(mixed.table).probabilities
    assert wrapped.predict(mixed.table).probabilities == pytest.approx(expected, abs=1e-5)
