"""Results by class: recall, confusion and calibration."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.calibration import calibration_curve

from rrlearn.analysis.results import KEY, Key, Results, Run
from rrlearn.analysis.statistics import wilson

CONFUSED_PAIRS = 3
CALIBRATION_BINS = 10


class Detail(NamedTuple):
    """Where one arm fails on one set, on the first repeat."""

    arm: str
    confusion: pd.DataFrame  # true classes × predicted ones
    recall: pd.DataFrame
    confused: list[tuple[str, str, int]]  # the worst pairs, and the rows mixed up either way


def detail(results: Results, key: Key, arm: str) -> Detail:
    classes = list(results.data[key].classes)
    counts = _confusion(results.runs[key, arm][0], len(classes))
    rows, right = counts.sum(axis=1), counts.diagonal()
    mistakes = counts - np.diag(right)
    recall = pd.DataFrame(
        {
            "class": classes[i],
            "rows": rows[i],
            "recall_pct": 100 * right[i] / rows[i],
            **dict(
                zip(("low_pct", "high_pct"), 100 * np.array(wilson(right[i], rows[i])), strict=True)
            ),
            "taken_for": classes[mistakes[i].argmax()] if mistakes[i].any() else "",
        }
        for i in np.flatnonzero(rows)
    )
    mixed = np.triu(mistakes + mistakes.T)
    worst = np.unravel_index(np.argsort(-mixed, None, stable=True)[:CONFUSED_PAIRS], mixed.shape)
    confused = [(classes[i], classes[j], int(mixed[i, j])) for i, j in zip(*worst, strict=True)]
    confusion = pd.DataFrame(counts, classes, classes)
    return Detail(arm, confusion, recall, [pair for pair in confused if pair[2]])


def _confusion(run: Run, n_classes: int) -> np.ndarray:
    cells = run.truth.astype(np.int64) * n_classes + run.predicted
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def recall_changes(results: Results, first: str, second: str) -> pd.DataFrame:
    """For each class of each set, the first arm's recall less the second's."""
    tables = []
    for key in results.main:
        if (key, first) in results.runs and (key, second) in results.runs:
            data = results.data[key]
            first_recall, second_recall = (
                pd.concat(pd.Series(~run.wrong, run.truth) for run in results.runs[key, arm])
                .groupby(level=0)
                .mean()
                for arm in (first, second)
            )
            table = {
                "class": np.array(data.classes, object)[first_recall.index],
                "rows": np.bincount(data.labels)[first_recall.index],
                "change_pct": 100 * (first_recall - second_recall),
            }
            tables.append(pd.DataFrame(dict(zip(KEY, key, strict=True)) | table))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def calibration(results: Results, arms: list[str]) -> pd.DataFrame:
    """How often the predicted class is right, by its probability, over all the main sets."""
    tables = []
    for arm in arms:
        runs = [results.runs[key, arm][0] for key in results.main if (key, arm) in results.runs]
        if runs:
            right = np.concatenate([~run.wrong for run in runs])
            confidence = np.concatenate([run.confidence for run in runs]).clip(0, 1)
            found, stated = calibration_curve(right, confidence, n_bins=CALIBRATION_BINS)
            tables.append(pd.DataFrame({"arm": arm, "probability": stated, "right": found}))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
