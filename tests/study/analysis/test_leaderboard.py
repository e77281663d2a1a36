"""The ranking of all methods."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from invented import FOLDS, invent
from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.leaderboard import rank_methods
from rrlearn.study.analysis.results import Traits
from rrlearn.study.description import Cell, Status
from rrlearn.study.names import DatasetId
from rrlearn.study.report.sections import leaderboard
from rrlearn.study.report.words import Words
from rrlearn.study.stats.effects import mean_ranks

NATIVE, PAIRWISE, REST = (MethodId("c45", name) for name in ("native", "round_robin", "one_vs_all"))


def test_a_mean_ranks_interval_is_scipys_bootstrap_over_the_data_sets():
    losses = pd.DataFrame(np.random.default_rng(0).normal([0, 0.5, 1, -1], size=(40, 4)))
    ranks = stats.rankdata(losses, axis=1)
    theirs = stats.bootstrap((ranks,), np.mean, method="percentile", rng=1).confidence_interval
    ours = mean_ranks(losses)
    assert list(ours.index) == list(np.argsort(ranks.mean(axis=0)))
    assert (
        pytest.approx(np.array(theirs), abs=0.05) == ours.sort_index()[["low", "high"]].to_numpy().T
    )


def test_each_range_of_classes_has_its_own_best_method_and_scheme():
    few = {NATIVE: 0.1, PAIRWISE: 0.2, REST: 0.3}
    many = {NATIVE: 0.4, PAIRWISE: 0.2, REST: 0.3}
    classes = [9] * 7 + [10] * 5 + [20] * 6
    errors = {
        (f"t{number}", "cv", method): error
        for number, count in enumerate(classes)
        for method, error in (few if count < 10 else many).items()
    }
    slow = {REST: [{"fit_cpu_s": 3.9}] * FOLDS}
    findings = invent(errors, records=slow).findings
    results = findings.results
    traits = dict(zip(results.datasets, (Traits(each, 0, False) for each in classes), strict=True))
    board = rank_methods(results, traits)

    assert board.places["method"].tolist() == [PAIRWISE, NATIVE, REST]
    assert board.places["cpu_s"].tolist() == pytest.approx([5.5, 5.5, 20])
    places = board.places_by_classes.set_index(["classes", "place"])
    assert places["n_datasets"].groupby("classes").max().to_dict() == {
        "2–9 classes": 7,
        "20–100 classes": 6,
    }
    assert places.loc[("2–9 classes", 1), "method"] == NATIVE
    last = places.loc[("20–100 classes", 3)]
    assert (last["method"], last["typical"]) == (NATIVE, pytest.approx(400.5 / 200.5))

    words = Words(findings.study)
    *_, schemes = leaderboard.best(replace(findings, leaderboard=board), words)
    (row,) = schemes.grid(words).rows
    texts = [cell.text for cell in row]
    assert texts == ["C4.5", "native: 10.0 %, 5.50 s", "round robin: 20.0 %, 5.50 s"]


@pytest.mark.parametrize(
    ("rival", "advice"),
    [
        ([0.17, 0.18, 0.19, 0.2, 0.21, 0.22, 0.23, 0.24], "native †: 20.5 %, 1.00 s"),
        ([0.1, 0.15, 0.19, 0.3, 0.3, 0.3, 0.4, 0.4], "round robin ‡: 20.0 %, 5.50 s"),
        ([0.21] * 8, "round robin: 20.0 %, 5.50 s"),
    ],
)
def test_of_schemes_that_tie_the_cheapest_is_advised(rival, advice):
    errors = {}
    for number, close in enumerate(rival):
        by_method = {PAIRWISE: 0.2, NATIVE: close, REST: 0.5}
        errors |= {(f"t{number}", "cv", method): error for method, error in by_method.items()}
    findings = invent(errors, records={NATIVE: [{"fit_cpu_s": 0.1}] * FOLDS}).findings
    words = Words(findings.study)
    *_, schemes = leaderboard.best(findings, words)
    assert schemes.grid(words).rows[0][1].text == advice


def test_a_scheme_that_was_too_costly_is_ranked_where_it_ran():
    others = [MethodId("svm", "native"), MethodId("knn", "native")]
    classes = [100] * 7 + [101, 500, 501]
    errors = {
        (f"t{number}", "cv", method): 0.1 if method == PAIRWISE else 0.3
        for number, method in product(range(len(classes)), [PAIRWISE, REST, *others])
    }
    costly = [Cell(DatasetId(f"t{n}", "cv"), PAIRWISE, Status.TOO_COSTLY) for n in (8, 9)]
    for cell in costly:
        del errors[*cell.dataset, cell.method]
    analysis = invent(errors, max_minutes=1)
    analysis.study = replace(analysis.study, cells=(*analysis.study.cells, *costly))
    results = analysis.findings.results
    traits = {DatasetId(f"t{n}", "cv"): Traits(each, 0, False) for n, each in enumerate(classes)}
    board = rank_methods(results, traits)
    assert PAIRWISE not in board.places["method"].tolist()
    best = board.schemes.query("place == 1")[["classes", "method", "n_datasets"]]
    assert best.to_numpy().tolist() == [
        ["20–100 classes", PAIRWISE, 7],
        ["101–500 classes", PAIRWISE, 1],
        ["over 500 classes", REST, 1],
    ]


def test_the_report_counts_constant_models_where_they_are_more_than_a_few():
    errors = {(name, "cv", method): 0.2 for name in "ab" for method in (PAIRWISE, REST)}
    records = {
        PAIRWISE: [{"models": 100, "constant_models": 81}] * FOLDS,
        REST: [{"models": 100, "constant_models": 5}] * FOLDS,
    }
    findings = invent(errors, records=records).findings
    words = Words(findings.study)
    (fold,) = leaderboard.constant_models(findings, words)
    _, table = fold.blocks
    (row,) = table.grid(words).rows
    assert [cell.text for cell in row] == ["C4.5 (round robin)", "2", "2", "a", "81"]
