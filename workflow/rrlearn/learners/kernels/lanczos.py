"""Solve (A + ridge · I) x = y for many y and many ridges, from one block Krylov space.

A ridge only shifts A, which leaves the space as it is. In the space's basis A is block tridiagonal,
so each ridge needs just a small elimination, and that gives its residuals too. Vectors are rows.
"""

from collections.abc import Callable, Sequence

import numpy as np

TOLERANCE = 1e-3  # of a residual's norm, relative to that of its y
ROUNDING_SLACK = 4  # by this factor, products in float32 may leave the true residual above that
NEGLIGIBLE = 1e-12  # an eigenvalue of some vectors' inner products, relative to the largest
MIN_NEW_SHARE = 0.25  # of a unit vector's square, that must lie outside the basis
MAX_RESTARTS = 2

Product = Callable[[np.ndarray], np.ndarray]


def solve_shifted(
    times_a: Product, targets: np.ndarray, ridges: Sequence[float], max_vectors: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give the solutions, of shape (ridges, targets, rows), and which of them have converged.

    Rounding can make the iteration's own residuals too small, so the true ones decide. Where the
    two disagree, the iteration starts again on what is left.
    """
    allowed = TOLERANCE * np.linalg.norm(targets, axis=1)
    solutions, seems_solved = _block_lanczos(times_a, targets, ridges, allowed, max_vectors)
    converged = np.zeros(solutions.shape[:2], bool)
    for place in np.flatnonzero(seems_solved).tolist():
        ridge = ridges[place]
        solution = solutions[place]
        for restarts in range(MAX_RESTARTS + 1):
            residuals = targets - times_a(solution) - ridge * solution
            converged[place] = np.linalg.norm(residuals, axis=1) <= ROUNDING_SLACK * allowed
            if converged[place].all() or restarts == MAX_RESTARTS:
                break
            corrections, _ = _block_lanczos(times_a, residuals, [ridge], allowed, max_vectors)
            solution += corrections[0]
    return solutions, converged


def span(vectors: np.ndarray) -> np.ndarray:
    """Give an orthonormal basis. A code's targets have at most one vector for each class."""
    block, _ = _orthonormal(vectors)
    return block


def _block_lanczos(
    times_a: Product,
    targets: np.ndarray,
    ridges: Sequence[float],
    allowed: np.ndarray,
    max_vectors: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Give the solutions, and for each ridge whether the recurrence puts it within `allowed`.

    A block loses the directions that the space has already, as it soon does if few rows differ.
    """
    block = span(targets)
    width, n_rows = block.shape
    basis = np.empty((max(max_vectors, width), n_rows), np.float32)
    size = 0

    residuals = np.tile(block @ targets.T, (len(ridges), 1, 1))  # in terms of the newest block
    previous = np.zeros_like(block)
    coupling = eliminated = np.zeros((width, width))
    precision: type = np.float64
    steps = []
    while size + len(block) <= len(basis):
        basis[size : size + len(block)] = block
        size += len(block)
        image = times_a(block.astype(precision)) - coupling @ previous
        diagonal = image @ block.T
        previous = block
        block, coupling = _next_block(image - diagonal @ block, basis[:size])
        # Once the space holds the largest eigenvectors, products are small, and float32 will do.
        precision = np.float64 if (coupling**2).sum(axis=0).max() > n_rows else np.float32

        # One more step of each ridge's block Gaussian elimination.
        shifts = np.multiply.outer(ridges, np.eye(len(diagonal)))
        inverse = np.linalg.inv(diagonal + shifts - eliminated)
        partial, link = inverse @ residuals, inverse @ coupling.T
        steps.append((partial, link))
        residuals = -coupling @ partial
        eliminated = coupling @ link
        seems_solved = (np.linalg.norm(residuals, axis=1) <= allowed).all(axis=1)
        if seems_solved.all():
            break

    coordinates = [np.zeros_like(residuals)]
    for partial, link in reversed(steps):
        coordinates.append(partial - link @ coordinates[-1])
    in_basis = np.concatenate(coordinates[:0:-1], axis=1).transpose(0, 2, 1)
    return in_basis @ basis[:size], seems_solved


def _next_block(image: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Make the image orthogonal to the whole basis, since rounding brings old directions back."""
    block, first = _orthonormal(image)
    block -= (basis @ block.T.astype(np.float32)).T @ basis
    block, second = _orthonormal(block, MIN_NEW_SHARE)
    return block, second @ first


def _orthonormal(vectors: np.ndarray, min_square: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Give a block and C with vectors = Cᵀ block, without the directions that they hardly have."""
    squares, directions = np.linalg.eigh(vectors @ vectors.T)
    is_kept = squares > max(min_square, NEGLIGIBLE * squares.max(initial=0))
    directions = directions[:, is_kept]
    lengths = np.sqrt(squares[is_kept])
    return (directions / lengths).T @ vectors, (directions * lengths).T
