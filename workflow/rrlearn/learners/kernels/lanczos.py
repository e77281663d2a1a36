"""Solve (A + ridge · I) x = y for many y and many ridges, from one block Krylov space.

A ridge only shifts A, which leaves the space as it is. In the space's basis A is block tridiagonal,
so each ridge needs just a small elimination, and that gives its residuals too. Vectors are rows.
"""

from collections.abc import Callable, Sequence

import numpy as np

TOLERANCE = 1e-3  # of a residual's norm, relative to that of its y
NEGLIGIBLE = 1e-12  # an eigenvalue of some vectors' inner products, relative to the largest


def block_lanczos(
    times_a: Callable[[np.ndarray], np.ndarray],
    targets: np.ndarray,
    ridges: Sequence[float],
    max_vectors: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The solutions, of shape (ridges, targets, rows), and which of them have converged."""
    block = span(targets)
    width, n_rows = block.shape
    basis = np.empty((max(max_vectors, width), n_rows), np.float32)
    shifts = np.multiply.outer(ridges, np.eye(width))
    allowed = TOLERANCE * np.linalg.norm(targets, axis=1)
    residuals = np.tile(block @ targets.T, (len(ridges), 1, 1))  # in terms of the newest block
    previous = np.zeros_like(block)
    coupling = eliminated = np.zeros((width, width))
    precision: type = np.float64
    steps = []
    for size in range(width, len(basis) + 1, width):
        basis[size - width : size] = block
        image = times_a(block.astype(precision)) - coupling @ previous
        diagonal = image @ block.T
        previous = block
        block, coupling = _next_block(image - diagonal @ block, basis[:size])
        # Once the space holds the largest eigenvectors, products are small, and float32 will do.
        precision = np.float64 if (coupling**2).sum(axis=0).max() > n_rows else np.float32

        # One more step of each ridge's block Gaussian elimination.
        inverse = np.linalg.inv(diagonal + shifts - eliminated)
        partial, link = inverse @ residuals, inverse @ coupling.T
        steps.append((partial, link))
        residuals = -coupling @ partial
        eliminated = coupling @ link
        converged = np.linalg.norm(residuals, axis=1) <= allowed
        if converged.all():
            break

    coordinates = [np.zeros_like(residuals)]
    for partial, link in reversed(steps):
        coordinates.append(partial - link @ coordinates[-1])
    in_basis = np.concatenate(coordinates[:0:-1], axis=1).transpose(0, 2, 1)
    return in_basis @ basis[:size], converged


def span(vectors: np.ndarray) -> np.ndarray:
    """An orthonormal basis. For a code's targets, it has at most one vector for each class."""
    block, _ = _orthonormal(vectors)
    return block[np.linalg.norm(block, axis=1) > 0.5]


def _next_block(image: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthogonal to the whole basis, since rounding brings old directions back."""
    block, first = _orthonormal(image)
    block -= (basis @ block.T.astype(np.float32)).T @ basis
    block, second = _orthonormal(block)
    return block, second @ first


def _orthonormal(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A block and C with vectors = Cᵀ block. For each direction that they lack, a row is short."""
    squares, directions = np.linalg.eigh(vectors @ vectors.T)
    lengths = np.sqrt(squares.clip(NEGLIGIBLE * squares[-1] + np.finfo(float).tiny))
    return (directions / lengths).T @ vectors, (directions * lengths).T
