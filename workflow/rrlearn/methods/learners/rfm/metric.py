"""Learn a metric from the gradients of a first model (Radhakrishnan and others 2024).

A metric is kept as a linear map of the columns: a matrix, or a vector of weights if it is diagonal.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from rrlearn.methods.learners.rfm.laplace import Laplace, solve

RIDGES = (0.003, 0.03, 0.3)
NEIGHBOURHOODS = 4  # at most, on which one of them is chosen
NEIGHBOURS = 600  # in each
METRIC_ROWS = 2500
GRADIENT_ROWS = 300
MAX_OUTPUTS = 32  # more classes are projected at random onto so many
MIN_EIGENVALUE = 1e-6  # relative to the largest; weaker directions would not change a distance
SAME_PLACE = 1e-3  # of the bandwidth; the kernel has a cusp at 0, and so no gradient


class Examples(NamedTuple):
    """The training rows of one machine, in random order. Copies of a row count as its weight."""

    rows: np.ndarray  # among the training points
    points: np.ndarray  # float32, of shape (rows, columns)
    labels: np.ndarray
    weights: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Examples":
        """Return some of the rows."""
        return Examples(*(field[rows] for field in self))

    def under(self, metric: np.ndarray) -> "Examples":
        """Map the points by a metric."""
        return self._replace(points=mapped(self.points, metric))

    def targets(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give the classes that occur, their shares, and their indicators less those shares."""
        classes, labels = np.unique(self.labels, return_inverse=True)
        shares = np.bincount(labels, self.weights) / self.weights.sum()
        is_member = labels == np.arange(len(classes))[:, None]
        return classes, shares, is_member - shares[:, None].astype(np.float32)


class Metrics(NamedTuple):
    """What a machine learns from a sample of its rows, before it is fitted to all."""

    ridge: float
    euclidean: np.ndarray  # the map for that distance
    manhattan: np.ndarray


def mapped(points: np.ndarray, metric: np.ndarray) -> np.ndarray:
    """Map points into the space in which a metric is the plain distance."""
    return points * metric if metric.ndim == 1 else points @ metric


def learn_metrics(
    examples: Examples, ridge: float | None, is_diagonal: bool, generator: np.random.Generator
) -> Metrics:
    """Run two rounds of fitting and taking gradients. More rounds would overfit."""
    sample = examples.take(slice(METRIC_ROWS))
    _, _, targets = sample.targets()
    if len(targets) > MAX_OUTPUTS:
        projection = generator.standard_normal((MAX_OUTPUTS, len(targets)), np.float32)
        targets = projection @ targets

    ridges = (ridge or _best_ridge(examples)) / sample.weights
    gradients = _gradients(sample.points, ridges, targets)
    first = _column_weights(gradients) if is_diagonal else _matrix_root(gradients)
    gradients = _gradients(mapped(sample.points, first), ridges, targets)
    second = _column_weights(mapped(gradients, first.T))  # the chain rule leads back to the columns
    # What looked like noise may have been the wrong metric, so the ridge is chosen again.
    return Metrics(ridge or _best_ridge(examples.under(first)), first, second)


def _best_ridge(examples: Examples) -> float:
    losses = sum(map(_leave_one_out_losses, _neighbourhoods(examples)))
    return RIDGES[np.argmin(losses)]


def _neighbourhoods(examples: Examples) -> Iterator[Examples]:
    """Yield the rows around a few rows. A random sample is sparser, and would want more ridge."""
    count = np.clip(len(examples.points) // NEIGHBOURS, 1, NEIGHBOURHOODS)
    for centre in examples.points[:count]:
        distances = np.linalg.norm(examples.points - centre, axis=1)
        yield examples.take(np.sort(distances.argsort(stable=True)[:NEIGHBOURS]))


def _leave_one_out_losses(sample: Examples) -> np.ndarray:
    """Try each ridge. With G the inverse of the system, row i's residual is aᵢ / Gᵢᵢ."""
    gram = Laplace.fit(sample.points, is_manhattan=False).upper_triangle(sample.points)
    _, _, targets = sample.targets()
    losses = np.full(len(RIDGES), np.inf)
    for index, ridge in enumerate(RIDGES):
        factor = gram.copy()
        weights = solve(factor, ridge / sample.weights, targets)
        if weights is not None:
            inverse_factor, _ = lapack.strtri(factor.T, lower=True, overwrite_c=True)
            inverse_factor = np.tril(inverse_factor)
            residuals = weights / np.einsum("ij,ij->j", inverse_factor, inverse_factor)
            losses[index] = (residuals**2).sum(axis=0) @ sample.weights
    return losses


def _gradients(points: np.ndarray, ridges: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Fit, and give each output's gradient at each of the first rows, up to a common factor."""
    kernel = Laplace.fit(points, is_manhattan=False)
    weights = kernel.solve(points, ridges, targets)
    places = points[:GRADIENT_ROWS]
    values = kernel.between(places, points)
    distances = -np.log(values)  # in bandwidths
    slopes = np.divide(values, distances, out=np.zeros_like(values), where=distances > SAME_PLACE)
    gradients = []
    for output in weights:
        pulls = slopes * output
        gradients.append(pulls @ points - pulls.sum(axis=1, keepdims=True) * places)
    return np.vstack(gradients)


def _column_weights(gradients: np.ndarray) -> np.ndarray:
    """Weigh each column by the root of its mean squared gradient."""
    sizes = np.linalg.norm(gradients, axis=0)
    return sizes / (sizes.max() or 1)


def _matrix_root(gradients: np.ndarray) -> np.ndarray:
    """Give a root of the gradients' mean outer product, without its idle directions."""
    values, vectors = np.linalg.eigh((gradients.T @ gradients).astype(float))
    if not values.any():
        return np.zeros(len(values), np.float32)
    values /= values.max()
    is_kept = values > MIN_EIGENVALUE
    return (vectors[:, is_kept] * np.sqrt(values[is_kept])).astype(np.float32, order="C")
