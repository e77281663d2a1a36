"""The linear SVM on a sparse matrix, by dual coordinate descent (Hsieh and others 2008).

It is liblinear's method, but models that have the same rows take each step together. Their weights
for one term then lie side by side, so that the processor updates many in one instruction.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Self

import numpy as np
from scipy import sparse

from rrlearn.data.table import Table
from rrlearn.methods.encoding import Encoder
from rrlearn.methods.learners.base import Models
from rrlearn.support.jit import compiled_sums, random_below
from rrlearn.support.stored_types import stored

TOGETHER = 96  # models at most, whose weights still fit into the processor's cache
TOLERANCE = 0.03  # of any row's projected gradient; liblinear's is 0.1 for their range
MAX_PASSES = 1000
# Dropping the smallest weights changes few predictions (Babbar and Schölkopf 2017).
MIN_WEIGHT = 0.005  # relative to a model's largest


@stored("sparse_hyperplanes")
@dataclass(frozen=True)
class SparseHyperplanes(Models):
    """Binary linear models, with most of their weights at 0."""

    encoder: Encoder
    weights: sparse.csr_array  # (models, encoded columns)
    intercepts: np.ndarray
    n_unconverged: int = 0

    output = "hinge"

    def __len__(self) -> int:
        return len(self.intercepts)

    def view(self, table: Table) -> sparse.csr_array:
        return self.encoder.transform(table)

    def score(self, view: sparse.csr_array, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        asked_models, model_places = np.unique(models, return_inverse=True)
        asked_rows, row_places = np.unique(rows, return_inverse=True)
        products = (view[asked_rows] @ self.weights[asked_models].T).toarray()
        return (products[row_places, model_places] + self.intercepts[models])[:, None]

    def score_all(self, view: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
        products = (view[rows] @ self._by_term).toarray()
        return (products + self.intercepts).T[:, :, None]

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        weights = sparse.vstack([part.weights for part in parts], "csr")
        intercepts = np.concatenate([part.intercepts for part in parts])
        n_unconverged = sum(part.n_unconverged for part in parts)
        return type(self)(self.encoder, weights, intercepts, n_unconverged)

    def unconverged(self) -> int:
        return self.n_unconverged

    @cached_property
    def _by_term(self) -> sparse.csr_array:
        return self.weights.T.tocsr().astype(float)


def fit_together(
    encoder: Encoder,
    view: sparse.csr_array,
    entries: np.ndarray,
    sides: np.ndarray,
    cost: float,
    seed: int,
) -> SparseHyperplanes:
    """Fit a model for each row of `sides`, which is true for its positive classes."""
    rows = view[entries["row"]]
    is_used = np.bincount(rows.indices, minlength=view.shape[1]) > 0
    used = np.flatnonzero(is_used).astype(np.int32)
    columns = (is_used.cumsum() - 1)[rows.indices].astype(np.uint32)
    values = rows.data.astype(np.float32)
    parts = []
    for block in np.array_split(sides, ceil(len(sides) / TOGETHER)):
        signs = np.where(block.T, 1, -1).astype(np.float32, order="C")
        weights = np.zeros((len(used) + 1, len(block)), np.float32)  # the intercepts come last
        state = np.array([seed], np.uint64)
        gave_up = _descend(rows.indptr, columns, values, entries, signs, cost, state, weights)
        sizes = abs(weights[:-1])
        places, models = np.nonzero(sizes > MIN_WEIGHT * sizes.max(axis=0, initial=0))
        cells = weights[places, models], (models.astype(np.int32), used[places])
        kept = sparse.csr_array(cells, (len(block), view.shape[1]))
        parts.append(SparseHyperplanes(encoder, kept, weights[-1].astype(float), gave_up))
    return parts[0].join(parts[1:])


@compiled_sums
def _descend(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    entries: np.ndarray,
    signs: np.ndarray,
    cost: float,
    random_state: np.ndarray,
    weights: np.ndarray,
) -> int:
    """Fill in the weights, and count the models that it gave up on. Signs are (classes, models)."""
    n_rows = len(entries)
    n_models = weights.shape[1]
    intercepts = weights[-1]
    alphas = np.zeros((n_rows, n_models), np.float32)
    margins = np.empty(n_models, np.float32)
    steps = np.empty(n_models, np.float32)
    violations = np.zeros(n_models, np.float32)
    order = np.arange(n_rows)
    for _ in range(MAX_PASSES):
        violations[:] = 0
        for turn in range(n_rows):
            other = turn + random_below(random_state, n_rows - turn)
            row = order[other]
            order[other] = order[turn]
            order[turn] = row

            diagonal = np.float32(0.5 / (cost * entries[row].weight))
            curvature = diagonal + np.float32(1)
            for model in range(n_models):
                margins[model] = intercepts[model]
            terms = range(np.uint64(starts[row]), np.uint64(starts[row + 1]))
            if n_models == 1:  # whose weight is not worth a loop
                margin = margins[0]
                for at in terms:
                    curvature += values[at] * values[at]
                    margin += values[at] * weights[columns[at], 0]
                margins[0] = margin
            else:
                for at in terms:
                    value = values[at]
                    curvature += value * value
                    of_term = weights[columns[at]]
                    for model in range(n_models):
                        margins[model] += value * of_term[model]

            sign = signs[entries[row].label]
            alpha = alphas[row]
            for model in range(n_models):
                gradient = sign[model] * margins[model] - np.float32(1) + diagonal * alpha[model]
                change = max(-gradient / curvature, -alpha[model])
                alpha[model] += change
                steps[model] = sign[model] * change
                intercepts[model] += steps[model]
                violations[model] = max(violations[model], abs(change) * curvature)
            if n_models > 1:
                for at in terms:
                    value = values[at]
                    of_term = weights[columns[at]]
                    for model in range(n_models):
                        of_term[model] += value * steps[model]
            elif steps[0] != 0:  # most rows lie beyond the margin, and move nothing
                for at in terms:
                    weights[columns[at], 0] += values[at] * steps[0]
        if violations.max() <= TOLERANCE:
            break
    return (violations > TOLERANCE).sum()
