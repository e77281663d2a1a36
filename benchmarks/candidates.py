"""Whether the benchmark's results suggest better candidates for a table than config/table.yaml.

Half of the benchmark's main data sets choose a list of methods, and the other half check it.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from rrlearn import load_predictions
from rrlearn.study.stats.effects import HALF_A_ROW, typical_ratio

CONFIG = Path(__file__).parents[1] / "config"
SHORTEST = 3  # so many candidates always run, and the budget decides how many more


def errors_by_fold() -> dict[str, pd.DataFrame]:
    """For each main data set, the errors in each fold (a row) of each method (a column)."""
    names = yaml.safe_load((CONFIG / "studies" / "benchmark.yaml").read_text())["datasets"]
    rows = load_predictions("benchmark").query("decoder == 'default'")
    rows["wrong"] = rows["label"] != rows["prediction"]
    errors = rows.groupby(["dataset", "fold", "method"])["wrong"].sum().unstack()
    return {name: errors.loc[name] for name in sorted(names)}


def log_errors(errors: pd.DataFrame, candidates: list[str]) -> float:
    """Each fold is predicted by the candidate that did best on the other folds."""
    counts = errors[candidates].to_numpy()
    picked = (counts.sum(axis=0) - counts).argmin(axis=1)
    return np.log(counts[np.arange(len(counts)), picked].sum() + HALF_A_ROW)


def greedy_list(datasets: list[pd.DataFrame], length: int) -> list[str]:
    """Add the method that lowers the error most, again and again."""
    chosen: list[str] = []
    while len(chosen) < length:
        totals = {
            method: sum(log_errors(errors, [*chosen, method]) for errors in datasets)
            for method in datasets[0].columns.difference(chosen)
        }
        chosen.append(min(totals, key=totals.__getitem__))
    return chosen


def report(label: str, log_ratios: np.ndarray) -> None:
    """Print the typical ratio with its interval."""
    typical = typical_ratio(np.exp(log_ratios))
    print("{}: {:.3f} [{:.3f}, {:.3f}]".format(label, typical.ratio, *typical.interval))


def main() -> None:
    methods = yaml.safe_load((CONFIG / "table.yaml").read_text())["methods"]
    current = [method for method in methods if not method.startswith("majority")]
    datasets = list(errors_by_fold().values())
    choosing, checking = datasets[::2], datasets[1::2]
    chosen = greedy_list(choosing, len(current))
    print("Chosen:", *chosen, sep="\n  ")
    print(f"Their error over that of table.yaml's, on the {len(checking)} other data sets:")
    by_length = []
    for length in range(SHORTEST, len(current) + 1):
        ours, theirs = chosen[:length], current[:length]
        log_ratios = [log_errors(each, ours) - log_errors(each, theirs) for each in checking]
        report(f"  the first {length}", np.array(log_ratios))
        by_length.append(log_ratios)
    report("  all lengths, which decides", np.mean(by_length, axis=0))


if __name__ == "__main__":
    main()
