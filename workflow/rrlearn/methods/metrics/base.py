"""What all metrics share. Each is computed as a loss, so that lower is always better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rrlearn.support.unkeyed import Label

MIN_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Scored:
    """What a metric sees of some predictions."""

    truth: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray  # of shape (rows, classes)

    @cached_property
    def wrong(self) -> np.ndarray:
        """Whether each row is predicted wrongly."""
        return self.truth != self.predicted

    @cached_property
    def log_losses(self) -> np.ndarray:
        """The negative logarithm of the probability of each row's true class."""
        return -np.log(self.true_probability.clip(MIN_PROBABILITY))

    @cached_property
    def true_probability(self) -> np.ndarray:
        """The probability that each row's true class was given."""
        return self.probabilities[np.arange(len(self.truth)), self.truth].astype(float)


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A metric's record."""

    label: Label  # its name in reports
    loss: Callable[[Scored, np.ndarray], float]  # of the predictions and each row's weight
    # If the loss is a mean over rows that needs probabilities: each row's, for paired tests.
    row_losses: Callable[[Scored], np.ndarray] | None = None
    loss_label: Label | None = None  # if higher is better, the name of 1 − the metric
    is_share: bool = True  # whether it lies between 0 and 1, and is shown in percent
    balanced: bool = False  # whether all classes count alike in it, and so in training
    needs_probabilities: bool = False  # and not just the predicted classes

    @property
    def higher_is_better(self) -> bool:
        """Whether the metric is 1 − its loss."""
        return self.loss_label is not None


class ClassTotals(NamedTuple):
    """For each class, the weight of some of the rows."""

    right: np.ndarray  # those of the class that are predicted as it
    actual: np.ndarray  # all of the class
    predicted: np.ndarray  # all that are predicted as it


def class_totals(scored: Scored, weights: np.ndarray) -> ClassTotals:
    """Return the diagonal and the margins of the confusion matrix."""
    n_classes = max(scored.truth.max(), scored.predicted.max()) + 1
    return ClassTotals(
        right=np.bincount(scored.truth, weights * ~scored.wrong, n_classes),
        actual=np.bincount(scored.truth, weights, n_classes),
        predicted=np.bincount(scored.predicted, weights, n_classes),
    )
