"""Find rows that are nearly copies of others, as jittering and oversampling make them."""

from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

from rrlearn.data.reader.leaks import number_copies
from rrlearn.data.table import Table

MAX_ROWS = 30_000  # of a larger table, near copies are sought in a sample, and only named
MAX_COLUMNS = 20
MIN_COLUMNS = 3
ASKED_ROWS = 1000
NEIGHBOURS = 20
GAP = 2  # a row's copies are so many times nearer than any other row
OPPOSITE = -0.9999  # the cosine between the directions to two neighbours
# Of a class's rows, those right between two neighbours if it was oversampled, and if it was not.
OVERSAMPLED_SHARES = (0.2, 0.05)


class Neighbours(NamedTuple):
    """The nearest other points of some points, by the table's numbers."""

    points: np.ndarray  # one for each distinct row
    labels: np.ndarray  # of the points
    point_of_row: np.ndarray
    asked: np.ndarray
    nearest: np.ndarray  # (asked, neighbours)
    n_copies: np.ndarray  # how many of the nearest lie before a gap

    @classmethod
    def of(cls, table: Table, labels: np.ndarray, most_asked: int) -> "Neighbours | None":
        """Search the table, unless its numbers are too few to tell a copy from a neighbour."""
        places = np.flatnonzero(~table.categorical & [not column.date for column in table.columns])
        if len(places) < MIN_COLUMNS:
            return None
        sample = np.random.default_rng(0).permutation(len(table))[:MAX_ROWS]
        values = table.values[np.ix_(np.sort(sample), places[:: ceil(len(places) / MAX_COLUMNS)])]
        point_of_row = number_copies(values)
        _, rows = np.unique(point_of_row, return_index=True)
        if len(rows) <= 2 * NEIGHBOURS:
            return None
        known = np.ma.masked_invalid(values[rows])
        points = ((known - known.mean(axis=0)) / known.std(axis=0)).filled(0)
        asked = np.random.default_rng(0).permutation(len(rows))[:most_asked]
        distances, nearest = KDTree(points).query(points[asked], range(2, NEIGHBOURS + 2))
        is_gap = distances[:, 1:] > GAP * distances[:, :-1]
        n_copies = (is_gap * np.arange(1, NEIGHBOURS)).max(axis=1)
        return cls(points, labels[np.sort(sample)[rows]], point_of_row, asked, nearest, n_copies)

    def errors(self, skips_copies: bool) -> np.ndarray:
        """Give 1 where a point's nearest neighbour has another class, and else 0."""
        nearest = self.nearest[np.arange(len(self.asked)), self.n_copies * skips_copies]
        return (self.labels[nearest] != self.labels[self.asked]).astype(float)

    def are_interpolated(self) -> bool:
        """Tell whether the rows of some classes, but not of all, lie on lines, as after SMOTE."""
        steps = self.points[self.nearest] - self.points[self.asked, None]
        directions = steps / np.linalg.norm(steps, axis=2, keepdims=True).clip(1e-12)
        # On a grid, rows line up along an axis or a diagonal by chance.
        n_sizes = (np.diff(np.sort(abs(directions), axis=2), axis=2, prepend=0) > 1e-6).sum(axis=2)
        directions[n_sizes < MIN_COLUMNS] = 0
        cosines = directions @ directions.transpose(0, 2, 1)
        is_between = cosines.min(axis=(1, 2)) < OPPOSITE
        labels = self.labels[self.asked]
        sizes = np.bincount(labels)
        shares = np.bincount(labels, is_between)[sizes >= NEIGHBOURS] / sizes[sizes >= NEIGHBOURS]
        return bool(
            (shares > OVERSAMPLED_SHARES[0]).any() and (shares < OVERSAMPLED_SHARES[1]).any()
        )


def number_near_copies(table: Table, labels: np.ndarray) -> np.ndarray:
    """Number the rows, so that all that a chain of near copies connects have one number."""
    found = Neighbours.of(table, labels, MAX_ROWS)
    assert found is not None
    places, ranks = np.nonzero(np.arange(NEIGHBOURS) < found.n_copies[:, None])
    links = np.ones(len(places)), (found.asked[places], found.nearest[places, ranks])
    _, groups = csgraph.connected_components(coo_array(links, (len(found.points),) * 2))
    return groups[found.point_of_row]
