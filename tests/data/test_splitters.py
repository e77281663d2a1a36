import numpy as np
import pytest

from helpers import blobs, dataset
from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import ByGroup, ByGroupAndTime, ByTime, Given, Random

LABELS = blobs(50, 50)[1]


@pytest.mark.parametrize("seed", range(20))
def test_random_folds_are_stratified_and_test_each_row_once(seed):
    rng = np.random.default_rng(seed)
    _, labels = blobs(*rng.integers(1, 40, rng.integers(2, 9)), 12)
    k = rng.integers(2, 11)
    folds = Random().assign(labels, k, seed)
    counts = np.array([np.bincount(folds[labels == c], minlength=k) for c in set(labels)])
    assert np.ptp(counts, axis=1).max() <= 1
    assert np.ptp(counts.sum(axis=0)) <= 1
    for _, train, test in Random().folds(folds):
        assert sorted([*train, *test]) == list(range(len(folds)))
    assert (folds == Random().assign(labels, k, seed)).all()
    assert (folds != Random().assign(labels, k, seed + 1)).any()


def test_every_class_may_be_smaller_than_the_number_of_folds():
    assert np.bincount(Random().assign(blobs(*[5] * 40)[1], 10, 0)).tolist() == [20] * 10


def test_a_group_is_never_on_both_sides():
    groups = np.random.default_rng(0).integers(12, size=100)
    folds = list(ByGroup(groups).split(LABELS, 5, 0))
    assert len(folds) == 5
    assert not any(set(groups[train]) & set(groups[test]) for _, train, test in folds)


@pytest.mark.parametrize("seed", range(10))
def test_a_class_of_two_groups_is_always_trained_on(seed):
    groups = np.arange(120) // 6
    labels = groups // 2
    for fold in ByGroup(groups).split(labels, 5, seed):
        assert set(labels[fold.train]) == set(labels)


def test_folds_in_time_train_on_all_of_the_past_and_nothing_else():
    times = np.random.default_rng(0).integers(30, size=100)
    folds = list(ByTime(times).split(LABELS, 4, 0))
    assert len(folds) == 4
    for _, train, test in folds:
        assert train.tolist() == np.flatnonzero(times < times[test].min()).tolist()


@pytest.mark.parametrize("first_rows", [1, 50, 99])
def test_two_instants_give_one_fold_whatever_their_sizes(first_rows):
    (fold,) = ByTime(np.arange(100) >= first_rows).split(LABELS, 5, 0)
    assert (len(fold.train), len(fold.test)) == (first_rows, 100 - first_rows)


@pytest.mark.parametrize("groups", [np.arange(100) % 10, np.arange(100) // 4], ids=["all", "brief"])
def test_folds_by_group_and_time_test_later_rows_of_other_groups(groups):
    times = np.arange(100)
    folds = list(ByGroupAndTime(times, groups).split(LABELS, 5, 0))
    assert len(folds) == 5
    for _, train, test in folds:
        assert times[train].max() < times[test].min()
        assert not set(groups[train]) & set(groups[test])


def test_a_given_split_is_its_one_fold():
    (fold,) = Given(np.arange(100) >= 70).split(LABELS, 5, 0)
    assert (fold.train.tolist(), fold.test.tolist()) == (list(range(70)), list(range(70, 100)))


def test_a_data_set_keeps_both_splitters_and_its_rows_only_the_inner_one(tmp_path):
    rows = dataset(*blobs(50, 50))
    inner = ByGroupAndTime(np.arange(100), np.arange(100) % 7)
    outer = ByTime(np.arange(100)[::-1])
    data = Dataset(rows.table, rows.labels, rows.classes, splitter=inner, tested_by=outer)
    data.save(tmp_path / "data")
    loaded = Dataset.load(tmp_path / "data")
    assert loaded.checksum() == data.checksum() != rows.checksum()
    assert loaded.outer_splitter.times[0] == 99
    taken = loaded.take(np.array([8, 9])).outer_splitter
    assert (taken.times.tolist(), taken.groups.tolist()) == ([8, 9], [1, 2])
