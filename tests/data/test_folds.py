from dataclasses import replace

import numpy as np
import pytest

from helpers import blobs, dataset
from rrlearn.data.dataset import Folding, Sample, inner_folds, split, stratified_sample
from rrlearn.data.splitters import ByTime


def test_a_sample_keeps_the_classes_in_proportion():
    labels = blobs(600, 300, 100)[1]
    assert np.bincount(labels[stratified_sample(labels, 100, 0)]).tolist() == [60, 30, 10]


def test_inner_folds_keep_the_copies_of_a_row_together():
    rows = np.random.default_rng(0).integers(100, size=100)
    folds = list(inner_folds(dataset(*blobs(50, 50)), rows, 3, 0))
    assert sorted(place for fold in folds for place in fold.test) == list(range(100))
    assert not any(set(rows[fold.train]) & set(rows[fold.test]) for fold in folds)


@pytest.mark.parametrize("changes", [{}, {"n_train": 750}, {"splitter": ByTime(np.arange(1000))}])
def test_folds_of_a_sample_use_its_rows_alone(changes):
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [700, 200, 100]))
    data = replace(dataset(np.zeros((1000, 1)), labels), **changes)
    sample = Sample(size=100, seed=1)
    rows = sample.rows_of(data)
    assert len(rows) == 100
    assert np.bincount(labels[rows]).tolist() == [70, 20, 10]
    assert set(rows) != set(Sample(size=100, seed=2).rows_of(data))
    for seed in range(2):
        n_folds = None if data.n_train else 5
        folds = data.folds(split(data, Folding(n_folds, seed, sample)))
        assert {row for fold in folds for row in (*fold.train, *fold.test)} == set(rows)
        assert not data.n_train or len(folds[0].test) == pytest.approx(25, abs=2)
