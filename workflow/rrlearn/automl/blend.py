"""A blend is the weighted mean of methods' calibrated probabilities. A model has one or two."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrlearn.data.table import Table
from rrlearn.methods.multiclass.base import MAX_SCORES, Classifier, Prediction
from rrlearn.methods.temperature import Scaling
from rrlearn.support.stored_types import stored

# A lead in log likelihood that is smaller than this is no reason to rely on fewer methods. It
# decides only where the rows cannot, as when several methods get all of them right.
NEGLIGIBLE_LEAD = 2.0
STEPS = 20  # so each share is about a multiple of 5 %
MAX_MEMBERS = 4  # each has to be fitted again, saved, and asked about every row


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
