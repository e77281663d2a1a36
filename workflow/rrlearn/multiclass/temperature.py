"""Temperature scaling, which calibrates any method's probabilities and keeps their order."""

from typing import NamedTuple

import numpy as np

from rrlearn.learners.base import softmax
from rrlearn.metrics.base import MIN_PROBABILITY
from rrlearn.support.stored_types import stored

# A faint pull towards a temperature of 1 decides where the rows cannot, as when all are right.
PULL = 0.25
MAX_LOG_TEMPERATURE = 6.0  # either way
MAX_SMOOTHING = 0.99  # below 1, so that the predicted class keeps the largest probability
FIRST_SMOOTHING = 0.01


@stored("temperature_scaling")
class Scaling(NamedTuple):
    """Turns p into (1 − smoothing) · softmax(log p / temperature) + smoothing / classes.

    No temperature can mend a probability of 0, which forests and votes often give. Smoothing does.
    """

    temperature: float = 1.0
    smoothing: float = 0.0

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        """For probabilities of shape (rows, classes)."""
        scaled = softmax(_logarithms(probabilities) / self.temperature)
        return (1 - self.smoothing) * scaled + self.smoothing / probabilities.shape[1]


def fit_scaling(probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Scaling:
    """The scaling with the lowest log loss on some held-out rows."""
    from scipy.optimize import minimize  # late, since predicting does not need it

    n_rows, n_classes = probabilities.shape
    if n_rows == 0:
        return Scaling(smoothing=FIRST_SMOOTHING)
    logarithms = _logarithms(probabilities)
    of_truth = (np.arange(n_rows), truth)
    weights = weights / weights.mean()

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        log_temperature = parameters[0]
        temperature, smoothing = np.exp(parameters)
        scaled = softmax(logarithms / temperature)
        own = scaled[of_truth]
        smoothed = (1 - smoothing) * own + smoothing / n_classes
        loss = PULL / 2 * log_temperature**2 - weights @ np.log(smoothed)

        lead = logarithms[of_truth] - np.einsum("ij,ij->i", scaled, logarithms)
        by_temperature = (1 - smoothing) * own * lead / temperature
        by_smoothing = smoothing * (own - 1 / n_classes)
        gradient = np.array([by_temperature, by_smoothing]) @ (weights / smoothed)
        gradient[0] += PULL * log_temperature
        return loss / n_rows, gradient / n_rows

    # n rows cannot show that an error is rarer than about 1 in n.
    least_smoothing = 1 / (n_rows + 2)
    bounds = [
        (-MAX_LOG_TEMPERATURE, MAX_LOG_TEMPERATURE),
        (np.log(least_smoothing), np.log(MAX_SMOOTHING)),
    ]
    start = [0.0, np.log(max(FIRST_SMOOTHING, least_smoothing))]
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds)
    return Scaling(*np.exp(best.x).tolist())


def _logarithms(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities.clip(MIN_PROBABILITY), dtype=float)
