"""Temperature scaling, which calibrates any method's scores and changes no predicted class."""

from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.base import softmax
from rrlearn.methods.metrics.base import MIN_PROBABILITY
from rrlearn.support.stored_types import stored

# A faint pull towards a temperature of 1 decides where the rows cannot, as when all are right.
PULL = 0.25
MAX_LOG_TEMPERATURE = 6.0  # either way
MAX_SMOOTHING = 0.99  # below 1, so that the predicted class keeps the largest probability
FIRST_SMOOTHING = 0.01
RANK_GROUPS = 100  # which leaves up to 28 classes each by itself

# A few parameters need no more rows than a sample of this many probabilities has.
MAX_PROBABILITIES = 200_000
MIN_SAMPLE_ROWS = 2000


@stored("temperature_scaling")
class Scaling(NamedTuple):
    """Turns p into (1 − smoothing) · softmax(log p / temperature) + smoothing / classes.

    No temperature can mend a probability of 0, which forests and votes often give. Smoothing does.
    """

    temperature: float = 1.0
    smoothing: float = 0.0

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        """Scale probabilities of shape (rows, classes)."""
        scaled = softmax(_logarithms(probabilities) / self.temperature)
        return (1 - self.smoothing) * scaled + self.smoothing / probabilities.shape[1]


def fit_scaling(probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Scaling:
    """Find the scaling with the lowest log loss on some held-out rows."""
    from scipy.optimize import minimize  # late, since predicting does not need it

    n_rows, n_classes = probabilities.shape
    if n_rows == 0:
        return Scaling(smoothing=FIRST_SMOOTHING)
    of_truth = _logarithms(probabilities[np.arange(n_rows), truth])
    # With many classes, those of about the same low rank in a row count as copies of their mean.
    ranks = np.unique(np.geomspace(1, n_classes + 1, RANK_GROUPS).round().astype(int)) - 1
    sizes = np.diff(ranks)
    ranked = _logarithms(np.sort(probabilities, axis=1)[:, ::-1])
    logarithms = np.add.reduceat(ranked, ranks[:-1], axis=1) / sizes - ranked[:, :1]
    of_truth -= ranked[:, 0]
    weights = weights / weights.mean()

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        log_temperature = parameters[0]
        temperature, smoothing = np.exp(parameters)
        odds = sizes * np.exp(logarithms / temperature)
        totals = odds.sum(axis=1)
        of_true_class = np.exp(of_truth / temperature) / totals
        smoothed = (1 - smoothing) * of_true_class + smoothing / n_classes
        loss = PULL / 2 * log_temperature**2 - weights @ np.log(smoothed)

        lead = of_truth - np.einsum("ij,ij->i", odds, logarithms) / totals
        by_temperature = (1 - smoothing) * of_true_class * lead / temperature
        by_smoothing = smoothing * (of_true_class - 1 / n_classes)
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


def rows_to_fit_on(n_rows: int, n_classes: int) -> np.ndarray:
    """Draw as many rows as a calibration needs. The draw is always the same."""
    size = max(MAX_PROBABILITIES // n_classes, MIN_SAMPLE_ROWS)
    if n_rows <= size:
        return np.arange(n_rows)
    return np.random.default_rng(0).choice(n_rows, size, replace=False)
