"""The confidence from which a table's model aims at an error of 5 %."""

from dataclasses import replace

import numpy as np
import pytest

from helpers import dataset
from rrlearn.automl.diagnostics import confident_rows
from rrlearn.study.results.runs import Run, Runs


def threshold_for(confidence, is_wrong, tested_wrong=None):
    rows = np.arange(len(confidence))
    truth = np.zeros(len(rows), int)
    probabilities = np.column_stack([confidence, 1 - confidence])
    weights = np.ones(len(rows))
    run = Run(truth, is_wrong.astype(int), probabilities, rows, rows % 5, weights, rows, [])
    tested = run if tested_wrong is None else replace(run, predicted=tested_wrong.astype(int))
    runs = Runs(dataset(rows[:, None] * 1.0, rows % 2), {"model": [tested]}, {}, {})
    return confident_rows(run, tested, runs)


def test_calibrated_probabilities_give_the_threshold_that_theory_does():
    """With confidences uniform above c, the error is (1 − c) / 2."""
    rng = np.random.default_rng(0)
    confidence = rng.uniform(0.5, 1, 40_000)
    row = threshold_for(confidence, rng.random(40_000) > confidence)
    assert row.confidence == pytest.approx(0.9, abs=0.015)
    assert row.coverage_pct == pytest.approx(200 * (1 - row.confidence), abs=1)
    assert row.low_pct < row.error_pct < 5.3


def test_a_few_lucky_rows_give_no_threshold():
    confidence = np.linspace(0.5, 1, 100)
    assert threshold_for(confidence, np.arange(100) < 85) is None


def test_the_rows_that_measure_a_threshold_do_not_choose_it():
    confidence = np.linspace(0.5, 1, 1000)
    row = threshold_for(confidence, confidence < 0.75, confidence > 0)
    assert (row.confidence, row.error_pct) == (pytest.approx(0.74), 100)
