"""Log loss, or cross-entropy."""

import numpy as np

from rrlearn.metrics.base import Metric, Scored
from rrlearn.support.unkeyed import Label


def log_loss(scored: Scored, weights: np.ndarray) -> float:
    """The mean of the rows' losses."""
    return float((scored.log_losses * weights).sum() / weights.sum())


LOG_LOSS = Metric(
    label=Label("log loss"),
    loss=log_loss,
    row_losses=lambda scored: scored.log_losses,
    is_share=False,
    needs_probabilities=True,
)
