"""The time and memory of `rrlearn predict`: for a blend's first rows, and for a million rows.

The peer is pandas, which only reads the same file. Any tables that are given, with their classes in
the column y, also get a default model that is timed on single rows.
"""

import os
import sys
import tempfile
import warnings
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

from common import measured, recipe_of
from rrlearn import compare
from rrlearn.automl.blend import FittedBlend, Mixture
from rrlearn.automl.model.file import save_model
from rrlearn.automl.model.fitted import FittedModel
from rrlearn.data.reader.options import Reading, TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.methods.fit import fit
from rrlearn.methods.temperature import Scaling

BLENDED = ["logistic.native", "extra_trees.native", "xgboost.native", "svm.round_robin"]
TRIES = 3  # of which the quickest counts, so that none compiles
CLASSES = 1000
COLUMNS = 20
TRAINING_ROWS = 5000
NEW_ROWS = (100_000, 1_000_000)
NEW_DICTS = 1000
COMMANDS = {
    "rrlearn predict": "from rrlearn.cli import main; main()",
    "pandas.read_csv": "import sys, pandas; pandas.read_csv(sys.argv[-1])",
}


def write_table(path: Path, n_rows: int, n_classes: int) -> None:
    """Each class is a cloud around a centre of its own."""
    centres = np.random.default_rng(0).normal(scale=3, size=(n_classes, COLUMNS))
    labels = np.arange(n_rows) % n_classes
    values = np.random.default_rng(n_rows).normal(centres[labels]).round(3)
    table = pd.DataFrame(values).add_prefix("x")
    table.assign(y=[f"c{label}" for label in labels]).to_csv(path, index=False)


def write_model(path: Path, table: Path, methods: list[str]) -> None:
    """Several methods make a blend with equal shares."""
    data = read_dataset(TableOptions(file=str(table), target="y"))
    members = [fit(recipe_of(f"{name}.none"), data, seed=0).classifier for name in methods]
    mixture = Mixture([Scaling()] * len(members), [1 / len(members)] * len(members))
    classifier = FittedBlend(members, mixture) if len(members) > 1 else members[0]
    reading = Reading(**data.notes["reading"])
    save_model(
        path, FittedModel("model", {}, data.table.columns, data.classes, reading, classifier)
    )


def report(label: str, model: Path, table: Path) -> None:
    """Print a line for each command."""
    for name, code in COMMANDS.items():
        tries = []
        for _ in range(TRIES):
            before = os.times()
            _, mb = measured([sys.executable, "-c", code, "predict", model, table])
            _, _, user, system, elapsed = np.subtract(os.times(), before)
            tries.append((user + system, elapsed, mb))
        print("{}, {}: {:.2f} CPU s, {:.2f} s, {:.0f} MB".format(name, label, *min(tries)))


def report_one_row(label: str, rows: pd.DataFrame) -> None:
    """Time the default model of a table on single dicts, and its reasons for many rows."""
    features = rows.drop(columns="y")
    model = compare(features[:-NEW_DICTS], rows["y"][:-NEW_DICTS], split="random").model
    records = features[-NEW_DICTS:].to_dict("records")
    for _ in range(2):  # of which the first compiles
        started = perf_counter()
        for record in records:
            model.predict(record)
        predicted = perf_counter()
    model.explain(records)
    print(
        f"{label}, {model.method_}: {1000 * (predicted - started) / NEW_DICTS:.2f} ms a "
        f"row, and {perf_counter() - predicted:.1f} s to explain {NEW_DICTS:,}"
    )


def main() -> None:
    warnings.simplefilter("ignore")
    for path in sys.argv[1:]:
        report_one_row(Path(path).name, pd.read_csv(path).sample(frac=1, random_state=0))
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        model = Path(folder, "model.rrl")
        write_table(table, TRAINING_ROWS, n_classes=10)
        write_model(model, table, BLENDED)
        write_table(table, 5, n_classes=10)
        report("a blend, 5 rows", model, table)

        write_table(table, TRAINING_ROWS, CLASSES)
        write_model(model, table, ["c45.native"])
        for n_rows in NEW_ROWS:
            write_table(table, n_rows, CLASSES)
            report(f"a tree, {n_rows:,} rows", model, table)


if __name__ == "__main__":
    main()
