import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy

from helpers import blobs, noisy
from rrlearn import C45Classifier
from rrlearn.data.table import numeric_table
from rrlearn.methods.learners.base import Problems, make_entries
from rrlearn.methods.learners.binning import bin_table
from rrlearn.methods.learners.trees.prune import leaf_estimate, normal_deviate
from rrlearn.methods.learners.trees.split import choose_test, make_search

WEATHER = """sunny 85 85 no stay, sunny 80 90 yes stay, overcast 83 86 no play, rain 70 96 no play,
rain 68 80 no play, rain 65 70 yes stay, overcast 64 65 yes play, sunny 72 95 no stay,
sunny 69 70 no play, rain 75 80 no play, sunny 75 70 yes play, overcast 72 90 yes play,
overcast 81 75 no play, rain 71 91 yes stay"""


def test_grows_quinlans_tree_for_the_weather():
    rows = [row.split() for row in WEATHER.split(",")]
    X = pd.DataFrame(rows, columns=["outlook", "heat", "humidity", "windy", "y"])
    X = X.astype({"heat": int, "humidity": int})
    text = C45Classifier().fit(X.drop(columns="y"), X.y).describe()
    assert [line.strip() for line in text.splitlines()[1:]] == [
        "outlook = overcast: play  (100% of 4)",
        "outlook = rain",
        "|  windy = no: play  (100% of 3)",
        "|  windy = yes: stay  (100% of 2)",
        "outlook = sunny",
        "|  humidity <= 75: play  (100% of 2)",
        "|  humidity > 75: stay  (100% of 3)",
    ]


@pytest.mark.parametrize(("rows", "errors", "limit"), [(6, 0, 1.238), (16, 1, 2.507)])
def test_error_limits_are_those_of_c45(rows, errors, limit):
    estimate = leaf_estimate(float(rows), float(errors), 0.25, normal_deviate(0.25))
    assert estimate == pytest.approx(limit, abs=1e-3)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.integers(0, 10**6), st.integers(2, 5))
def test_each_gain_equals_an_exhaustive_search(seed, n_classes):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(80) % n_classes)
    X = np.round(y[:, None] * rng.random(3) * 3 + rng.normal(size=(80, 3)), 1)
    X[rng.random(X.shape) < 0.1] = np.nan
    weights = rng.random(80) + 0.5
    entries = make_entries(y, weights)
    search = make_search(bin_table(numeric_table(X)), Problems.single(entries, 0, n_classes), 2.0)
    choose_test(search, entries, np.bincount(y, weights), 10.0)

    def bits(rows):
        return weights[rows].sum() * entropy(np.bincount(y[rows], weights[rows]), base=2)

    for x, gain in zip(X.T, search.gains, strict=True):
        known = ~np.isnan(x)
        least = max(2, 0.1 * weights[known].sum() / n_classes)
        sides = [(x <= v, x > v) for v in np.unique(x[known])]
        after = [bits(a) + bits(b) for a, b in sides if min(weights @ a, weights @ b) >= least]
        expected = (bits(known) - min(after) - np.log2(len(after))) / weights.sum()
        assert max(gain, 0) == pytest.approx(max(expected, 0))


def test_a_missing_value_goes_down_all_branches():
    model = C45Classifier().fit(*blobs(10, 30, 60))
    assert model.predict_proba([[np.nan]])[0] == pytest.approx([0.1, 0.3, 0.6])


def test_an_unseen_category_is_predicted_by_its_node():
    X = pd.DataFrame({"kind": list("a" * 10 + "b" * 30)})
    model = C45Classifier().fit(X, X.kind)
    assert model.predict_proba(pd.DataFrame({"kind": ["z"]}))[0] == pytest.approx([0.25, 0.75])


def test_pruning_removes_a_tree_grown_on_noise():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(list("abc"), (500, 6)))
    assert "always" in C45Classifier().fit(X, rng.random(500) < 0.1).describe()


def test_a_weight_counts_as_that_many_rows():
    X, y = noisy()
    counts = np.random.default_rng(0).integers(1, 4, len(y))
    weighted, repeated = C45Classifier().fit(X, y, counts), C45Classifier()
    repeated.fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert weighted.describe() == repeated.describe()
