"""Sum up the timings. Times are compared only within one job's measurements."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rrlearn.scoring.frames import DATASET, stacked
from rrlearn.study.names import MethodId


def mean_timings(measured: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """For each data set and method, the mean of whatever was measured there."""
    lines = stacked([lines for lines in measured if "dataset" in lines])
    if lines.empty:
        return lines
    return lines.groupby([*DATASET, "method"], sort=False).mean().reset_index()


def class_penalties(measured: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Each method's class penalty, by the number of classes."""
    return stacked([_class_penalties(lines) for lines in measured if "classes" in lines])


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
