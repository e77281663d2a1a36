"""Rows of the RBF kernel in float32, by loops that vectorize.

A value is the same to the last bit whether it comes from a Gram matrix or is computed on demand.
So no result depends on which of the two a fit happens to use.
"""

import numpy as np

from rrlearn.support.jit import compiled, inlined

MIN_EXPONENT = -60.0  # keeps float32 products clear of denormal numbers, which are very slow
COLUMNS_A_PASS = 4
SQUARINGS = 6


@compiled
def by_column(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """These rows' values as (columns, rows), filled up with columns of 0 to whole passes."""
    n_passes = -(-points.shape[1] // COLUMNS_A_PASS)
    features = np.zeros((n_passes * COLUMNS_A_PASS, len(rows)), np.float32)
    for place in range(len(rows)):
        for column in range(points.shape[1]):
            features[column, place] = points[rows[place], column]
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
    """The matrix of those between all rows."""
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
    for place in range(len(values)):
        values[place] = _exp(max(-gamma * values[place], MIN_EXPONENT))


@inlined
def _square(value: float) -> float:
    return value * value


@inlined
def _exp(exponent: float) -> float:
    """Within 1e-9 of exp, for exponents up to 0. A call to the library's would not vectorize."""
    x = exponent / 2**SQUARINGS
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    for _ in range(SQUARINGS):
        power *= power
    return power
