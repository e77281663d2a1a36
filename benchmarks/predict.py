"""The time and memory of `rrlearn predict` with many classes, on a file and on ten times its rows.

The peer is pandas, which only reads the same file.
"""

import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

from common import measured, recipe_of
from rrlearn.models.file import save_model
from rrlearn.models.model import Model
from rrlearn.multiclass.base import Task
from rrlearn.tables.options import TableOptions
from rrlearn.tables.read import read_dataset
from rrlearn.tables.reading import Reading

CLASSES = 1000
COLUMNS = 20
TRAINING_ROWS = 5000
NEW_ROWS = (100_000, 1_000_000)
METHOD = "c45.native.none"
COMMANDS = {
    "rrlearn predict": "from rrlearn.cli import main; main()",
    "pandas.read_csv": "import sys, pandas; pandas.read_csv(sys.argv[-1])",
}


def write_table(path: Path, n_rows: int) -> None:
    """Each class is a cloud around a centre of its own."""
    centres = np.random.default_rng(0).normal(scale=3, size=(CLASSES, COLUMNS))
    labels = np.arange(n_rows) % CLASSES
    values = np.random.default_rng(n_rows).normal(centres[labels]).round(3)
    table = pd.DataFrame(values).add_prefix("x")
    table.assign(y=[f"c{label}" for label in labels]).to_csv(path, index=False)


def write_model(path: Path, table: Path) -> None:
    data = read_dataset(TableOptions(file=str(table), target="y"))
    method = recipe_of(METHOD).build()
    classifier = method.fit(Task.of(method.learner.prepare(data), data, seed=0))
    classifier.predict(data.table)  # so that no measurement compiles
    reading = Reading(**data.notes["reading"])
    save_model(path, Model(METHOD, {}, data.table.columns, data.classes, reading, classifier))


def main() -> None:
    """Print a line for each size and command."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        model = Path(folder, "model.rrl")
        write_table(table, TRAINING_ROWS)
        write_model(model, table)
        for n_rows in NEW_ROWS:
            write_table(table, n_rows)
            for name, code in COMMANDS.items():
                started = perf_counter()
                _, mb = measured([sys.executable, "-c", code, "predict", model, table])
                print(f"{name}, {n_rows:,} rows: {perf_counter() - started:.1f} s, {mb:.0f} MB")


if __name__ == "__main__":
    main()
