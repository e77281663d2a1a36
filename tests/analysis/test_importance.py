from dataclasses import replace

import numpy as np
import pytest

from helpers import dataset, recipe
from rrlearn.data.table import Column, DatePart
from rrlearn.ensembles.blend import Mixture
from rrlearn.multiclass.temperature import Scaling
from rrlearn.pipeline.steps.training import build_folds
from rrlearn.recommend.blending import Formula
from rrlearn.recommend.importance import MAX_COLUMNS, measure_importance
from rrlearn.study.names import MethodId
from rrlearn.support.storage import read_table, write_table


def importances(folder, data, name):
    method = MethodId.parse(name)
    files = {role: folder / role for role in ("table", "folds", "members", "importance")}
    data.save(files["table"])
    build_folds(table=files["table"], folds=files["folds"], n_folds=2, seed=0)
    write_table(files["members"], Formula([method], Mixture([Scaling(1, 0.1)], [1.0])).to_table())
    measure_importance(**files, recipes={method: recipe(name)}, decoders={}, seed=0)
    return read_table(files["importance"]).set_index("column")


def test_a_column_that_a_model_only_memorized_does_not_matter(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 2))
    y = (X[:, 1] + rng.normal(scale=0.5, size=1000) > 0).astype(int)
    table = importances(tmp_path, dataset(X, y), "random_forest.native.none")
    assert table.loc["x1", "low"] > 0.3
    assert table.loc["x0", "low"] < 0 < table.loc["x0", "high"]
    assert table.loc["x1", "error_pct"] == pytest.approx(50 - 20, abs=8)


def test_a_dates_parts_are_shuffled_together(tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 3))
    data = dataset(X, (X[:, 0] + X[:, 1] > 0).astype(int))
    parts = [Column(part, date=DatePart("when", part, None)) for part in ("day", "hour")]
    data = replace(data, table=replace(data.table, columns=(*parts, Column("other"))))
    assert list(importances(tmp_path, data, "logistic.native.none").index) == ["when", "other"]


def test_of_a_wide_table_the_telling_column_is_among_those_tried(tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 3 * MAX_COLUMNS))
    table = importances(tmp_path, dataset(X, (X[:, 250] > 0).astype(int)), "c45.native.none")
    assert len(table) == MAX_COLUMNS
    assert table.index[0] == "x250"
