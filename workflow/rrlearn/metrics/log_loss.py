"""Log loss, or cross-entropy."""

import numpy as np

from rrlearn.metrics.base import Metric, Scored
from rrlearn.support.unkeyed import Label

MIN_PROBABILITY = 1e-15


def log_loss(scored: Scored, weights: np.ndarray) -> float:
    """The mean negative logarithm of the probability that the true class was given."""
    losses = -np.log(scored.true_probability.clip(MIN_PROBABILITY))
    return float(np.average(losses, weights=weights))


LOG_LOSS = Metric(label=Label("log loss"), loss=log_loss, is_share=False, needs_probabilities=True)
