"""The k nearest neighbours. The problems of a batch share each row's distances and searches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.methods.encoding import Encoder, Preprocessing
from rrlearn.methods.learners.base import (
    Cost,
    Learner,
    Models,
    Problems,
    Trainer,
    Width,
    by_model,
    offsets,
)
from rrlearn.support.errors import require, unknown
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate

WEIGHTS = ("uniform", "distance")
MAX_DISTANCES = 2**20  # held at one time
MIN_DISTANCE = 1e-12  # so that an equal row outvotes all others, with a finite weight
MAX_DISTANCE = np.finfo(float).max  # so that infinity is free to end a list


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
        """Estimate the cost of predicting, since fitting only keeps the rows."""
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


class _Sides(NamedTuple):
    """Model i's entries as the sides 2i and 2i + 1. The second has a binary model's positive ones.

    In a round robin each side is a class, so one search of it serves all of the class's pairs.
    """

    entries: np.ndarray  # side after side
    start: np.ndarray
    order: np.ndarray  # each entry's former place
    sets: np.ndarray  # for each side a number, which is equal for sides with the same rows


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
        is_asked = np.bincount(rows) > 0
        distinct, places = np.flatnonzero(is_asked), is_asked.cumsum()[rows] - 1
        size = block_rows(self.points)
        for block, queries in by_model(places // size):
            asked = view[distinct[block * size : (block + 1) * size]]
            votes[queries] = _vote(
                distances(asked, self.points),
                places[queries] % size,
                models[queries],
                self._sides,
                self.n_neighbors,
                self.by_distance,
                self.n_classes,
            )
        votes /= votes.sum(axis=1, keepdims=True)
        return np.diff(votes) if self.n_classes == 2 else votes

    def score_all(self, view: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Score row after row, since a search is kept only until the next row."""
        scores = self.score(view, np.tile(np.arange(len(self)), len(rows)), rows.repeat(len(self)))
        return scores.reshape(len(rows), len(self), -1).transpose(1, 0, 2)

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        entries = np.concatenate([part.entries for part in parts])
        start = offsets(np.concatenate([np.diff(part.start) for part in parts]))
        return replace(self, entries=entries, start=start)

    @cached_property
    def _sides(self) -> _Sides:
        side_of_entry = 2 * np.arange(len(self)).repeat(np.diff(self.start))
        if self.n_classes == 2:
            side_of_entry += self.entries["label"]
        order = np.argsort(side_of_entry, kind="stable")
        entries = self.entries[order]
        start = offsets(np.bincount(side_of_entry, minlength=2 * len(self)))
        numbers: dict[bytes, int] = {}
        sides = (entries["row"][begin:end] for begin, end in pairwise(start.tolist()))
        sets = [numbers.setdefault(rows.tobytes(), len(numbers)) for rows in sides]
        return _Sides(entries, start, order, np.array(sets))


def block_rows(points: np.ndarray) -> int:
    """Count the rows whose distances to these points are computed at one time."""
    return MAX_DISTANCES // len(points) + 1


def distances(rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Compute each distance by itself, so that no tie depends on the other rows."""
    from scipy.spatial.distance import cdist  # late, to keep planning quick

    return cdist(rows, points)


@compiled
def _vote(
    distances: np.ndarray,
    rows: np.ndarray,
    models: np.ndarray,
    sides: _Sides,
    n_neighbors: int,
    by_distance: bool,
    n_classes: int,
) -> np.ndarray:
    """Query i asks `models[i]` about `rows[i]`. A tie goes to the model's earlier entry."""
    entries, start, order, sets = sides
    room = min(n_neighbors, len(entries))
    # For each set of rows, its nearest to the row that was last asked about. Infinity ends them.
    searched_for = np.full(sets.max() + 1, -1)
    nearest = np.zeros((len(searched_for), room + 1), np.int64)
    gaps = np.full((len(searched_for), room + 1), np.inf)
    votes = np.zeros((len(rows), n_classes))
    for query, row in enumerate(rows):
        first = 2 * models[query]
        for side in (first, first + 1):
            of_side = sets[side]
            if searched_for[of_side] != row:
                searched_for[of_side] = row
                members = entries[start[side] : start[side + 1]]
                _search(distances[row], members, nearest[of_side], gaps[of_side])

        # Merge the nearest of the two sides, a and b.
        a, b = sets[first], sets[first + 1]
        taken_a = taken_b = 0
        for _ in range(min(room, start[first + 2] - start[first])):
            gap_a, gap_b = gaps[a, taken_a], gaps[b, taken_b]
            at_a = start[first] + nearest[a, taken_a]
            at_b = start[first + 1] + nearest[b, taken_b]
            from_a = gap_a < gap_b
            if gap_a == gap_b:
                from_a = order[at_a] < order[at_b]
            entry = entries[at_a if from_a else at_b]
            divisor = max(min(gap_a, gap_b), MIN_DISTANCE) if by_distance else 1.0
            votes[query, entry.label] += entry.weight / divisor
            taken_a += from_a  # avoids a branch
            taken_b += not from_a
    return votes


@compiled
def _search(
    distances: np.ndarray, entries: np.ndarray, nearest: np.ndarray, gaps: np.ndarray
) -> None:
    """Write the nearest entries' places and distances, in order. The last item is left alone."""
    room = len(nearest) - 1
    found = 0
    for index in range(len(entries)):
        gap = min(MAX_DISTANCE, distances[entries[index].row])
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
