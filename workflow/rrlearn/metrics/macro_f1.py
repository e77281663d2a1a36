"""Macro-F1: the mean F1 score of the classes."""

import numpy as np

from rrlearn.metrics.base import Metric, Scored, class_totals
from rrlearn.support.unkeyed import Label


def macro_f1_loss(scored: Scored, weights: np.ndarray) -> float:
    """1 − the mean F1 score of the classes that occur or are predicted."""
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
