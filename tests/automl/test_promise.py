"""The promised interval holds the error on really new rows. benchmarks/promise.py tries more."""

import pytest

import simulated

pytestmark = pytest.mark.slow

METHODS = ["rfm.native.none", "few_trees.native.none"]  # which random folds flatter most


@pytest.mark.parametrize("kind", simulated.KINDS)
def test_the_interval_covers_the_real_error(kind):
    outcomes = [simulated.promise_and_truth(kind, seed, METHODS) for seed in range(8)]
    assert sum(low <= error <= high for low, high, error in outcomes) >= 7
