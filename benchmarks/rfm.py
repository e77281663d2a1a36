"""The learner rfm beside its peers, each on one thread.

Times are the CPU seconds of fitting and predicting.
"""

import argparse
import resource
import runpy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
import yaml
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from threadpoolctl import threadpool_limits

from common import builtin, recipe_of
from rrlearn import RFMClassifier
from rrlearn.data.dataset import Dataset
from rrlearn.data.reader.frames import frame_table
from rrlearn.methods.encoding import Encoder
from rrlearn.methods.fit import fit
from rrlearn.methods.recipe import Part
from rrlearn.methods.tuning.settings import Tuning
from rrlearn.parts import METRICS
from rrlearn.support.files import CONFIG
from table_peers import lightgbm
from tables import as_frame, own_tables

LETTER_TRAINING_ROWS = 16_000
MILLION = 1_000_000
SAMPLE_ROWS = 50_000  # on which extra trees already take 8 GB
TEST_ROWS = 20_000


def on_letter(arguments: argparse.Namespace) -> None:
    """Race the tuned SVM of the study `rifkin` on letter's given split."""
    data = builtin("letter", arguments.mirror)
    train = data.take(np.arange(LETTER_TRAINING_ROWS))
    test = data.take(np.arange(LETTER_TRAINING_ROWS, len(data.labels)))
    study = yaml.safe_load((CONFIG / "studies" / "rifkin.yaml").read_text(encoding="utf-8"))
    tuning = Tuning(**study["learners"]["svm"]["tune"])
    svm = replace(recipe_of("svm.one_vs_all.none"), tuning=tuning, metric=Part(METRICS["error"]))
    race("letter", as_frame(train), as_frame(test), own_contenders(arguments))

    def tuned_svm(train: Dataset) -> np.ndarray:
        return fit(svm, train, 0).classifier.label(test.table)

    tuned_svm(train.take(np.arange(500)))  # imports and compiles
    show("letter", "tuned SVM", partial(tuned_svm, train), test.labels)


def on_tables(arguments: argparse.Namespace) -> None:
    """Race default LightGBM on a folder's tables."""

    def by_lightgbm(train: pd.DataFrame, test: pd.DataFrame) -> pd.Series:
        return lightgbm(train, test, Path(), 0).idxmax(axis="columns").to_numpy()

    for name, train, test in own_tables(arguments.tables):
        race(name, train, test, own_contenders(arguments) | {"LightGBM": by_lightgbm})


def on_a_million(arguments: argparse.Namespace) -> None:
    """Fit a million rows of 20 columns and 100 classes, and then a sample beside extra trees."""
    X, y = make_classification(
        MILLION + TEST_ROWS, 20, n_informative=15, n_classes=100, class_sep=1.5, random_state=0
    )
    contenders = [
        (RFMClassifier(), MILLION),
        (RFMClassifier(), SAMPLE_ROWS),
        (ExtraTreesClassifier(random_state=0), SAMPLE_ROWS),
    ]
    for model, rows in contenders:

        def predict(model: Any = model, rows: int = rows) -> np.ndarray:
            return model.fit(X[:rows], y[:rows]).predict(X[MILLION:])

        show(f"{rows:,} rows", type(model).__name__, predict, y[MILLION:])
        print(f"  peak so far: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def by_rfm(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    """Predict with the estimator's defaults."""
    return RFMClassifier().fit(train.drop(columns="y"), train["y"]).predict(test)


def by_scores(scores: Callable, train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    """Predict with a peer's function, which gets the rows scaled and softened as rfm does."""
    table = frame_table(train.drop(columns="y"), None, is_quiet=True)
    encoder = Encoder.scaling(table)
    tables = table, frame_table(test, table.columns, is_quiet=True)
    X, new = (np.float32(x / np.sqrt(1 + (x / 3) ** 2)) for x in map(encoder.transform, tables))
    labels, classes = pd.factorize(train["y"])
    return classes.to_numpy()[scores(X, labels, new).argmax(axis=1)]


def own_contenders(arguments: argparse.Namespace) -> dict[str, Callable]:
    """Give rfm, and another version of it if there is one."""
    if not arguments.peer:
        return {"rfm": by_rfm}
    return {"rfm": by_rfm, "peer": partial(by_scores, runpy.run_path(arguments.peer)["scores"])}


def race(name: str, train: pd.DataFrame, test: pd.DataFrame, contenders: dict) -> None:
    """Show each contender's error and time on one table."""
    new = test.drop(columns="y")
    for contender, predict in contenders.items():
        predict(train[:1000], new[:5].copy())  # imports and compiles
        show(name, contender, partial(predict, train, new.copy()), test["y"].to_numpy())


def show(name: str, contender: str, predict: Callable[[], np.ndarray], truth: np.ndarray) -> None:
    """Time one contender, and print its line."""
    started = process_time()
    error = 100 * np.mean(predict() != truth)
    print(f"{name}, {contender}: {error:.2f} % in {process_time() - started:.2f} s", flush=True)


def main() -> None:
    """Run one of the comparisons."""
    parts = {
        "letter": on_letter,
        "tables": on_tables,
        "million": on_a_million,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--mirror")
    parser.add_argument("--tables", type=Path, help=own_tables.__doc__)
    parser.add_argument("--peer", help="a Python file with a function scores(X, y, new)")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
