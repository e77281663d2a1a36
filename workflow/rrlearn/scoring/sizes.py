"""A data set in a few numbers."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import entropy

from rrlearn.data.dataset import Dataset
from rrlearn.scoring.coverage import find_untested, find_untrained, used_rows
from rrlearn.scoring.runs import Run
from rrlearn.study.description import DatasetDescription
from rrlearn.study.names import HOLD_OUT


class Sizes(NamedTuple):
    """The figures on rows and classes are of the sample, if there is one."""

    rows: int
    columns: int
    classes: int
    majority_error_pct: float
    imbalance: float  # 1 − the classes' entropy, as a share of the most that it can be
    all_rows: int
    repeated_share: float  # of all rows, those that have an earlier row's features
    rare: list[str]  # the classes with fewer rows than folds
    sha256: list[str]  # of a built-in data set's files
    folds: int  # as many as the rows, groups or times allowed
    untrained_rows: int  # of the first repeat, those whose class their fold did not train on
    untrained_classes: list[str]
    untested_classes: list[str]
    unit: str  # what is independent: a row, a group or a period


def sizes_of(data: Dataset, run: Run, dataset: DatasetDescription, folds: int) -> Sizes:
    """`folds` is the number that the study asks for."""
    labels = data.labels[used_rows(data, dataset)]
    untrained = find_untrained(data, dataset, run)
    present, class_sizes = np.unique(labels, return_counts=True)
    rare = []
    if dataset.id.split != HOLD_OUT:
        rare = [data.classes[label] for label in present[class_sizes < folds]]
    row_hashes = pd.util.hash_pandas_object(pd.DataFrame(data.table.values), index=False)
    return Sizes(
        rows=len(labels),
        columns=len(data.table.columns),
        classes=len(class_sizes),
        majority_error_pct=float(100 * (1 - class_sizes.max() / class_sizes.sum())),
        imbalance=float(1 - entropy(class_sizes, base=max(len(class_sizes), 2))),
        all_rows=len(data.labels),
        repeated_share=float(row_hashes.duplicated().mean()),
        rare=rare,
        sha256=list(data.notes.get("sha256", {}).values()),
        folds=len(np.unique(run.fold)),
        untrained_rows=untrained.rows,
        untrained_classes=untrained.classes,
        untested_classes=find_untested(data, run),
        unit=data.splitter.unit.value,
    )
