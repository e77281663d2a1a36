"""Balanced accuracy: the mean recall of the classes."""

import numpy as np

from rrlearn.metrics.base import Metric, Scored, class_totals
from rrlearn.support.unkeyed import Label


def balanced_error(scored: Scored, weights: np.ndarray) -> float:
    """1 − the mean recall of the classes that occur."""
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
