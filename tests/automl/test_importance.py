from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from helpers import dataset, recipe
from rrlearn.automl.blend import Mixture
from rrlearn.automl.diagnostics import MAX_COLUMNS, measure_importance
from rrlearn.automl.model.fitting import BlendMember
from rrlearn.data.dataset import Folding, split
from rrlearn.data.table import Column, DatePart
from rrlearn.methods.names import MethodId
from rrlearn.methods.temperature import Scaling


def importances(data, name):
    method = MethodId.parse(name)
    fold = data.folds(split(data, Folding(2)))[-1]
    members = [BlendMember(method, 1.0, recipe(name))]
    rows = measure_importance(data, fold, members, Mixture([Scaling(1, 0.1)], [1.0]), seed=0)
    return pd.DataFrame(rows).set_index("column")


def test_a_column_that_a_model_only_memorized_does_not_matter():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 2))
    y = (X[:, 1] + rng.normal(scale=0.5, size=1000) > 0).astype(int)
    table = importances(dataset(X, y), "random_forest.native.none")
    assert table.loc["x1", "low"] > 0.3
    assert table.loc["x0", "low"] < 0 < table.loc["x0", "high"]
    assert table.loc["x1", "error_pct"] == pytest.approx(50 - 20, abs=8)


def test_a_dates_parts_are_shuffled_together():
    X = np.random.default_rng(0).normal(size=(200, 3))
    data = dataset(X, (X[:, 0] + X[:, 1] > 0).astype(int))
    parts = [Column(part, date=DatePart("when", part, None)) for part in ("day", "hour")]
    data = replace(data, table=replace(data.table, columns=(*parts, Column("other"))))
    assert list(importances(data, "logistic.native.none").index) == ["when", "other"]


def test_of_a_wide_table_the_telling_column_is_among_those_tried():
    X = np.random.default_rng(0).normal(size=(200, 3 * MAX_COLUMNS))
    table = importances(dataset(X, (X[:, 250] > 0).astype(int)), "c45.native.none")
    assert len(table) == MAX_COLUMNS
    assert table.index[0] == "x250"
