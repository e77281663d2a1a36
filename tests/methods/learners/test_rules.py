import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import xlogy

from helpers import blobs, dataset, noisy, recipe
from rrlearn import RipperClassifier, SlipperClassifier
from rrlearn.data.table import numeric_table
from rrlearn.methods.fit import fit
from rrlearn.methods.learners import binning
from rrlearn.methods.learners.base import Problems, make_entries
from rrlearn.methods.learners.rules.grow import grow_rule, make_workspace
from rrlearn.methods.learners.rules.ripper import exception_bits, rule_bits


def test_one_real_threshold_that_extrapolates():
    X = pd.DataFrame({"x": np.arange(200.0)})
    model = RipperClassifier(random_state=0).fit(X, X.x >= 73)
    (threshold,) = re.findall(r"if x <= (\d+) then False", model.describe())
    assert 70 <= int(threshold) <= 72
    assert model.predict(pd.DataFrame({"x": [-50.0, 500.0]})).tolist() == [False, True]


@pytest.mark.parametrize("learner", [RipperClassifier, SlipperClassifier])
def test_learns_a_disjunction_over_numbers_and_categories(learner):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.integers(10, size=2000), "b": rng.choice(list("pqrs"), 2000)})
    y = ((X.a >= 7) & (X.b == "p")) | (X.a <= 0)
    assert learner(random_state=0).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) == 1


def test_rules_print_with_names_and_coverage():
    X = pd.DataFrame({"colour": ["red"] * 10 + ["blue"] * 30})
    text = RipperClassifier(random_state=0).fit(X, ["rose"] * 10 + ["sky"] * 30).describe()
    assert "if colour = red then rose  (10 right, 0 wrong)" in text
    assert "else the rest  (30 right, 0 wrong)" in text


def test_a_missing_value_fails_every_condition():
    for sizes in [(10, 30), (30, 10)]:
        model = RipperClassifier(random_state=0).fit(*blobs(*sizes))
        assert model.predict([[np.nan]]) == np.argmax(sizes)


def test_the_description_length_stops_rules_on_noise():
    rng = np.random.default_rng(0)
    model = RipperClassifier(random_state=0).fit(rng.random((600, 5)), rng.random(600) < 0.25)
    assert model.describe().count("if ") == 0


def test_the_default_rule_has_laplaces_confidence():
    model = RipperClassifier(random_state=0).fit(*blobs(10, 30))
    assert model.predict_proba([[0], [100]]).max(axis=1) == pytest.approx([11 / 12, 31 / 32])


@pytest.mark.parametrize("learner", [RipperClassifier, SlipperClassifier])
def test_weights_decide_between_conflicting_rows(learner):
    X, y = np.repeat([0.0, 0.0, 1.0], 30)[:, None], np.repeat([0, 1, 0], 30)
    for weight, expected in [(0.2, 0), (5, 1)]:
        model = learner(random_state=0).fit(
            X, y, np.where(y == 1, weight, 1) * np.repeat([1, 1, 9], 30)
        )
        assert model.predict([[0.0]]) == expected


def test_description_lengths_match_the_formulas():
    def subset(n, k, q):
        return -(xlogy(k, q) + xlogy(n - k, 1 - q)) / np.log(2)

    assert rule_bits(4, 50) == pytest.approx((2 + 2 + subset(50, 4, 4 / 50)) / 2)
    # 100 rows, 30 positive; the rules cover 25, of which 5 wrongly.
    expected = np.log2(101) + subset(25, 5, 5 / 25) + subset(75, 10, 0.7 * 15 / 75)
    assert exception_bits(np.array([70.0, 30.0]), np.array([5.0, 20.0])) == pytest.approx(expected)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.booleans())
def test_the_first_condition_is_the_best_by_exhaustive_search(seed, foil):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((60, 3)) < 0.1, np.nan, rng.integers(12, size=(60, 3)))
    y, weights = (rng.random(60) < 0.3 + np.nan_to_num(X[:, 0]) / 30), rng.random(60) + 0.5

    def worth(covered):
        p, t = weights[covered & y].sum(), weights[covered].sum()
        if not foil:
            return np.sqrt(p) - np.sqrt(weights[covered & ~y].sum())
        before = (weights[y].sum() + 1) / (weights.sum() + 1)
        return p * np.log((p + 1) / (t + 1) / before) if p >= 2 else 0

    splits = [x <= v for x in X.T for v in np.unique(x) if v < np.nanmax(x)]
    splits += [x >= v for x in X.T for v in np.unique(x) if v > np.nanmin(x)]
    bins, entries = binning.bin_table(numeric_table(X)), make_entries(y, weights)
    work = make_workspace(bins, Problems.single(entries, 0))
    column, low, high = grow_rule(work, entries, work.rule[:0], foil)[0]
    codes = bins.by_column[column]
    assert worth((low <= codes) & (codes <= high)) == pytest.approx(max(map(worth, splits)))


def test_slipper_beats_ripper_on_an_oblique_boundary():
    X = np.random.default_rng(0).normal(size=(3000, 4))
    y = X.sum(axis=1) > 0
    ripper, slipper = (
        learner(random_state=0).fit(X[:500], y[:500]).score(X[500:], y[500:])
        for learner in (RipperClassifier, SlipperClassifier)
    )
    assert slipper > ripper + 0.03


def test_slipper_stops_early_on_an_easy_problem():
    assert SlipperClassifier(random_state=0).fit(*blobs(40, 60)).describe().count("if ") <= 2


@pytest.mark.parametrize("dependence", ["groups", "times"])
def test_slippers_inner_folds_respect_groups_and_time(dependence):
    # Each unit's rows are copies with a random label. Only a fold that parts a unit rewards the
    # rules that memorize it.
    rng = np.random.default_rng(0)
    units = np.arange(60).repeat(10)
    X, y = rng.normal(size=(60, 5))[units], rng.integers(2, size=60)[units]

    def rules(**structure):
        method = recipe("slipper.ordered.none")
        fits = [fit(method, dataset(X, y, **structure), seed) for seed in range(5)]
        return np.mean([each.classifier.parts()[0].sizes()[0, 0] for each in fits])

    assert rules(**{dependence: units}) < 0.7 * rules()


def test_slipper_fits_rows_of_a_single_group():
    X, y = blobs(40, 60)
    data = dataset(X, y, groups=np.zeros(100, int))
    classifier = fit(recipe("slipper.ordered.none"), data, 0).classifier
    assert (classifier.predict(data.table).labels == y).all()


def test_binning_many_values_keeps_the_accuracy(monkeypatch):
    X, y = noisy(rows=16000)
    binned = RipperClassifier(random_state=0).fit(X[:8000], y[:8000]).score(X[8000:], y[8000:])
    monkeypatch.setattr("rrlearn.data.table.MAX_EXACT_VALUES", 10**9)
    exact = RipperClassifier(random_state=0).fit(X[:8000], y[:8000]).score(X[8000:], y[8000:])
    assert binned > exact - 0.015


def test_a_damaged_cache_of_machine_code_is_compiled_again(tmp_path):
    script = "import numpy; from rrlearn.support.jit import with_room; with_room(numpy.ones(1), 2)"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=env, check=True)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    subprocess.run([sys.executable, "-c", script], env=env, check=True)
    assert index.stat().st_size
