"""Squared distances between sparse rows, such as the terms of texts, by an inverted index.

A distance is the same to the last bit whether it comes from a whole matrix or from a single row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from rrlearn.support.jit import compiled, inlined


class SparseRows(NamedTuple):
    """A matrix of compressed sparse rows, in a form that compiled code takes."""

    start: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    n_columns: int

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "SparseRows":
        """Copy a matrix into arrays of fixed types, so that each kernel is compiled only once."""
        start = matrix.indptr.astype(np.int64)
        columns = matrix.indices.astype(np.uint32)
        return cls(start, columns, matrix.data.astype(np.float64), matrix.shape[1])


class InvertedIndex(NamedTuple):
    """For each column, the indexed rows that have a value there."""

    start: np.ndarray  # column i owns `start[i]:start[i + 1]` of the next two
    places: np.ndarray  # among the indexed rows
    values: np.ndarray
    norms: np.ndarray  # the squared length of each indexed row


def sparse_distances(
    points: sparse.csr_array, others: sparse.csr_array, precision: DTypeLike
) -> np.ndarray:
    """Compute the matrix of squared distances, of shape (points, others)."""
    distances: np.ndarray = np.empty((points.shape[0], others.shape[0]), precision)
    index = invert(SparseRows.of(others), np.arange(others.shape[0], dtype=np.uint32))
    _distance_matrix(SparseRows.of(points), index, distances)
    return distances


@compiled
def invert(points: SparseRows, rows: np.ndarray) -> InvertedIndex:
    """Index some of the rows, whose numbers are uint32."""
    start = np.zeros(points.n_columns + 1, np.int64)
    for row in rows:
        for at in range(points.start[row], points.start[row + 1]):
            start[points.columns[at] + 1] += 1
    for column in range(points.n_columns):
        start[column + 1] += start[column]

    places = np.empty(start[-1], np.uint32)
    values = np.empty(start[-1])
    norms = np.zeros(len(rows))
    filled = start.copy()
    for place, row in enumerate(rows):
        for at in range(points.start[row], points.start[row + 1]):
            column = points.columns[at]
            places[filled[column]] = place
            values[filled[column]] = points.values[at]
            filled[column] += 1
            norms[place] += points.values[at] * points.values[at]
    return InvertedIndex(start, places, values, norms)


@inlined
def sparse_distance_row(
    points: SparseRows, row: int, index: InvertedIndex, distances: np.ndarray
) -> None:
    """Write the squared distances from one row to all indexed ones."""
    products = np.zeros(len(distances))
    norm = 0.0
    for at in range(points.start[row], points.start[row + 1]):
        column = points.columns[at]
        value = points.values[at]
        norm += value * value
        for other in range(np.uint64(index.start[column]), np.uint64(index.start[column + 1])):
            products[index.places[other]] += value * index.values[other]
    for place in range(len(distances)):
        distances[place] = max(norm + index.norms[place] - 2 * products[place], 0.0)


@compiled
def _distance_matrix(points: SparseRows, index: InvertedIndex, distances: np.ndarray) -> None:
    for row in range(len(distances)):
        sparse_distance_row(points, row, index, distances[row])
