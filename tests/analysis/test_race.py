from dataclasses import replace

import numpy as np
import pytest

from invented import FOLDS, invent
from rrlearn.metrics.error import ERROR
from rrlearn.recommend.choice import decide
from rrlearn.recommend.race import run_race
from rrlearn.scoring.runs import Runs
from rrlearn.study.budget import Race
from rrlearn.study.names import MAJORITY, MethodId

TABLE = ("t", "cv")
GOOD, FAIR = MethodId("svm", "one_vs_all"), MethodId("svm", "round_robin")
NATIVE, SPLIT = MethodId("c45", "native"), MethodId("c45", "round_robin")


def runs_of(errors, **settings):
    analysis = invent({(*TABLE, method): error for method, error in errors.items()}, **settings)
    (predicted,) = analysis.predicted.values()
    return Runs.of(analysis.data, predicted)


def finalists(runs, available):
    race = Race({method: float(method != MAJORITY) for method in runs.by_method}, available)
    return {each.method for each in run_race(runs, ERROR, race) if each.is_finalist}


def test_the_leader_goes_on_first_and_a_learner_runs_both_ways_if_there_is_time():
    labels = np.arange(3000) % 3

    def wrong_on_first(percent):  # so that no method mends another's errors
        return np.where(np.arange(3000) < 30 * percent, (labels + 1) % 3, labels)

    errors = {MAJORITY: 0 * labels, NATIVE: wrong_on_first(40), SPLIT: wrong_on_first(45)}
    runs = runs_of(errors | {FAIR: wrong_on_first(30), GOOD: wrong_on_first(5)}, rows=3000)
    assert finalists(runs, available=0) == {MAJORITY, GOOD}
    assert finalists(runs, available=99) == {MAJORITY, GOOD, NATIVE, SPLIT}


def test_only_the_first_fold_decides():
    labels = np.arange(1000) % 3
    is_first = np.arange(1000) % FOLDS == 0
    errors = {GOOD: np.where(is_first, 0, labels), FAIR: np.where(is_first, labels, 0)}
    assert finalists(runs_of(errors), available=1) == {FAIR}


def test_the_promise_is_not_flattered_by_the_race():
    """Each of the methods guesses, so the true error is a half."""
    promised = {True: [], False: []}
    for seed in range(12):
        rng = np.random.default_rng(seed)
        guesses = {f"m{i}.native.none": rng.integers(2, size=100) for i in range(25)}
        runs = runs_of(guesses, rows=100, classes="ab")
        winners = {method: runs.by_method[method] for method in finalists(runs, available=2)}
        for has_raced, losses in promised.items():
            selected = decide(runs._replace(by_method=winners), ERROR, None, has_raced)
            losses.append(selected.expectation.loss)
    assert np.mean(promised[True]) == pytest.approx(0.5, abs=0.03)
    assert np.mean(promised[False]) < np.mean(promised[True]) - 0.02


def test_a_table_with_one_fold_still_gets_a_promise():
    runs = runs_of({GOOD: 0.2})
    (run,) = runs.by_method[GOOD]
    later = replace(run, fold=0 * run.fold)
    selected = decide(runs._replace(by_method={GOOD: [later]}), ERROR, None, has_raced=True)
    assert selected.expectation.loss == pytest.approx(0.2, abs=0.01)
