"""rrlearn's shipped model beside default LightGBM, the best of some short scripts, and AutoGluon.

All get the same training rows and one core, and the two that search get the same budget.
"""

import argparse
import re
import resource
import sys
import tempfile
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss

from common import HERE, builtin, measured
from rrlearn.data.dataset import Dataset, stratified_sample
from rrlearn.support.files import CONFIG

EVERY = 6  # of the suite's data sets, in alphabetical order
MAX_ROWS = 3000
TRAINING_SHARE = 0.7
AUTOGLUON_SECONDS = 60  # unless a budget is given
LARGE_SHAPES = [(1_000_000, 10, 10), (10_000, 20, 1000)]  # training rows, columns and classes
LARGE_TEST_ROWS = 5000
RRLEARN = [sys.executable, "-c", "from rrlearn.cli import main; main()"]
ANNOUNCED = re.compile(r"roughly ([\d,]+) CPU (second|minute)")
PROMISED = re.compile(r"interval [\d.]+ % to ([\d.]+) %")
SLOW_SCRIPT_CLASSES = 500  # from which only the cheapest scripts are tried


class Split(NamedTuple):
    """A table's training and test rows, with the class in `y`."""

    name: str
    train: pd.DataFrame
    test: pd.DataFrame


def as_frame(data: Dataset) -> pd.DataFrame:
    """As a user would have it, with the categories as text."""
    columns = {}
    for place, (column, values) in enumerate(
        zip(data.table.columns, data.table.values.T, strict=True)
    ):
        if column.categories is not None:
            values = [None if np.isnan(code) else f"v{code:.0f}" for code in values]
        columns[f"x{place}"] = values
    return pd.DataFrame(columns | {"y": [f"c{label}" for label in data.labels]})


def suite_tables(first: int, mirror: str | None) -> Iterator[Split]:
    """Twelve of the suite's data sets."""
    suite = yaml.safe_load((CONFIG / "studies" / "suite.yaml").read_text(encoding="utf-8"))
    for name in sorted(suite["datasets"])[first::EVERY]:
        data = builtin(name, mirror)
        data = data.take(stratified_sample(data.labels, MAX_ROWS, seed=0))
        frame = as_frame(data)
        n_train = round(TRAINING_SHARE * len(frame))
        training_rows = stratified_sample(data.labels, n_train, seed=0, at_least=1)
        yield Split(name, frame.iloc[training_rows], frame.drop(training_rows))


def own_tables(folder: Path) -> Iterator[Split]:
    """Each pair of files NAME_train.csv.gz and NAME_test.csv.gz."""
    for train in sorted(folder.glob("*_train.csv.gz")):
        name = train.name.removesuffix("_train.csv.gz")
        yield Split(name, pd.read_csv(train), pd.read_csv(folder / f"{name}_test.csv.gz"))


def large_tables() -> Iterator[Split]:
    """One table of many rows, and one of many classes."""
    for rows, columns, classes in LARGE_SHAPES:
        X, y = make_classification(
            rows + LARGE_TEST_ROWS,
            columns,
            n_informative=columns,
            n_redundant=0,
            n_classes=classes,
            n_clusters_per_class=2 if classes < 100 else 1,
            class_sep=2,
            random_state=0,
        )
        frame = pd.DataFrame(X.round(4)).add_prefix("x").assign(y=[f"c{label}" for label in y])
        yield Split(f"{rows}-rows-{classes}-classes", frame[:rows], frame[rows:])


def cpu_seconds() -> float:
    """Of all processes that have been waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_rrlearn(folder: Path, arguments: argparse.Namespace) -> tuple[str, dict[str, float]]:
    """The probabilities as CSV, and what the run from the table to the report took."""
    options = ["--target", "y", "--cores", 1, "--out", folder]
    options += ["--budget", arguments.budget] if arguments.budget else []
    options += ["--split", arguments.split]
    started = cpu_seconds()
    said, mb = measured([*RRLEARN, "run", folder / "train.csv", *options], with_messages=True)
    number, unit = ANNOUNCED.findall(said)[0]
    announced = int(number.replace(",", "")) * (60 if unit == "minute" else 1)
    costs = {"cpu_s": cpu_seconds() - started, "announced_s": announced, "mb": mb}
    costs["promised_at_most_pct"] = float([*PROMISED.findall(said), 100][0])
    model = folder / "reports" / "train" / "model.rrl"
    return measured([*RRLEARN, "predict", model, folder / "test.csv", "--proba"])[0], costs


def run_peer(
    peer: str, folder: Path, arguments: argparse.Namespace
) -> tuple[str, dict[str, float]]:
    """The probabilities as CSV, and what fitting and predicting took."""
    python = arguments.autogluon if peer == "autogluon" else sys.executable
    budget = arguments.budget or AUTOGLUON_SECONDS
    started = cpu_seconds()
    output, mb = measured([python, HERE / "table_peers.py", peer, folder, budget])
    return output, {"cpu_s": cpu_seconds() - started, "mb": mb}


def read_probabilities(output: str, truth: pd.Series) -> pd.DataFrame:
    """From CSV with a column p_LABEL for each class that the contender knows."""
    given = pd.read_csv(StringIO(output)).filter(regex="^p_").rename(columns=lambda name: name[2:])
    probabilities = given.reindex(columns=sorted({*given.columns, *truth}), fill_value=0)
    return probabilities.div(probabilities.sum(axis="columns"), axis="index")


def scripts_for(train: pd.DataFrame) -> list[str]:
    """Those that suit a table, and end within minutes."""
    is_slow = train["y"].nunique() >= SLOW_SCRIPT_CLASSES
    if train.shape[1] == 2:  # a text and its class
        return ["linear_svc_of_words" if is_slow else "linear_svc"]
    return ["extra_trees"] if is_slow else ["svc", "extra_trees", "logistic"]


def contest(split: Split, folder: Path, arguments: argparse.Namespace) -> Iterator[dict]:
    """A line for each contender. The noise is the 95 % margin of its difference from rrlearn."""
    split.train.to_csv(folder / "train.csv", index=False)
    split.test.drop(columns="y").to_csv(folder / "test.csv", index=False)
    truth = split.test["y"].astype(str)
    is_wrong = {}

    def line(name: str) -> dict:
        is_ours = name == "rrlearn"
        output, costs = (
            run_rrlearn(folder, arguments) if is_ours else run_peer(name, folder, arguments)
        )
        probabilities = read_probabilities(output, truth)
        is_wrong[name] = 100.0 * (probabilities.idxmax(axis="columns") != truth.to_numpy())
        return {
            "error_pct": is_wrong[name].mean(),
            "noise": 1.96 * (is_wrong[name] - is_wrong["rrlearn"]).sem(),
            "log_loss": log_loss(truth, probabilities, labels=probabilities.columns),
            **costs,
        }

    for contender in ["rrlearn", *arguments.peers, *["autogluon"] * bool(arguments.autogluon)]:
        # The best script is picked on the test rows, which flatters it.
        lines = map(line, scripts_for(split.train) if contender == "script" else [contender])
        best = min(lines, key=lambda found: found["error_pct"])
        yield {"table": split.name, "contender": contender, **best}


def main() -> None:
    """Print a line for each table and contender, and then the means."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, help="in CPU seconds, in place of the default")
    parser.add_argument("--autogluon", metavar="PYTHON", help="one that has autogluon.tabular")
    parser.add_argument("--peers", nargs="*", default=["lightgbm"], choices=["lightgbm", "script"])
    parser.add_argument("--split", default="random", help="as the test rows were drawn")
    parser.add_argument("--mirror")
    tables = parser.add_mutually_exclusive_group()
    tables.add_argument("--first", type=int, default=0, help="1 to 5 take other data sets")
    tables.add_argument("--tables", type=Path, help=own_tables.__doc__)
    tables.add_argument("--large", action="store_true", help=large_tables.__doc__)
    arguments = parser.parse_args()
    if arguments.tables:
        splits = own_tables(arguments.tables)
    else:
        splits = (
            large_tables() if arguments.large else suite_tables(arguments.first, arguments.mirror)
        )
    rows = []
    for split in splits:
        with tempfile.TemporaryDirectory() as folder:
            rows += contest(split, Path(folder), arguments)
        print(f"{split.name} is done.", file=sys.stderr)
    table = pd.DataFrame(rows).pivot(index="table", columns="contender").dropna(axis="columns")
    table = table.astype(float)
    table.loc["mean"] = table.mean()
    print(table.swaplevel(axis="columns").sort_index(axis="columns").round(3).to_string())


if __name__ == "__main__":
    main()
