"""The job that sums up the timing jobs' files. Times are compared only within one file."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from rrlearn.analysis.tables import DATASET, write_table
from rrlearn.experiment.names import DatasetId, MethodId
from rrlearn.support import storage


def summarize_timings(
    *,
    training: list[Path],
    threads: list[Path],
    class_penalty: list[Path],
    timings: Path,
    penalties: Path,
    training_datasets: list[DatasetId],
    threads_datasets: list[DatasetId],
) -> None:
    """Turn the timing jobs' lines into two tables.

    Parameters
    ----------
    training, threads, class_penalty
        The files of `time_training`, `time_threads` and `time_class_penalty`.
    timings
        Where to write, for each data set and method, the training time of a fold and the time and
        memory of threads. It has columns only for the kinds of job that ran.
    penalties
        Where to write each method's class penalty, by the number of classes.
    training_datasets, threads_datasets
        The data set of each file in `training` and in `threads`.
    """
    measures: dict[tuple[DatasetId, MethodId], dict[str, float]] = defaultdict(dict)
    for dataset, path in zip(training_datasets, training, strict=True):
        means = _read(path).drop(columns="fold").groupby("method", sort=False).mean()
        for method, values in means.to_dict("index").items():
            measures[dataset, method].update(values)
    for dataset, path in zip(threads_datasets, threads, strict=True):
        for method, values in _read(path).set_index("method").to_dict("index").items():
            measures[dataset, method].update(values)
    names = [(*dataset, method) for dataset, method in measures]
    columns = [pd.DataFrame(names, columns=[*DATASET, "method"]), pd.DataFrame(measures.values())]
    write_table(timings, pd.concat(columns, axis="columns"))

    by_learner = [_class_penalties(_read(path)) for path in class_penalty]
    write_table(penalties, pd.concat(by_learner) if by_learner else pd.DataFrame())


def _read(path: Path) -> pd.DataFrame:
    try:
        lines = pd.read_csv(path)
        lines["method"] = lines["method"].map(MethodId.parse, na_action="ignore")
    except (KeyError, ValueError) as error:
        raise storage.damaged(path) from error
    if lines.empty or lines.drop(columns="method").isna().any(axis=None):
        raise storage.damaged(path)
    return lines


def _class_penalties(lines: pd.DataFrame) -> pd.DataFrame:
    """Each binarization's time over that of one binary fit on all rows, beside the theory's."""
    binary_fits = lines[lines["method"].isna()]
    on_all_rows = binary_fits[binary_fits["rows"] == binary_fits["rows"].max()]
    reference_seconds = on_all_rows.set_index("classes")["seconds"]
    exponent = _exponent(binary_fits)
    table = lines.dropna(subset="method")
    return table.assign(
        penalty=table["seconds"] / table["classes"].map(reference_seconds),
        theory=[_theory(line.method, line.classes, exponent) for line in table.itertuples()],
        learner=[method.learner for method in table["method"]],
        exponent=exponent,
    )


def _exponent(binary_fits: pd.DataFrame) -> float:
    """The power of the number of rows with which a fit's time grows."""
    # The slope within each number of classes, since that number sets a fit's difficulty.
    logs = np.log(binary_fits[["rows", "seconds"]])
    centred = logs - logs.groupby(binary_fits["classes"]).transform("mean")
    return (centred["rows"] * centred["seconds"]).sum() / (centred["rows"] ** 2).sum()


def _theory(method: MethodId, n_classes: int, exponent: float) -> float:
    """For classes of equal size, and a learner that takes n^exponent for n rows."""
    round_robin = (n_classes - 1) * (2 / n_classes) ** (exponent - 1)
    ordered_shares = np.arange(2, n_classes + 1) / n_classes
    penalties = {
        "one_vs_all": n_classes,
        "ordered_strict": np.sum(ordered_shares**exponent),
        "round_robin": round_robin,
        "double_round_robin": 2 * round_robin,
    }
    return penalties.get(method.binarization, np.nan)
