"""The k nearest neighbours. All problems of a batch share each row's distances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.encoding.encoder import Encoder, Preprocessing
from rrlearn.learners.base import Cost, Learner, Models, Problems, Trainer, Width, by_model, offsets
from rrlearn.support.errors import require, unknown
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate

WEIGHTS = ("uniform", "distance")
MAX_DISTANCES = 2**20  # held at one time
MIN_DISTANCE = 1e-12  # so that an equal row outvotes all others, with a finite weight


@dataclass(frozen=True)
class KNN(Learner):
    """A vote of the nearest training rows, by Euclidean distance on the scaled columns."""

    n_neighbors: int = 5  # or all rows of a problem that has fewer
    weights: str = "uniform"  # or "distance", for votes that count by its inverse

    label = Label("nearest neighbours")
    smoother_when_higher = ("n_neighbors",)

    def __post_init__(self) -> None:
        require("n_neighbors", self.n_neighbors, at_least=1, whole=True)
        if self.weights not in WEIGHTS:
            raise unknown("weights", self.weights, WEIGHTS)

    def preprocessing(self) -> Preprocessing:
        return Preprocessing(indicators=True, imputed=True, scaled=True)

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        encoder = Encoder.scaling(data.table)
        return _Trainer(self, encoder, encoder.transform(data.table))

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        """Of predicting, since fitting only keeps the rows."""
        return Cost(seconds=1e-5 + 2e-10 * rows**2 * width.columns, mem_mb=2e-5 * rows)


@dataclass
class _Trainer(Trainer):
    learner: KNN
    encoder: Encoder
    view: np.ndarray

    def fit(self, problems: Problems) -> Models:
        return Neighbours(
            encoder=self.encoder,
            points=self.view,
            entries=problems.entries,
            start=problems.start,
            n_classes=problems.n_classes,
            n_neighbors=int(self.learner.n_neighbors),
            by_distance=self.learner.weights == "distance",
        )


@stored("neighbours")
@dataclass(frozen=True)
class Neighbours(Models):
    """Model i is the rows `entries[start[i]:start[i + 1]]` of `points`, with their labels."""

    encoder: Encoder
    points: np.ndarray
    entries: np.ndarray
    start: np.ndarray
    n_classes: int
    n_neighbors: int
    by_distance: bool

    def __len__(self) -> int:
        return len(self.start) - 1

    def view(self, table: Table) -> np.ndarray:
        return self.encoder.transform(table)

    def score(self, view: np.ndarray, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(rows), self.n_classes))
        distinct, places = np.unique(rows, return_inverse=True)
        size = block_rows(self.points)
        for block, queries in by_model(places // size):
            asked = view[distinct[block * size : (block + 1) * size]]
            votes[queries] = _vote(
                distances(asked, self.points),
                places[queries] % size,
                self.start[models[queries]],
                self.start[models[queries] + 1],
                self.entries,
                self.n_neighbors,
                self.by_distance,
                self.n_classes,
            )
        votes /= votes.sum(axis=1, keepdims=True)
        return np.diff(votes) if self.n_classes == 2 else votes

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        entries = np.concatenate([part.entries for part in parts])
        start = offsets(np.concatenate([np.diff(part.start) for part in parts]))
        return replace(self, entries=entries, start=start)


def block_rows(points: np.ndarray) -> int:
    """For how many rows to compute the distances to these points at one time."""
    return MAX_DISTANCES // len(points) + 1


def distances(rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Each is computed by itself, so that no tie depends on the other rows."""
    from scipy.spatial.distance import cdist  # late, to keep planning quick

    return cdist(rows, points)


@compiled
def _vote(
    distances: np.ndarray,
    rows: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    entries: np.ndarray,
    n_neighbors: int,
    by_distance: bool,
    n_classes: int,
) -> np.ndarray:
    """Query i asks `entries[begins[i]:ends[i]]` about `rows[i]`. A tie goes to the earlier one."""
    votes = np.zeros((len(rows), n_classes))
    room = min(n_neighbors, len(entries))
    nearest = np.empty(room, np.int64)  # the nearest first
    gaps = np.empty(room)
    for query in range(len(rows)):
        found = 0
        for index in range(begins[query], ends[query]):
            gap = distances[rows[query], entries[index].row]
            if found == room and gap >= gaps[room - 1]:
                continue
            found = min(found + 1, room)
            place = found - 1
            while place > 0 and gaps[place - 1] > gap:
                gaps[place] = gaps[place - 1]
                nearest[place] = nearest[place - 1]
                place -= 1
            gaps[place] = gap
            nearest[place] = index
        for place in range(found):
            entry = entries[nearest[place]]
            divisor = max(gaps[place], MIN_DISTANCE) if by_distance else 1.0
            votes[query, entry.label] += entry.weight / divisor
    return votes
