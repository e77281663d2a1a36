"""The metrics of predicted probabilities: log loss and the Brier score."""

import numpy as np

from rrlearn.methods.metrics.base import Metric, Scored
from rrlearn.support.unkeyed import Label


def log_loss(scored: Scored, weights: np.ndarray) -> float:
    """Compute the mean of the rows' losses."""
    return float((scored.log_losses * weights).sum() / weights.sum())


LOG_LOSS = Metric(
    label=Label("log loss"),
    loss=log_loss,
    row_losses=lambda scored: scored.log_losses,
    is_share=False,
    needs_probabilities=True,
)


def squared_errors(scored: Scored) -> np.ndarray:
    """Sum each row's squared errors over the classes, which gives a value from 0 to 2."""
    squares = np.einsum("ij,ij->i", scored.probabilities, scored.probabilities, dtype=float)
    return (1 - 2 * scored.true_probability + squares).clip(0)


def brier(scored: Scored, weights: np.ndarray) -> float:
    """Compute the mean of the rows' squared errors."""
    return float(np.average(squared_errors(scored), weights=weights))


BRIER = Metric(
    label=Label("Brier score"),
    loss=brier,
    row_losses=squared_errors,
    is_share=False,
    needs_probabilities=True,
)
