"""The rows of one problem's kernel matrix, fetched when a solver first asks for them."""

from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.kernels.rbf_rows import (
    InvertedIndex,
    SparseRows,
    by_column,
    distance_row,
    invert,
    sparse_distance_row,
    to_kernel,
)
from rrlearn.support.jit import compiled

EMPTY = -1


class RowCache(NamedTuple):
    """Kernel rows among some training rows. When it is full, the oldest row makes way."""

    members: np.ndarray  # the training rows, as uint32; kernel rows are numbered by place in this
    gram: np.ndarray  # between all training rows; if it is empty, kernel rows are computed
    features: np.ndarray  # what they are then computed from, as (columns, members)
    sparse_points: SparseRows  # or else these two, if the encoding is sparse
    inverted: InvertedIndex
    gamma: float
    rows: np.ndarray  # the cached kernel rows, as float32 (slots, members)
    slot_of: np.ndarray  # the slot of each member's row, or EMPTY
    owner: np.ndarray  # the member whose row is in each slot, or EMPTY
    next_slot: np.ndarray  # an array of one item


class KernelSource(NamedTuple):
    """What a training fold's kernel values come from."""

    gram: np.ndarray  # float32; empty if the rows are to be computed
    points: np.ndarray  # the encoded rows; it has no columns if they are sparse
    sparse_points: SparseRows  # and this has none if they are not
    gamma: float
    buffer: np.ndarray  # float32 room for one cache at a time; at least two rows


@compiled
def open_cache(source: KernelSource, members: np.ndarray) -> RowCache:
    """Make an empty cache for these rows. For all rows in order, the Gram matrix serves."""
    size = len(members)
    is_whole = size == len(source.gram)
    for index in range(size):
        is_whole &= members[index] == index

    computed = members[:0] if len(source.gram) else members
    features = by_column(source.points, computed)
    inverted = invert(source.sparse_points, computed)
    slot_of = np.empty(size, np.int64)
    for index in range(size):
        slot_of[index] = index if is_whole else EMPTY
    n_slots = min(size, len(source.buffer) // size)
    owner = np.empty(n_slots, np.int64)
    for slot in range(n_slots):
        owner[slot] = EMPTY
    rows = source.gram if is_whole else source.buffer[: n_slots * size].reshape(n_slots, size)
    next_slot = np.zeros(1, np.int64)
    return RowCache(
        members,
        source.gram,
        features,
        source.sparse_points,
        inverted,
        source.gamma,
        rows,
        slot_of,
        owner,
        next_slot,
    )


@compiled
def kernel_row(cache: RowCache, member: int) -> np.ndarray:
    """Compute the kernel between one member and all. It stays valid until the next call."""
    if cache.slot_of[member] != EMPTY:
        return cache.rows[cache.slot_of[member]]

    slot = cache.next_slot[0]
    cache.next_slot[0] = (slot + 1) % len(cache.owner)
    if cache.owner[slot] != EMPTY:
        cache.slot_of[cache.owner[slot]] = EMPTY
    cache.owner[slot] = member
    cache.slot_of[member] = slot

    row = cache.rows[slot]
    if len(cache.gram):
        gather(cache.gram[cache.members[member]], cache.members, row)
    else:
        _compute_row(cache, member, row)
    return row


@compiled
def _compute_row(cache: RowCache, member: int, row: np.ndarray) -> None:
    if cache.sparse_points.n_columns:
        sparse_distance_row(cache.sparse_points, cache.members[member], cache.inverted, row)
    else:
        distance_row(cache.features, member, row)
    to_kernel(row, cache.gamma)


@compiled
def gather(values: np.ndarray, places: np.ndarray, gathered: np.ndarray) -> None:
    """Copy the values at these places, which are uint32."""
    for index in range(len(places)):
        gathered[index] = values[places[index]]
