"""Rank-code a training fold, so that trees and rules count into bins and never sort."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.learners.base import Learner, Models, Problems, Trainer, offsets

MAX_EXACT_VALUES = 4096  # a numeric column with more distinct values is cut at quantiles
QUANTILE_BINS = 1024
GATHER_ROWS = 20_000  # a larger problem gets its own copy of its rows, to stay in the cache


class Bins(NamedTuple):
    """Bins are numbered across columns. Each column's first bin holds its missing values."""

    by_row: np.ndarray  # uint32 (rows, columns)
    by_column: np.ndarray  # the same, transposed
    start: np.ndarray  # each column's first bin
    low: np.ndarray  # each bin's smallest training value
    high: np.ndarray  # and its largest
    categorical: np.ndarray


def bin_table(table: Table) -> Bins:
    categorical = table.categorical
    by_column = np.empty(table.values.shape[::-1], np.uint32)
    lows, highs, first = [], [], 0
    for index, column in enumerate(table.values.T):
        known = ~np.isnan(column)
        values, ranks, counts = np.unique(column[known], return_inverse=True, return_counts=True)
        low = high = values
        if len(values) > MAX_EXACT_VALUES and not categorical[index]:
            quantile = (np.cumsum(counts) - counts) * QUANTILE_BINS // len(ranks)
            _, opens, bin_of_value = np.unique(quantile, return_index=True, return_inverse=True)
            low, high = values[opens], values[np.append(opens[1:], len(values)) - 1]
            ranks = bin_of_value[ranks]
        by_column[index] = first
        by_column[index, known] = first + 1 + ranks
        lows.append(np.append(np.nan, low))
        highs.append(np.append(np.nan, high))
        first += len(low) + 1
    start = offsets([len(low) for low in lows])
    by_row = np.ascontiguousarray(by_column.T)
    return Bins(by_row, by_column, start, np.concatenate(lows), np.concatenate(highs), categorical)


class BinnedLearner(Learner):
    """A learner that works on bins, and reads row weights as counts."""

    def prepare(self, data: Dataset, previous: Any = None) -> "BinnedTrainer":
        bins = previous.bins if previous else bin_table(data.table)
        return BinnedTrainer(self, bins, data.table.values)

    @abstractmethod
    def fit(self, bins: Bins, problems: Problems) -> Models: ...


@dataclass
class BinnedTrainer(Trainer):
    learner: BinnedLearner
    bins: Bins
    view: np.ndarray

    def fit(self, problems: Problems) -> Models:
        sizes = np.diff(problems.start)
        if sizes.min() < GATHER_ROWS or 2 * sizes.max() > len(self.view):
            return self.learner.fit(self.bins, problems)
        first, *others = (self._fit_gathered(problems, index) for index in range(len(sizes)))
        return first.join(others)

    def _fit_gathered(self, problems: Problems, index: int) -> Models:
        entries = problems.entries[problems.start[index] : problems.start[index + 1]].copy()
        by_row = self.bins.by_row[entries["row"]]
        entries["row"], own = np.arange(len(entries)), slice(index, index + 1)
        sizes = None if problems.first_sizes is None else problems.first_sizes[own]
        alone = Problems(
            entries, offsets([len(entries)]), problems.seeds[own], problems.n_classes, sizes
        )
        return self.learner.fit(self.bins._replace(by_row=by_row, by_column=by_row.T.copy()), alone)
