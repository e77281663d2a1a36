"""Solve (K + ridge / row weight) a = y for a batch of problems and a path of ridges.

A ridge only shifts A, which leaves the space as it is. In the space's basis A is block tridiagonal,
so each ridge needs just a small elimination, and that gives its residuals too. Vectors are rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from rrlearn.methods.learners.base import POSITIVE, Problems, score_width
from rrlearn.methods.learners.kernels.gram import Expansion
from rrlearn.methods.learners.kernels.lazy_gram import LazyGram, Panels
from rrlearn.support.errors import InputError

TOLERANCE = 1e-3  # of a residual's norm, relative to that of its y
ROUNDING_SLACK = 4  # by this factor, products in float32 may leave the true residual above that
NEGLIGIBLE = 1e-12  # an eigenvalue of some vectors' inner products, relative to the largest
MIN_NEW_SHARE = 0.25  # of a unit vector's square, that must lie outside the basis
MAX_RESTARTS = 2

Product = Callable[[np.ndarray], np.ndarray]

# In a search, a system is solved in float32, at twice the speed, if its condition is at most this.
FLOAT32_CONDITION = 1e6
# Below this many rows, factorizing a block again is quicker than keeping track of it.
MIN_SHARED_ROWS = 200
# A Krylov space is tried only if factorizing would cost at least this much, by both measures.
MIN_KRYLOV_FLOPS = 3e9
MIN_KRYLOV_STEPS = 20
MAX_KRYLOV_OUTPUTS = 64  # that share one space
MAX_ROUNDING = 2e-3  # of a residual, by estimate
BASIS_SHARE = 1 / 3  # of the room; the rest is for the kernel's values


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
    for index in np.flatnonzero(seems_solved).tolist():
        ridge = ridges[index]
        solution = solutions[index]
        for restarts in range(MAX_RESTARTS + 1):
            residuals = targets - times_a(solution) - ridge * solution
            converged[index] = np.linalg.norm(residuals, axis=1) <= ROUNDING_SLACK * allowed
            if converged[index].all() or restarts == MAX_RESTARTS:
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


class System(NamedTuple):
    """The problems of a batch that have the same weighted rows, and so share a factorization."""

    rows: np.ndarray
    row_weights: np.ndarray
    outputs: np.ndarray  # their numbers among all outputs of the batch
    targets: np.ndarray  # ±1, of shape (outputs, rows)

    @property
    def key(self) -> tuple[bytes, bytes]:
        """A value that is equal for systems with the same matrix."""
        return self.rows.tobytes(), self.row_weights.tobytes()

    def part(self, kept: np.ndarray) -> "System":
        """Restrict the system to some of its rows."""
        return System(self.rows[kept], self.row_weights[kept], self.outputs, self.targets[:, kept])


def systems_of(problems: Problems) -> Iterator[System]:
    """Return the distinct systems of a batch."""
    entries_of = list(problems.each())
    sharing = defaultdict(list)
    for problem, entries in enumerate(entries_of):
        sharing[entries["row"].tobytes(), entries["weight"].tobytes()].append(problem)
    width = score_width(problems.n_classes)
    classes = np.array([POSITIVE]) if width == 1 else np.arange(width)
    for members in sharing.values():
        is_member = np.vstack(
            [entries_of[problem]["label"] == classes[:, None] for problem in members]
        )
        outputs = np.add.outer(np.array(members) * width, np.arange(width)).ravel()
        entries = entries_of[members[0]]
        yield System(entries["row"], entries["weight"], outputs, np.where(is_member, 1.0, -1.0))


def solve_paths(
    gram: LazyGram, problems: Problems, ridges: Sequence[float], in_largest_class: np.ndarray
) -> list[list[Expansion]]:
    """Solve for each output of the batch, under each ridge.

    Under a round robin or a sparse code, many systems hold the largest class. Where it dwarfs the
    others, its block is nearly all of their work, and is factorized once.
    """
    families = defaultdict(list)
    for system in systems_of(problems):
        is_shared = in_largest_class[system.rows]
        dominates = is_shared.sum() >= max(MIN_SHARED_ROWS, len(system.rows) / 2)
        families[system.part(is_shared).key if dominates else system.key].append(system)

    by_ridge: list[dict[int, Expansion]] = [{} for _ in ridges]
    for family in families.values():
        if len(family) > 1 and gram.has_room_for(gram.kernel.n_points):
            paths = [_solve_by_blocks(gram, family, ridges, in_largest_class)]
        else:
            paths = [_solve_alone(gram, system, ridges) for system in family]
        for path in paths:
            for solutions, found in zip(by_ridge, path, strict=True):
                solutions |= found
    return [[solutions[output] for output in sorted(solutions)] for solutions in by_ridge]


def _solve_alone(
    gram: LazyGram, system: System, ridges: Sequence[float]
) -> Iterator[dict[int, Expansion]]:
    """Solve in a Krylov space where that pays, and factorize for the ridges that are left."""
    weights = np.empty((len(ridges), *system.targets.shape))
    converged = np.zeros(weights.shape[:2], bool)
    if max_vectors := _krylov_size(gram, system, len(ridges)):
        weights, converged = _iterate(gram, system, ridges, max_vectors)
    if gram.has_room_for(len(system.rows)) and not converged.all():
        left = np.flatnonzero(~converged.all(axis=1)).tolist()
        ridges_left = [ridges[at] for at in left]
        for at, factor in zip(left, factors(gram, system, ridges_left), strict=True):
            weights[at], converged[at] = solve(factor, system.targets), True
    for path_weights, flags in zip(weights, converged, strict=True):
        expansions = map(Expansion, repeat(system.rows), path_weights, flags)
        yield dict(zip(system.outputs, expansions, strict=True))


def _krylov_size(gram: LazyGram, system: System, n_ridges: int) -> int:
    """Count the vectors that fit and take no longer than factorizing, or 0 if too few."""
    n_rows = len(system.rows)
    fitting = min(int(BASIS_SHARE * gram.room / (4 * n_rows)), n_rows)
    if not gram.has_room_for(n_rows):
        return fitting
    flops = max(n_ridges, 2) * n_rows**3 / 3  # a lone ridge is factorized in float64, at half speed
    size = min(fitting, int(flops / (3 * n_rows**2)))
    pays = flops >= MIN_KRYLOV_FLOPS and size >= MIN_KRYLOV_STEPS * len(span(system.targets))
    return size if pays else 0


def _iterate(
    gram: LazyGram, system: System, ridges: Sequence[float], max_vectors: int
) -> tuple[np.ndarray, np.ndarray]:
    """With S the roots of the row weights, solve (S K S + ridge · I) u = S y. Then a is S u."""
    panels = Panels(gram, system.rows, room=(1 - BASIS_SHARE) * gram.room)
    scale = system.row_weights.mean()  # so that the entries of S K S are of order 1
    roots = np.sqrt(system.row_weights / scale)

    def times(vectors: np.ndarray) -> np.ndarray:
        return panels.times((vectors * roots).astype(vectors.dtype)) * roots

    groups = np.array_split(system.targets, ceil(len(system.targets) / MAX_KRYLOV_OUTPUTS))
    shifts = np.divide(ridges, scale)
    solved = [solve_shifted(times, targets * roots, shifts, max_vectors) for targets in groups]
    solutions, converged = (np.concatenate(blocks, axis=1) for blocks in zip(*solved, strict=True))
    weights = solutions * roots
    # Under a tiny ridge, the weights magnify float32's rounding, which the iteration cannot see.
    rounding = np.finfo(np.float32).eps * np.linalg.norm(weights, axis=2)
    return weights, converged & (rounding <= MAX_ROUNDING)


def _solve_by_blocks(
    gram: LazyGram, family: list[System], ridges: Sequence[float], is_shared: np.ndarray
) -> Iterator[dict[int, Expansion]]:
    """Eliminate the shared rows, solve each system's Schur complement, and substitute back."""
    heads = [system.part(is_shared[system.rows]) for system in family]
    tails = [system.part(~is_shared[system.rows]) for system in family]
    head = heads[0]
    head_targets = np.vstack([head.targets for head in heads])
    sections = np.cumsum([len(head.outputs) for head in heads[:-1]])
    other_rows = np.unique(np.concatenate([tail.rows for tail in tails]))
    between = gram.between(other_rows, head.rows).T
    # Under a sparse code the tails overlap, and one product for all of them is the quicker.
    overlap = sum(len(tail.rows) ** 2 for tail in tails) > len(other_rows) ** 2

    for ridge, factor in zip(ridges, factors(gram, head, ridges), strict=True):
        links = _substitute(factor, between)
        forward = _substitute(factor, head_targets.T)
        products = links.T @ links if overlap else None
        tail_weights = []
        for tail, outputs in zip(tails, np.hsplit(forward, sections), strict=True):
            at = np.searchsorted(other_rows, tail.rows)
            link = links[:, at]
            complement = gram.among(tail.rows)
            complement -= link.T @ link if products is None else products[np.ix_(at, at)]
            complement[np.diag_indices_from(complement)] += ridge / tail.row_weights
            weights = np.linalg.solve(complement, tail.targets.T - link.T @ outputs)
            outputs -= link @ weights
            tail_weights.append(weights)
        head_weights = np.hsplit(_substitute(factor, forward, transposed=True), sections)

        found: dict[int, Expansion] = {}
        for tail, *weights_by_block in zip(tails, head_weights, tail_weights, strict=True):
            rows = np.concatenate([head.rows, tail.rows])
            for output, weights in zip(tail.outputs, np.vstack(weights_by_block).T, strict=True):
                found[output] = Expansion(rows, weights)
        yield found


def factors(gram: LazyGram, system: System, ridges: Sequence[float]) -> Iterator[np.ndarray]:
    """Yield the system's lower Cholesky factor for each ridge. Each overwrites the last."""
    in_search = len(ridges) > 1 or (gram.is_float32 and gram.matrix is not None)
    if in_search:
        single = gram.among(system.rows, np.float32)
        room = np.empty_like(single)
        # The largest row sum bounds the largest eigenvalue.
        stiffness = single.sum(axis=1).max() * system.row_weights.max()
    for ridge in ridges:
        if in_search and stiffness / ridge <= FLOAT32_CONDITION:
            np.copyto(room, single)
            yield _cholesky(room, ridge, system.row_weights)
        else:
            yield _cholesky(gram.among(system.rows), ridge, system.row_weights)


def _cholesky(gram: np.ndarray, ridge: float, row_weights: np.ndarray) -> np.ndarray:
    """Factorize in place."""
    gram.flat[:: len(gram) + 1] += ridge / row_weights
    factorize = lapack.spotrf if gram.dtype == np.float32 else lapack.dpotrf
    # The transpose is in Fortran's order, so LAPACK needs no copy.
    factor, failed = factorize(gram.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        raise InputError(f"A ridge of {ridge} is too small to solve. Raise it.")
    return factor


def solve(factor: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the weights for targets of shape (outputs, rows), in the same shape."""
    solver = lapack.spotrs if factor.dtype == np.float32 else lapack.dpotrs
    weights, _ = solver(factor, targets.T, lower=True)
    return weights.T.astype(float)


def _substitute(factor: np.ndarray, columns: np.ndarray, transposed: bool = False) -> np.ndarray:
    """Solve with the factor, or its transpose, in the factor's precision."""
    right_side = columns.astype(factor.dtype)
    solved = linalg.solve_triangular(
        factor, right_side, trans=int(transposed), lower=True, overwrite_b=True, check_finite=False
    )
    return solved.astype(float, copy=False)
