"""Rows of the RBF kernel in float32, for dense rows and for sparse ones such as the terms of texts.

A value is the same to the last bit whether it comes from a Gram matrix or is computed on demand.
So no result depends on which of the two a fit happens to use.

A distance is the same to the last bit whether it comes from a whole matrix or from a single row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from rrlearn.support.jit import compiled, inlined

MIN_EXPONENT = -60.0  # keeps float32 products clear of denormal numbers, which are very slow
COLUMNS_A_PASS = 4
SQUARINGS = 6


@compiled
def by_column(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Lay these rows out as (columns, rows), filled up with columns of 0 to whole passes."""
    n_passes = -(-points.shape[1] // COLUMNS_A_PASS)
    features = np.zeros((n_passes * COLUMNS_A_PASS, len(rows)), np.float32)
    for index in range(len(rows)):
        for column in range(points.shape[1]):
            features[column, index] = points[rows[index], column]
    return features


@compiled
def distance_row(features: np.ndarray, row: int, distances: np.ndarray) -> None:
    """Write the squared distances from one row to all."""
    for other in range(len(distances)):
        distances[other] = 0
    for column in range(0, len(features), COLUMNS_A_PASS):
        a = features[column]
        b = features[column + 1]
        c = features[column + 2]
        d = features[column + 3]
        own_a, own_b, own_c, own_d = a[row], b[row], c[row], d[row]
        for other in range(len(distances)):
            first_two = _square(a[other] - own_a) + _square(b[other] - own_b)
            last_two = _square(c[other] - own_c) + _square(d[other] - own_d)
            distances[other] += first_two + last_two


def squared_distances(points: np.ndarray) -> np.ndarray:
    """Compute the matrix of the squared distances between all rows."""
    distances = np.empty((len(points), len(points)), np.float32)  # NumPy asks for huge pages
    _distance_matrix(by_column(points, np.arange(len(points), dtype=np.uint32)), distances)
    return distances


@compiled
def _distance_matrix(features: np.ndarray, distances: np.ndarray) -> None:
    for row in range(len(distances)):
        distance_row(features, row, distances[row])


@compiled
def to_kernel(values: np.ndarray, gamma: float) -> None:
    """Turn squared distances into kernel values, in place."""
    for index in range(len(values)):
        values[index] = _exp(max(-gamma * values[index], MIN_EXPONENT))


@inlined
def _square(value: float) -> float:
    return value * value


@inlined
def _exp(exponent: float) -> float:
    """Compute exp to 1e-9 for exponents up to 0. The library's would not vectorize."""
    x = exponent / 2**SQUARINGS
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    for _ in range(SQUARINGS):
        power *= power
    return power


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
    _sparse_distance_matrix(SparseRows.of(points), index, distances)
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
    for index, row in enumerate(rows):
        for at in range(points.start[row], points.start[row + 1]):
            column = points.columns[at]
            places[filled[column]] = index
            values[filled[column]] = points.values[at]
            filled[column] += 1
            norms[index] += points.values[at] * points.values[at]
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
def _sparse_distance_matrix(
    points: SparseRows, index: InvertedIndex, distances: np.ndarray
) -> None:
    for row in range(len(distances)):
        sparse_distance_row(points, row, index, distances[row])
