"""The promised interval holds the error on really new rows."""

import numpy as np
import pytest

import simulated
from helpers import evaluated, recipe
from rrlearn.automl.choice import decide
from rrlearn.data.reader.new_rows import read_features
from rrlearn.data.reader.options import FileOptions, Reading, TableOptions
from rrlearn.data.reader.read import read_cases
from rrlearn.methods.fit import fit
from rrlearn.methods.metrics.labels import ERROR
from rrlearn.methods.names import MethodId
from rrlearn.study.description import Origin
from rrlearn.study.results.runs import Runs

pytestmark = pytest.mark.slow

METHOD = "knn.native.none"  # which random folds flatter most


def promised(data):
    """The interval, from the steps that a run has."""
    _, (predictions, _) = evaluated(data, recipe(METHOD), n_folds=5, seed=0)
    stored = Runs.of(data, [(Origin(MethodId.parse(METHOD)), predictions)])
    return decide(stored, ERROR, asked_for=None).expectation.interval


def real_error(data, new_rows):
    reading = Reading(**data.notes["reading"])
    new = read_features(new_rows, data.table.columns, reading, FileOptions()).table
    predicted = np.array(data.classes)[fit(recipe(METHOD), data, 0).classifier.label(new)]
    return (predicted != new_rows["y"]).mean()


@pytest.mark.parametrize("kind", ["independent", "groups", "copies", "drift"])
def test_the_interval_covers_the_real_error_in_90_of_100_tables(kind, tmp_path):
    covered = 0
    for seed in range(100):
        rows, new_rows = getattr(simulated, kind)(np.random.default_rng(seed))
        rows.to_csv(tmp_path / "rows.csv", index=False)
        datasets, _ = read_cases(TableOptions(file=str(tmp_path / "rows.csv"), target="y"))
        # Later rows have their own figure, which is the headline only if they are harder.
        cases = [case["rows"] for case in datasets[0].notes["cases"]]
        data = datasets[cases.index("later") if kind == "drift" else 0]
        low, high = promised(data)
        covered += low <= real_error(data, new_rows) <= high
    print(kind, covered)
    assert covered >= 90
