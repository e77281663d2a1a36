"""The error rate."""

import numpy as np

from rrlearn.metrics.base import Metric, Scored
from rrlearn.support.unkeyed import Label


def error(scored: Scored, weights: np.ndarray) -> float:
    """The share of the rows that are predicted wrongly."""
    return float((scored.wrong * weights).sum() / weights.sum())


ERROR = Metric(label=Label("error"), loss=error)
