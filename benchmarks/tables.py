"""rrlearn's shipped model beside default LightGBM and AutoGluon, on real tables.

All get the same 70/30 split and one core, and the two that search get the same budget. The peers
run in an environment of their own, whose interpreter is the first argument.
"""

import argparse
import resource
import sys
import tempfile
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from sklearn.metrics import log_loss

from common import HERE, builtin, measured
from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import stratified_sample
from rrlearn.support.files import CONFIG

EVERY = 6  # of the suite's data sets, in alphabetical order
MAX_ROWS = 3000
TRAINING_SHARE = 0.7
BUDGET = 60  # CPU seconds
RRLEARN = [sys.executable, "-c", "from rrlearn.cli import main; main()"]


def as_frame(data: Dataset) -> pd.DataFrame:
    """As a user would have it, with the categories as text and the class in `y`."""
    columns = {}
    for place, (column, values) in enumerate(
        zip(data.table.columns, data.table.values.T, strict=True)
    ):
        if column.categories is not None:
            values = [None if np.isnan(code) else f"v{code:.0f}" for code in values]
        columns[f"x{place}"] = values
    return pd.DataFrame(columns | {"y": [f"c{label}" for label in data.labels]})


def write_split(data: Dataset, folder: Path) -> pd.Series:
    """Write train.csv and test.csv, and give the test rows' labels."""
    data = data.take(stratified_sample(data.labels, MAX_ROWS, seed=0))
    frame = as_frame(data)
    n_train = round(TRAINING_SHARE * len(frame))
    training_rows = stratified_sample(data.labels, n_train, seed=0, at_least=1)
    frame.iloc[training_rows].to_csv(folder / "train.csv", index=False)
    test = frame.drop(training_rows)
    test.drop(columns="y").to_csv(folder / "test.csv", index=False)
    return test["y"]


def run_rrlearn(folder: Path) -> str:
    """From the table to the report, and then to the probabilities as CSV."""
    options = ["--target", "y", "--budget", BUDGET, "--cores", 1, "--out", folder]
    options += ["--split", "random"]  # as the test rows are drawn
    measured([*RRLEARN, "run", folder / "train.csv", *options])
    model = folder / "reports" / "train" / "model.rrl"
    return measured([*RRLEARN, "predict", model, folder / "test.csv", "--proba"])[0]


def scores(output: str, truth: pd.Series) -> dict[str, float]:
    """From CSV with a column p_LABEL for each class that the contender knows."""
    given = pd.read_csv(StringIO(output)).filter(regex="^p_").rename(columns=lambda name: name[2:])
    classes = sorted({*given.columns, *truth})
    probabilities = given.reindex(columns=classes, fill_value=0)
    probabilities = probabilities.div(probabilities.sum(axis="columns"), axis="index")
    return {
        "error_pct": 100 * np.mean(probabilities.idxmax(axis="columns") != truth.to_numpy()),
        "log_loss": log_loss(truth, probabilities, labels=classes),
    }


def cpu_seconds() -> float:
    """Of all processes that have been waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    """Print a line for each table and contender, and then the means."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", help="a Python that has lightgbm and autogluon.tabular")
    parser.add_argument("--mirror")
    arguments = parser.parse_args()
    suite = yaml.safe_load((CONFIG / "studies" / "suite.yaml").read_text(encoding="utf-8"))
    rows = []
    for name in sorted(suite["datasets"])[::EVERY]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            truth = write_split(builtin(name, arguments.mirror), folder)
            for contender in ("rrlearn", "lightgbm", "autogluon"):
                started = cpu_seconds()
                if contender == "rrlearn":
                    output = run_rrlearn(folder)
                else:
                    script = HERE / "table_peers.py"
                    output, _ = measured([arguments.peers, script, contender, folder, BUDGET])
                row = {"table": name, "contender": contender, **scores(output, truth)}
                rows.append(row | {"cpu_s": cpu_seconds() - started})
                print(rows[-1], flush=True)
    table = pd.DataFrame(rows).pivot(index="table", columns="contender")
    table.loc["mean"] = table.mean()
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
