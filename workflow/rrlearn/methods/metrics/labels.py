"""The metrics of predicted classes: the error rate, balanced accuracy and macro-F1."""

import numpy as np

from rrlearn.methods.metrics.base import Metric, Scored, class_totals
from rrlearn.support.unkeyed import Label


def error(scored: Scored, weights: np.ndarray) -> float:
    """Compute the share of the rows that are predicted wrongly."""
    return float((scored.wrong * weights).sum() / weights.sum())


ERROR = Metric(label=Label("error"), loss=error)


def balanced_error(scored: Scored, weights: np.ndarray) -> float:
    """Compute 1 − the mean recall of the classes that occur."""
    totals = class_totals(scored, weights)
    occurs = totals.actual > 0
    recall = totals.right[occurs] / totals.actual[occurs]
    return 1 - float(recall.mean())


BALANCED_ACCURACY = Metric(
    label=Label("balanced accuracy"),
    loss=balanced_error,
    loss_label=Label("balanced error"),
    balanced=True,
)


def macro_f1_loss(scored: Scored, weights: np.ndarray) -> float:
    """Compute 1 − the mean F1 score of the classes that occur or are predicted."""
    totals = class_totals(scored, weights)
    both = totals.actual + totals.predicted
    f1 = 2 * totals.right[both > 0] / both[both > 0]
    return 1 - float(f1.mean())


MACRO_F1 = Metric(
    label=Label("macro-F1"),
    loss=macro_f1_loss,
    loss_label=Label("1 − macro-F1"),
    balanced=True,
)
