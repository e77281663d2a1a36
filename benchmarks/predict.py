"""The time and memory of `rrlearn predict`: for a blend's first rows, and for a million rows.

The peer is pandas, which only reads the same file.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from common import measured, recipe_of
from rrlearn.automl.blend import FittedBlend, Mixture, Scaling
from rrlearn.automl.model.file import save_model
from rrlearn.automl.model.fitted import FittedModel
from rrlearn.data.reader.options import Reading, TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.methods.fit import fit

BLENDED = ["logistic.native", "extra_trees.native", "xgboost.native", "svm.round_robin"]
TRIES = 3  # of which the quickest counts, so that none compiles
CLASSES = 1000
COLUMNS = 20
TRAINING_ROWS = 5000
NEW_ROWS = (100_000, 1_000_000)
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


def main() -> None:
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
