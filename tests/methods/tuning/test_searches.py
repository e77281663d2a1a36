"""Random searches, lists of settings, and tuning through a decoder."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import log_loss

from helpers import dataset, noisy, recipe
from rrlearn.data.dataset import inner_folds
from rrlearn.methods.fit import fit
from rrlearn.methods.recipe import Part
from rrlearn.methods.tuning.settings import Tuning
from rrlearn.parts import DECODERS
from rrlearn.support.errors import InputError

PAIRS = "c45.round_robin.none"


def drawn(trials=500, seed=1, **search):
    return Tuning(search=search, strategy="random", trials=trials, seed=seed).settings


def test_a_random_search_draws_from_its_ranges():
    settings = drawn(
        rate={"log_uniform": [0.001, 10]},
        share={"uniform": [0, 1]},
        leaves={"uniform": [2, 5]},
        kind=["a", "b"],
    )
    values = {name: [each[name] for each in settings] for name in settings[0]}
    assert len(settings) == 500
    assert stats.kstest(values["rate"], stats.loguniform(0.001, 10).cdf).pvalue > 0.01
    assert stats.kstest(values["share"], "uniform").pvalue > 0.01
    assert stats.chisquare(np.bincount(values["leaves"])[2:]).pvalue > 0.01
    assert (set(values["leaves"]), set(values["kind"])) == ({2, 3, 4, 5}, {"a", "b"})


def test_the_seed_fixes_the_trials_and_none_comes_twice():
    search = {"C": {"log_uniform": [0.1, 10]}}
    assert drawn(5, **search) == drawn(9, **search)[:5] != drawn(5, seed=2, **search)
    assert sorted(each["k"] for each in drawn(10, k=[1, 2, 3])) == [1, 2, 3]


@pytest.mark.parametrize(
    ("tune", "message"),
    [
        ({"search": {"confidence": {"uniform": [0.1, 0.5]}}}, "needs 'strategy: random'"),
        ({"search": {"min_rows": [2, 4]}, "strategy": "random"}, "number of 'trials'"),
        ({"search": {"min_rows": [2, 4]}, "trials": 2}, "go with 'strategy: random'"),
        ({"search": {"min_rows": {"log_uniform": [0, 9]}}}, "must be above 0"),
        ({"search": [{"min_rows": 2}, {"min_row": 4}]}, "min_row"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(plan, tune, message):
    with pytest.raises(InputError, match=message):
        plan({"learners": {"c45": {"tune": tune}}})


def test_the_report_shows_the_parameters_of_the_chosen_setting(workdir):
    settings = [{"min_rows": 500, "confidence": 0.1}, {"min_rows": 3, "confidence": 0.4}]
    workdir.study(PAIRS, learners={"c45": {"tune": {"search": settings}}}).steps()
    chosen = workdir.table("tuning").set_index("parameter")["chosen"]
    assert set(chosen.items()) == {("confidence", "0.4 (6)"), ("min_rows", "3 (6)")}


@pytest.mark.parametrize(
    ("name", "metric", "decoder"),
    [
        ("logistic.round_robin.none/threshold_vote", "error", "threshold_vote"),
        ("logistic.round_robin.none", "log_loss", "probabilities"),
    ],
)
def test_candidates_are_scored_through_the_decoder(plan, name, metric, decoder):
    """By votes, or by their shares, another C would win on these rows."""
    values = [0.001, 0.01, 0.1, 1, 10, 100]
    learners = {"logistic": {"tune": {"search": {"C": values}}}}
    study = plan({"methods": [name], "metric": metric, "learners": learners}).study
    (tuned,) = study.recipes.values()
    data = dataset(*noisy(n_classes=6))

    def best_through(part):
        fixed = replace(tuned, tuning=None, decoder=part)
        losses = []
        for value in values:
            truth, shares = [], []
            for fold in inner_folds(data, np.arange(len(data.labels)), 3, seed=1):
                model = fit(replace(fixed, params={"C": value}), data.take(fold.train), 1)
                truth.append(data.labels[fold.test])
                shares.append(model.classifier.predict(data.table.take(fold.test)).probabilities)
            truth, shares = np.concatenate(truth), np.vstack(shares)
            wrong = np.mean(shares.argmax(axis=1) != truth)
            losses.append(wrong if metric == "error" else log_loss(truth, shares))
        return values[np.argmin(losses)]

    chosen = fit(tuned, data, seed=1).searched.shared["C"]
    assert chosen == best_through(Part(DECODERS[decoder])) != best_through(None)


def test_a_holdout_chooses_on_the_last_of_three_inner_folds():
    data = dataset(*noisy())
    values = [1, 3, 9, 27]
    *_, fold = inner_folds(data, np.arange(len(data.labels)), 3, seed=1)
    errors = []
    for value in values:
        fixed = recipe("knn.native.none", {"n_neighbors": value})
        classifier = fit(fixed, data.take(fold.train), 1).classifier
        predicted = classifier.predict(data.table.take(fold.test)).labels
        errors.append(np.mean(predicted != data.labels[fold.test]))
    tuned = recipe("knn.native.none", search={"n_neighbors": values}, folds="holdout")
    chosen = fit(tuned, data, seed=1).searched.shared["n_neighbors"]
    assert errors[values.index(chosen)] == min(errors) < max(errors)
