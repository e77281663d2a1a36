"""What a study can optimize. Each metric is computed as a loss, so that lower is better."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

MIN_PROBABILITY = 1e-15


class Scored(NamedTuple):
    truth: np.ndarray
    predicted: np.ndarray
    chance: np.ndarray  # the probability that the true class was given

    @classmethod
    def of(cls, truth: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray) -> "Scored":
        return cls(truth, predicted, probabilities[np.arange(len(truth)), truth].astype(float))


def error(scored: Scored, weights: np.ndarray) -> float:
    return float(np.average(scored.truth != scored.predicted, weights=weights))


def log_loss(scored: Scored, weights: np.ndarray) -> float:
    return float(np.average(-np.log(scored.chance.clip(MIN_PROBABILITY)), weights=weights))


def balanced_error(scored: Scored, weights: np.ndarray) -> float:
    right, actual, _ = _by_class(scored, weights)
    return 1 - float(np.mean(right[actual > 0] / actual[actual > 0]))


def macro_f1_loss(scored: Scored, weights: np.ndarray) -> float:
    right, actual, claimed = _by_class(scored, weights)
    occurs = actual + claimed > 0
    return 1 - float(np.mean(2 * right[occurs] / (actual + claimed)[occurs]))


def _by_class(scored: Scored, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    truth, predicted, _ = scored
    n_classes = max(truth.max(), predicted.max()) + 1
    right = np.bincount(truth, weights * (truth == predicted), n_classes)
    return right, np.bincount(truth, weights, n_classes), np.bincount(predicted, weights, n_classes)


LOSSES: dict[str, Callable[[Scored, np.ndarray], float]] = {
    "error": error,
    "balanced_accuracy": balanced_error,
    "macro_f1": macro_f1_loss,
    "log_loss": log_loss,
}
BALANCED = ("balanced_accuracy", "macro_f1")  # higher is better, and all classes weigh the same
