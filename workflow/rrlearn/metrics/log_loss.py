"""Log loss, or cross-entropy."""

import numpy as np

from rrlearn.metrics.base import Metric, Scored
from rrlearn.support.unkeyed import Label

MIN_PROBABILITY = 1e-15


def row_losses(scored: Scored) -> np.ndarray:
    """For each row, the negative logarithm of the probability that the true class was given."""
    return -np.log(scored.true_probability.clip(MIN_PROBABILITY))


def log_loss(scored: Scored, weights: np.ndarray) -> float:
    """The mean of the rows' losses."""
    return float(np.average(row_losses(scored), weights=weights))


LOG_LOSS = Metric(label=Label("log loss"), loss=log_loss, is_share=False, needs_probabilities=True)
