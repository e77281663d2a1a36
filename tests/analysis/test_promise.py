"""The promised interval holds the error on really new rows."""

import numpy as np
import pytest

import simulated
from helpers import recipe
from rrlearn.analysis.choice import decide
from rrlearn.analysis.runs import read_predictions
from rrlearn.data.folds import build_folds
from rrlearn.data.user.dataset import read_dataset
from rrlearn.data.user.options import FileOptions, TableOptions
from rrlearn.data.user.predict import read_features
from rrlearn.data.user.reading import Reading
from rrlearn.experiment.fit import fit
from rrlearn.experiment.names import MethodId
from rrlearn.experiment.train import train
from rrlearn.metrics.error import ERROR
from rrlearn.planning.description import Origin

METHOD = "knn.native.none"  # which random folds flatter most


def is_covered(rows, new_rows, folder):
    rows.to_csv(folder / "rows.csv", index=False)
    data = read_dataset(TableOptions(file=str(folder / "rows.csv"), target="y"))
    files = {name: folder / name for name in ("table", "folds")}
    data.save(files["table"])
    build_folds(**files, n_folds=5, seed=0)
    outputs = {name: folder / name for name in ("predictions", "models")}
    train(**files, **outputs, recipe=recipe(METHOD), seed=0, only_fold=None)
    origins = [Origin(MethodId.parse(METHOD), 0)]
    stored = read_predictions(files["table"], [outputs["predictions"]], origins, True)
    low, high = decide(stored, ERROR, asked_for=None).expectation.interval

    reading = Reading(**data.notes["reading"])
    new = read_features(new_rows, data.table.columns, reading, FileOptions()).table
    predicted = np.array(data.classes)[fit(recipe(METHOD), data, 0).classifier.label(new)]
    return low <= (predicted != new_rows["y"]).mean() <= high


@pytest.mark.parametrize("kind", ["independent", "groups", "copies", "drift"])
def test_the_interval_covers_the_real_error_in_90_of_100_tables(kind, tmp_path):
    tables = (getattr(simulated, kind)(np.random.default_rng(seed)) for seed in range(100))
    covered = sum(is_covered(rows, new_rows, tmp_path) for rows, new_rows in tables)
    print(kind, covered)
    assert covered >= 90
