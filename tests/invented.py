"""Findings from invented predictions, stored and read back as the workflow does."""

from zlib import crc32

import numpy as np

from helpers import dataset, recipe
from rrlearn.analysis.results import read_results
from rrlearn.data.dataset import Dataset
from rrlearn.support import storage

FOLDS = 5


def wrong_on(labels, n_classes, error, name):
    """Predictions with exactly this share of errors, on rows that depend on the name."""
    rows = np.random.default_rng(crc32(name.encode())).permutation(len(labels))
    predicted, wrong = labels.copy(), rows[: round(error * len(labels))]
    predicted[wrong] = (labels[wrong] + 1) % n_classes
    return predicted


def invent(folder, errors, rows=1000, classes=("a", "b", "c"), groups=None, **study):
    """`errors` maps (data set, protocol, method) to an error rate, or to the predictions."""
    labels = np.arange(rows, dtype=np.int32) % len(classes)
    table = dataset(labels[:, None] * 1.0, labels).table
    data = Dataset(table, labels, tuple(classes), groups=groups, notes={"sha256": {"x": "0" * 64}})
    data.save(folder / "data.parquet")
    record = {
        "fit_cpu_s": 1.0,
        "predict_cpu_s": 0.1,
        "evaluations": rows,
        "models": 3,
        "chosen": {},
    }
    sources, cells, checksum = {}, [], data.checksum()
    for number, ((name, protocol, method), given) in enumerate(errors.items()):
        predicted = given
        if np.isscalar(given):
            predicted = wrong_on(labels, len(classes), given, name + method)
        columns = {"row": np.arange(rows), "fold": np.arange(rows) % FOLDS, "label": labels}
        columns["prediction:default"] = predicted
        columns["probabilities:default"] = np.eye(len(classes), dtype=np.float32)[predicted]
        stored = {"data": checksum, "folds": {"default": [record] * FOLDS}}
        storage.write(file := folder / f"{number}.parquet", columns, stored)
        key = {"dataset": name, "protocol": protocol}
        cells.append(key | {"method": method, "repeat": 0, "files": [file]})
        source = {"file": folder / "data.parquet", "main": True, "notes": None, "split": None}
        sources[name, protocol] = key | source
    usual = {"title": None, "name": "invented", "metric": "error", "seed": 1, "repeats": 1}
    usual |= {"folds": FOLDS, "comparisons": [], "claims": [], "learners": {}, "recommend": False}
    usual |= {"excluded": [], "too_costly": [], "sources": list(sources.values())}
    usual["recipes"] = {method: recipe("c45.native.none") for _, _, method in errors}
    return read_results(usual | study, usual["sources"], cells, [])
