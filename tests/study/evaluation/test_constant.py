import numpy as np
import pytest

from helpers import dataset, evaluated, noisy, recipe
from rrlearn.methods.fit import fit
from rrlearn.study.evaluation.evaluate import count_constant


def with_small_classes(rows=600):
    X, y = noisy(4, rows=rows)
    y[:2], y[2:4] = 4, 5
    return dataset(X, y)


@pytest.mark.parametrize(
    "method",
    [
        "c45.round_robin.none",
        "c45.round_robin.boosting",
        "ripper.one_vs_all.none",
        "knn.round_robin.none",
        "xgboost.round_robin.none",
    ],
)
def test_the_count_is_that_of_scoring_all_rows_by_all_models(method):
    data = with_small_classes()
    (models,) = fit(recipe(method), data, seed=1).classifier.parts()
    scores = models.score_all(models.view(data.table), np.arange(len(data.labels)))
    expected = sum(len(np.unique(own)) == 1 for own in scores)
    assert 0 < expected < len(models)
    assert count_constant(models, data.table) == expected


def test_a_tree_is_constant_if_it_has_no_condition():
    data = with_small_classes()
    (trees,) = fit(recipe("c45.round_robin.none"), data, seed=1).classifier.parts()
    assert count_constant(trees, data.table) == (trees.sizes()[:, 1] == 0).sum()


@pytest.mark.parametrize(
    ("method", "count"),
    [
        ("majority.round_robin.none", 6),
        ("majority.one_vs_all.bagging", 40),
        ("svm.round_robin.none", 0),
        ("majority.native.none", None),
    ],
)
def test_each_fold_records_its_constant_binary_models(method, count):
    _, evaluation = evaluated(dataset(*noisy(4, rows=200)), recipe(method), n_folds=2)
    records = evaluation.predictions.record["folds"]["default"]
    assert [record.get("constant_models") for record in records] == [count, count]
