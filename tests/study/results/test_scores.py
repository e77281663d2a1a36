from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import calibration
from sklearn.metrics import balanced_accuracy_score, f1_score, top_k_accuracy_score

from helpers import dataset
from invented import FOLDS, invent, wrong_on
from rrlearn.automl.diagnostics import Confusion
from rrlearn.methods.metrics.labels import ERROR
from rrlearn.methods.names import MethodId
from rrlearn.study.description import Cell, Origin, Status
from rrlearn.study.evaluation.predictions import Predictions
from rrlearn.study.names import DatasetId
from rrlearn.study.results.runs import Run, Runs, calibration_counts, calibration_curve

A, B, C = (MethodId("c45", name) for name in ("native", "round_robin", "one_vs_all"))
TABLE = DatasetId("t", "cv")


def test_metrics_equal_scikit_learns():
    labels = np.arange(1000) % 3
    predicted = wrong_on(labels, 3, 0.3, "x")
    row = invent({(*TABLE, A): predicted}).results.iloc[0]
    assert (row["errors"], row["n_test"], row["fit_cpu_s"]) == (300, 1000, 5)
    assert row["balanced_accuracy_pct"] == pytest.approx(
        100 * balanced_accuracy_score(labels, predicted)
    )
    assert row["macro_f1_pct"] == pytest.approx(100 * f1_score(labels, predicted, average="macro"))
    assert (row["error_low_pct"], row["error_high_pct"]) == pytest.approx((27.24, 32.91), abs=0.01)


def run_of(labels, probabilities):
    return Run(
        labels,
        probabilities.argmax(axis=1),
        probabilities,
        labels,
        labels,
        np.ones(len(labels)),
        np.arange(len(labels)),
        [],
    )


def random_predictions():
    rng = np.random.default_rng(0)
    return rng.integers(6, size=500), rng.dirichlet(np.ones(6), 500)


def test_rankings_equal_scikit_learns_and_share_tied_places():
    labels, probabilities = random_predictions()
    for k in (1, 2, 3):
        expected = top_k_accuracy_score(labels, probabilities, k=k)
        assert run_of(labels, probabilities).top(k) == pytest.approx(expected)
    tied = run_of(np.array([3]), np.array([[0.25 + 1e-7, 0.25, 0.25, 0.25]]))
    assert [tied.top(k) for k in (1, 2, 4)] == pytest.approx([0, 1 / 3, 1])


def test_pooled_calibration_equals_scikit_learns():
    labels, probabilities = random_predictions()
    parts = [run_of(labels[rows], probabilities[rows]) for rows in (slice(100), slice(100, None))]
    data = dataset(probabilities, labels)
    counts = [calibration_counts(Runs(data, {A: [run]}, {}, {}), A, ERROR) for run in parts]
    curve = calibration_curve(pd.concat(counts))
    whole = run_of(labels, probabilities)
    right, probability = calibration.calibration_curve(
        ~whole.wrong, whole.confidence, n_bins=10, strategy="uniform"
    )
    assert curve["right"].tolist() == pytest.approx(right)
    assert curve["probability"].tolist() == pytest.approx(probability)


def test_a_confusion_table_keeps_the_order_of_the_classes_and_the_untested_ones():
    confusion = Confusion(
        A, ["z", "y", "x"], np.array([[0, 0, 2], [0, 0, 0], [1, 0, 3]]), np.array([2, 0, 4])
    )
    again = Confusion.from_table(confusion.to_table())
    assert (again.classes, again.counts.tolist()) == (confusion.classes, confusion.counts.tolist())


def test_folds_in_several_files_give_the_same_tables():
    labels = np.arange(1000) % 3
    errors = {(*TABLE, A): labels, (*TABLE, B): 0.2}
    whole = invent(errors, comparisons=((B, A),))
    split = invent(errors, comparisons=((B, A),))
    parts = []
    for origin, (columns, record) in split.predicted[TABLE]:
        one_fold = record | {"folds": {"default": record["folds"]["default"][:1]}}
        # Each method lists its parts in another order, and one of them holds no fold.
        for fold in np.roll(np.arange(FOLDS + 1), len(parts) // 2):
            own = {name: column[columns["fold"] == fold] for name, column in columns.items()}
            part = Predictions(own, one_fold) if fold < FOLDS else Predictions({}, {"folds": {}})
            parts.append((origin, part))
    split.predicted[TABLE] = parts
    for name, table in vars(whole.scores[0]).items():
        pd.testing.assert_frame_equal(getattr(split.scores[0], name), table)


def test_repeats_are_averaged():
    analysis = invent({(*TABLE, A): 0.3, (*TABLE, B): 0.1}, repeats=2)
    (_, first), (_, second) = analysis.predicted[TABLE]
    analysis.predicted[TABLE] = [(Origin(A, 1), first), (Origin(A, 0), second)]
    (row,) = analysis.results.itertuples()
    assert (row.repeats, row.error_pct) == (2, pytest.approx(20))
    assert analysis.scores[0].losses["loss"].tolist() == pytest.approx([0.1, 0.3])


def test_results_follow_the_study_and_end_in_the_unfinished_cells():
    errors = {(name, "cv", method): 0.1 for method in (B, A) for name in "ut"}
    analysis = invent(errors)
    cells = (Cell(TABLE, C, Status.FAILED), *analysis.study.cells)
    analysis.study = replace(analysis.study, cells=cells)
    results = analysis.results
    assert results["dataset"].tolist() == list("ututt")
    assert results["method"].tolist() == [B, B, A, A, C]
    assert results["status"].tolist() == ["done"] * 4 + ["failed"]


def test_folds_that_never_vary_give_a_tie_or_a_note():
    labels = np.arange(1000) % 3
    worse = np.where(np.arange(1000) < 10, (labels + 1) % 3, labels)
    errors = {(*TABLE, A): labels, (*TABLE, B): labels, (*TABLE, C): worse}
    tests = invent(errors, comparisons=((B, A), (C, A))).scores[0].tests
    tie, gap = tests[tests["second"] == A].to_dict("records")
    assert (tie["outcome"], tie["corrected_t_p"], tie["agreement_pct"]) == ("equivalent", 1, 100)
    assert (gap["difference_pct"], gap["note"]) == (1, "the same on all folds")


def test_skipped_candidates_are_counted():
    records = {A: [{"skipped": ["k = 9: too many"] * (fold < 2)} for fold in range(5)]}
    skipped = invent({(*TABLE, A): 0.1}, records=records).scores[0].skipped
    assert skipped[["note", "folds"]].to_numpy().tolist() == [["k = 9: too many", 2]]


def test_a_value_on_the_edge_of_its_range_is_flagged():
    inside = {"parameters": {"C": 2}, "edges": []}
    on_edge = {"parameters": {"C": 4}, "edges": ["C"]}
    records = {A: [{"searches": [search]} for search in [inside] * 3 + [on_edge] * 2]}
    analysis = invent({(*TABLE, A): 0.1}, records=records)
    chosen = analysis.scores[0].tuning[["value", "folds", "on_edge"]]
    assert chosen.to_numpy().tolist() == [["2", 3, False], ["4", 2, True]]
