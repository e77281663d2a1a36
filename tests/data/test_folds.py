from dataclasses import replace

import numpy as np
import pytest

from helpers import blobs, dataset
from rrlearn.data.folds import (
    Sample,
    assign_folds,
    build_folds,
    inner_folds,
    load_folds,
    splits,
    stratified_sample,
)


@pytest.mark.parametrize("seed", range(20))
def test_folds_are_stratified_and_test_each_row_once(seed):
    rng = np.random.default_rng(seed)
    data, k = dataset(*blobs(*rng.integers(1, 40, rng.integers(2, 9)), 12)), rng.integers(2, 11)
    folds = assign_folds(data, k, seed)
    counts = np.array([np.bincount(folds[data.labels == c], minlength=k) for c in set(data.labels)])
    assert np.ptp(counts, axis=1).max() <= 1
    assert np.ptp(counts.sum(axis=0)) <= 1
    for _, train, test in splits(data, folds):
        assert sorted([*train, *test]) == list(range(len(folds)))
    assert (folds == assign_folds(data, k, seed)).all()
    assert (folds != assign_folds(data, k, seed + 1)).any()


def test_every_class_may_be_smaller_than_the_number_of_folds():
    assert np.bincount(assign_folds(dataset(*blobs(*[5] * 40)), 10, 0)).tolist() == [20] * 10


def test_a_group_is_never_on_both_sides():
    groups = np.random.default_rng(0).integers(12, size=100)
    data = dataset(*blobs(50, 50), groups=groups)
    parts = list(splits(data, assign_folds(data, 5, 0)))
    assert len(parts) == 5
    assert not any(set(groups[train]) & set(groups[test]) for _, train, test in parts)


def test_folds_in_time_train_only_on_the_past():
    times = np.random.default_rng(0).integers(30, size=100)
    data = dataset(*blobs(50, 50), times=times)
    parts = list(splits(data, assign_folds(data, 4, 0)))
    assert len(parts) == 4
    assert all(times[train].max() < times[test].min() for _, train, test in parts)


def test_a_sample_keeps_the_classes_in_proportion():
    labels = blobs(600, 300, 100)[1]
    assert np.bincount(labels[stratified_sample(labels, 100, 0)]).tolist() == [60, 30, 10]


def test_inner_folds_keep_the_copies_of_a_row_together():
    rows = np.random.default_rng(0).integers(100, size=100)
    folds = list(inner_folds(dataset(*blobs(50, 50)), rows, 3, 0))
    assert sorted(place for fold in folds for place in fold.test) == list(range(100))
    assert not any(set(rows[fold.train]) & set(rows[fold.test]) for fold in folds)


@pytest.mark.parametrize("changes", [{}, {"n_train": 750}, {"times": np.arange(1000)}])
def test_folds_of_a_sample_use_its_rows_alone(tmp_path, changes):
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [700, 200, 100]))
    data = replace(dataset(np.zeros((1000, 1)), labels), **changes)
    data.save(tmp_path / "table")
    sample = Sample(size=100, seed=1)
    rows = sample.rows_of(data)
    assert len(rows) == 100
    assert np.bincount(labels[rows]).tolist() == [70, 20, 10]
    assert set(rows) != set(Sample(size=100, seed=2).rows_of(data))
    for seed in range(2):
        n_folds = None if data.n_train else 5
        paths = {"table": tmp_path / "table", "folds": tmp_path / "folds"}
        build_folds(**paths, n_folds=n_folds, seed=seed, sample=sample)
        folds = load_folds(paths["folds"], data)
        assert {row for fold in folds for row in (*fold.train, *fold.test)} == set(rows)
        assert not data.n_train or len(folds[0].test) == pytest.approx(25, abs=2)
