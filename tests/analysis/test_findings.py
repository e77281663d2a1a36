import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score, top_k_accuracy_score

from invented import invent, wrong_on
from rrlearn.analysis import comparisons, costs
from rrlearn.analysis.recommendation import recommend
from rrlearn.analysis.results import _runs
from rrlearn.analysis.tuning import chosen_parameters

A, B, C = "c45.native.none", "c45.round_robin.none", "c45.one_vs_all.none"
KEY = ("t", "cv")


def test_metrics_equal_scikit_learns(tmp_path):
    labels = np.arange(1000) % 3
    predicted = wrong_on(labels, 3, 0.3, "x")
    row = invent(tmp_path, {(*KEY, A): predicted}).table.iloc[0]
    assert (row["errors"], row["n_test"], row["fit_cpu_s"]) == (300, 1000, 5)
    assert row["balanced_accuracy_pct"] == pytest.approx(
        100 * balanced_accuracy_score(labels, predicted)
    )
    assert row["macro_f1_pct"] == pytest.approx(100 * f1_score(labels, predicted, average="macro"))
    assert (row["error_low_pct"], row["error_high_pct"]) == pytest.approx((27.24, 32.91), abs=0.01)


def ranked(labels, probabilities):
    columns = {"label": labels, "row": labels, "fold": labels}
    columns |= {"prediction:x": probabilities.argmax(axis=1), "probabilities:x": probabilities}
    return next(_runs(columns, {"folds": {"x": []}}))[1]


def test_rankings_equal_scikit_learns_and_share_tied_places():
    rng = np.random.default_rng(0)
    labels, probabilities = rng.integers(6, size=500), rng.dirichlet(np.ones(6), 500)
    for k in (1, 2, 3):
        expected = top_k_accuracy_score(labels, probabilities, k=k)
        assert ranked(labels, probabilities).top(k) == pytest.approx(expected)
    tied = ranked(np.array([3]), np.array([[0.25 + 1e-7, 0.25, 0.25, 0.25]]))
    assert [tied.top(k) for k in (1, 2, 4)] == pytest.approx([0, 1 / 3, 1])


def test_folds_that_never_vary_give_a_tie_or_a_note(tmp_path):
    labels = np.arange(1000) % 3
    worse = np.where(np.arange(1000) < 10, (labels + 1) % 3, labels)
    results = invent(tmp_path, {(*KEY, A): labels, (*KEY, B): labels, (*KEY, C): worse})
    tie, gap = comparisons.on_each_set(results, [(B, A), (C, A)]).to_dict("records")
    assert (tie["outcome"], tie["corrected_t_p"], tie["agreement_pct"]) == ("equivalent", 1, 100)
    assert (gap["difference_pct"], gap["note"]) == (1, "the same on all folds")


def test_a_large_p_is_not_equivalence_and_holm_covers_the_named_pairs(tmp_path):
    errors = {(f"t{i}", "cv", A): 0.2 for i in range(6)}
    errors |= {(f"t{i}", "cv", B): [0.1, 0.4][i % 2] for i in range(6)}
    errors |= {(f"t{i}", "cv", C): 0.1 - i / 100 for i in range(6)}
    table = comparisons.across_sets(invent(tmp_path, errors), [(B, A), (C, A), ("not.run.x", A)])
    assert table["outcome"].tolist() == ["undecided", "better"]
    assert table.loc[1, ["wilcoxon_p", "holm_p"]].tolist() == pytest.approx([2 / 64, 6 / 64])


def test_the_winners_score_is_corrected_for_being_picked(tmp_path):
    rng = np.random.default_rng(0)
    guesses = {(*KEY, f"m{i}.native.none"): rng.integers(2, size=200) for i in range(60)}
    chosen = recommend(invent(tmp_path, guesses, rows=200, classes="ab"))
    assert chosen.table["loss"].min() < 0.44
    assert chosen.loss == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    ("seconds", "error", "expected"), [(5, 0.1, A), (99, 0.1, B), (99, 0.2, A)]
)
def test_a_tie_goes_to_the_clearly_cheaper_method(tmp_path, seconds, error, expected):
    results = invent(tmp_path, {(*KEY, A): 0.099, (*KEY, B): error}, rows=20_000)
    results.table.loc[0, "fit_cpu_s"] = seconds
    assert recommend(results).arm == expected


def test_a_rare_class_does_not_flatter_the_quoted_score(tmp_path):
    labels = np.arange(41) % 40  # 39 classes of one row, and one of two
    predicted = np.where(labels == 0, 0, (labels + 1) % 40)
    results = invent(
        tmp_path, {(*KEY, A): predicted}, 41, list(map(str, range(40))), metric="balanced_accuracy"
    )
    assert recommend(results).loss == pytest.approx(39 / 40)


def test_groups_widen_the_interval(tmp_path):
    labels, groups = np.arange(1000) % 3, np.arange(1000) // 50
    errors = {(*KEY, A): np.where(groups < 6, (labels + 1) % 3, labels)}
    widths = [
        np.ptp(recommend(invent(tmp_path, errors, groups=x)).interval) for x in (None, groups)
    ]
    assert widths[1] > 4 * widths[0]


def test_a_value_on_the_edge_of_its_range_is_flagged(tmp_path):
    results = invent(tmp_path, {(*KEY, A): 0.1})
    results.study["recipes"][A]["tuning"] = {"search": [("C", [1, 4, 2])]}
    for record, value in zip(results.runs[KEY, A][0].records, (2, 2, 2, 4, 4), strict=True):
        record["chosen"] = {"C": value}
    chosen = chosen_parameters(results)[["value", "folds", "on_edge"]]
    assert chosen.to_numpy().tolist() == [[2, 3, False], [4, 2, True]]


def test_a_quadratic_learner_follows_the_cost_theory(tmp_path):
    lines = [(c, "one", n, c * n**2) for c in (4, 8) for n in (100, 400)]
    lines += [(c, B, 400, c * (c - 1) / 2 * c * (800 / c) ** 2) for c in (4, 8)]
    results = invent(tmp_path, {(*KEY, A): 0.1})
    results.timings["class_penalty"] = {
        "c45": pd.DataFrame(lines, columns=["classes", "fit", "rows", "s"])
    }
    table = costs.class_penalties(results)
    assert table["exponent"].tolist() == pytest.approx([2, 2])
    assert table["penalty"].tolist() == table["theory"].round(9).tolist() == [1.5, 1.75]
