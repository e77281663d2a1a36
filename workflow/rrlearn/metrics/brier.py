"""The Brier score: the squared distance between the probabilities and the truth."""

import numpy as np

from rrlearn.metrics.base import Metric, Scored
from rrlearn.support.unkeyed import Label


def squared_errors(scored: Scored) -> np.ndarray:
    """Summed over the classes, so each lies between 0 and 2."""
    squares = np.einsum("ij,ij->i", scored.probabilities, scored.probabilities, dtype=float)
    return (1 - 2 * scored.true_probability + squares).clip(0)


def brier(scored: Scored, weights: np.ndarray) -> float:
    """The mean of the rows' squared errors."""
    return float(np.average(squared_errors(scored), weights=weights))


BRIER = Metric(
    label=Label("Brier score"),
    loss=brier,
    row_losses=squared_errors,
    is_share=False,
    needs_probabilities=True,
)
