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


@stored("known_rows")
class Known(NamedTuple):
    """The entities and the times of the training rows. Either feature's name may be None."""

    entity: str | None
    entities: np.ndarray
    time: str | None
    latest: float

    @classmethod
    def of(cls, table: Table, entity: str | None, time: str | None) -> "Known":
        """Note the entities and the latest time of the training rows, given the two features."""
        entities = np.unique(table.values_of(entity)) if entity else np.empty(0)
        latest = float(np.nanmax(table.values_of(time))) if time else 0.0
        return cls(entity, entities, time, latest)

    def includes(self, table: Table) -> np.ndarray:
        """Tell whether each row has a known entity, and a time that is not later."""
        is_known = np.ones(len(table), bool)
        if self.entity:
            is_known &= np.isin(table.values_of(self.entity), self.entities)
        if self.time:
            is_known &= table.values_of(self.time) <= self.latest
        return is_known


@stored("two_blends")
@dataclass(frozen=True)
class TwoBlends:
    """Each blend was tuned, chosen and calibrated on its own kind of rows."""

    known: Known
    for_known: FittedBlend
    for_new: FittedBlend  # which does not see the entity's column

    def predict(self, table: Table) -> Prediction:
        """Predict all rows of a table."""
        parts = list(self._parts(table))
        joined = Prediction.join(blend.predict(part) for blend, _, part in parts)
        order = np.argsort(np.concatenate([rows for _, rows, _ in parts]))
        return joined._replace(
            labels=joined.labels[order], probabilities=joined.probabilities[order]
        )

    def label(self, table: Table) -> np.ndarray:
        """Predict the labels alone."""
        labels = np.empty(len(table), np.int64)
        for blend, rows, part in self._parts(table):
            labels[rows] = blend.label(part)
        return labels

    def _parts(self, table: Table) -> Iterator[tuple[FittedBlend, np.ndarray, Table]]:
        """Yield each blend that has rows to predict, with their indices and their table."""
        is_known = self.known.includes(table)
        if is_known.any():
            yield self.for_known, np.flatnonzero(is_known), table.take(is_known)
        if not is_known.all():
            new = table.take(~is_known)
            seen = new.without(self.known.entity) if self.known.entity else new
            yield self.for_new, np.flatnonzero(~is_known), seen
