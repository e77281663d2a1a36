"""How often the automatic split finds recorded groups, and how often it cries wolf."""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from common import builtin
from rrlearn import compare
from rrlearn.data.dataset import stratified_sample
from rrlearn.data.reader.options import TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.support.files import CONFIG
from tables import MAX_ROWS, TRAINING_SHARE, as_frame

GROUPS = "z9"  # a name that says nothing


def notes_on(frame: pd.DataFrame) -> dict:
    """Read a table as a run would."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        frame.to_csv(path, index=False)
        return read_dataset(TableOptions(file=str(path), target="y")).notes


def errors(train: pd.DataFrame, test: pd.DataFrame, split: str) -> pd.Series:
    """Give 100 for each test row that the default model gets wrong."""
    model = compare(train.drop(columns="y"), train["y"], split=split, n_jobs=-1).model
    return 100.0 * (model.predict(test, allow_shift=True) != test["y"])


def try_independent(name: str, mirror: str | None) -> None:
    """Print what is found, as the rows are and sorted, and what that costs the model."""
    data = builtin(name, mirror)
    data = data.take(stratified_sample(data.labels, MAX_ROWS, seed=0))
    frame = as_frame(data)
    rows = stratified_sample(data.labels, round(TRAINING_SHARE * len(frame)), seed=0, at_least=1)
    train, test = frame.iloc[rows], frame.drop(rows)
    column = np.random.default_rng(len(frame)).choice(frame.columns[:-1])
    for order, table in {"as it is": train, "sorted": train.sort_values(column)}.items():
        notes = notes_on(table)
        found = {sign: value for sign, value in notes["dependence"].items() if value}
        line = f"{name}, {order}: {notes['cases'][0]['rows']} {found or ''}"
        if notes["cases"][0]["rows"] != "similar":  # or else it is the model of random folds
            loss = errors(table, test, "auto") - errors(table, test, "random")
            line += f", {loss.mean():+.1f} ± {1.96 * loss.sem():.1f} points"
        print(line, flush=True)


def try_grouped(name: str, mirror: str | None) -> None:
    """Print what is found if the groups are a column of numbers, and if they are words."""
    data = builtin(name, mirror, by_group=True)
    groups = data.splitter.together(len(data.labels))
    for form, column in {"numbers": groups, "words": [f"g{group}" for group in groups]}.items():
        notes = notes_on(as_frame(data).assign(**{GROUPS: column}))
        found = {sign: value for sign, value in notes["dependence"].items() if value}
        print(f"{name}, {len(set(groups))} groups as {form}: {found}", flush=True)


def main() -> None:
    """Try each of the benchmark's main data sets."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mirror")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    benchmark = yaml.safe_load((CONFIG / "studies" / "benchmark.yaml").read_text(encoding="utf-8"))
    for listed in sorted(benchmark["datasets"], key=lambda listed: ":" not in listed):
        name, _, protocol = listed.partition(":")
        (try_grouped if protocol else try_independent)(name, arguments.mirror)


if __name__ == "__main__":
    main()
