"""A blend is the weighted mean of methods' calibrated probabilities. A model has one or two."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrlearn.data.table import Table
from rrlearn.methods.learners.base import softmax
from rrlearn.methods.metrics.base import MIN_PROBABILITY
from rrlearn.methods.multiclass.base import MAX_SCORES, Classifier, Prediction
from rrlearn.support.stored_types import stored

# A faint pull towards a temperature of 1 decides where the rows cannot, as when all are right.
PULL = 0.25
MAX_LOG_TEMPERATURE = 6.0  # either way
MAX_SMOOTHING = 0.99  # below 1, so that the predicted class keeps the largest probability
FIRST_SMOOTHING = 0.01
RANK_GROUPS = 100  # which leaves up to 28 classes each by itself

# A lead in log likelihood that is smaller than this is no reason to rely on fewer methods. It
# decides only where the rows cannot, as when several methods get all of them right.
NEGLIGIBLE_LEAD = 2.0
STEPS = 20  # so each share is about a multiple of 5 %
MAX_MEMBERS = 4  # each has to be fitted again, saved, and asked about every row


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


@stored("mixture")
class Mixture(NamedTuple):
    """How a blend's probabilities follow from its members'. One member alone is just calibrated."""

    scalings: list[Scaling]
    shares: list[float]
    overall: Scaling = Scaling()  # since a mean of calibrated probabilities is too modest

    def apply(self, members: Iterable[np.ndarray]) -> np.ndarray:
        """Mix the members' probabilities, each of shape (rows, classes)."""
        terms = zip(self.scalings, self.shares, members, strict=True)
        mean = sum(share * scaling.apply(of_member) for scaling, share, of_member in terms)
        return self.overall.apply(np.asarray(mean))


def select_shares(true_probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Select an ensemble greedily (Caruana and others 2004), by log loss and with replacement.

    From what each method gave each row's true class, of shape (methods, rows), it gives each
    method's share of the blend. Most are 0.
    """
    weights = weights / weights.mean()
    counts = np.zeros(len(true_probabilities))
    total = np.zeros(len(weights))
    best_loss = np.inf
    best_shares = counts
    for size in range(1, STEPS + 1):
        losses = -np.log((total + true_probabilities) / size) @ weights
        shares = (counts + np.eye(len(counts))) / size
        losses += NEGLIGIBLE_LEAD * (shares**2).sum(axis=1)
        if np.count_nonzero(counts) == MAX_MEMBERS:
            losses[counts == 0] = np.inf
        added = losses.argmin()
        counts[added] += 1
        total += true_probabilities[added]
        if losses[added] < best_loss:
            best_loss = losses[added]
            best_shares = counts / size
    return best_shares


@stored("blend")
@dataclass(frozen=True)
class FittedBlend:
    """Fitted members with their mixture. It predicts as a `Classifier` does."""

    members: list[Classifier]
    mixture: Mixture

    def predict(self, table: Table) -> Prediction:
        """Predict all rows of a table."""
        return Prediction.join(self._predict_in_chunks(table))

    def label(self, table: Table) -> np.ndarray:
        """Predict the labels alone, for which the memory does not grow with rows × classes."""
        if len(self.members) == 1:  # calibration changes no label
            return self.members[0].label(table)
        return np.concatenate([chunk.labels for chunk in self._predict_in_chunks(table)])

    def _predict_in_chunks(self, table: Table) -> Iterator[Prediction]:
        # No member cuts a chunk further, so that they can share the terms of its text.
        limits = [part.chunk_rows for member in self.members for part in member.parts()[:1]]
        step = min([max(MAX_SCORES // self.members[0].n_classes, 1), *limits])
        for begin in range(0, len(table), step):
            chunk = table.take(slice(begin, begin + step))
            members = [member.predict(chunk) for member in self.members]
            probabilities = self.mixture.apply(member.probabilities for member in members)
            evaluations = sum(member.evaluations for member in members)
            yield Prediction(probabilities.argmax(axis=1), probabilities, evaluations)
