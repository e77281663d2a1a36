"""Bin a training fold once, so that trees and rules count into histograms and never sort."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Encoding, Table
from rrlearn.methods.learners.base import Learner, Models, Problems, Trainer, offsets
from rrlearn.methods.learners.words import WordColumns, WordTrainer

QUANTILE_BINS = 1024
GATHER_ROWS = 20_000  # a larger problem gets its own copy of its rows, to stay in the cache


class Bins(NamedTuple):
    """Bins are numbered across columns. Each column's first bin holds its missing values."""

    by_row: np.ndarray  # the bin of each value, uint32 (rows, columns)
    by_column: np.ndarray  # the same, transposed
    start: np.ndarray  # each column's first bin
    low: np.ndarray  # each bin's smallest training value
    high: np.ndarray  # and its largest
    categorical: np.ndarray  # for each column


class _ColumnBins(NamedTuple):
    """The bins of one column's known values, numbered from 0."""

    codes: np.ndarray  # the bin of each value
    low: np.ndarray
    high: np.ndarray


def bin_table(table: Table) -> Bins:
    """Give each distinct value of a column its own bin, or each quantile if there are too many."""
    categorical = table.categorical
    n_rows, n_columns = table.values.shape
    by_column = np.empty((n_columns, n_rows), np.uint32)
    lows = []
    highs = []
    missing_bin = 0
    for index, column in enumerate(table.values.T):
        known = ~np.isnan(column)
        bins = _bin_column(column[known], table.columns[index])
        by_column[index] = missing_bin
        by_column[index, known] = missing_bin + 1 + bins.codes
        lows.append(np.append(np.nan, bins.low))
        highs.append(np.append(np.nan, bins.high))
        missing_bin += len(bins.low) + 1
    return Bins(
        by_row=np.ascontiguousarray(by_column.T),
        by_column=by_column,
        start=offsets([len(low) for low in lows]),
        low=np.concatenate(lows),
        high=np.concatenate(highs),
        categorical=categorical,
    )


def _bin_column(known: np.ndarray, column: Column) -> _ColumnBins:
    values, ranks, counts = np.unique(known, return_inverse=True, return_counts=True)
    is_number = column.categories is None
    if not is_number or (column.encoding or Encoding.of_numbers(values)) is Encoding.EXACT:
        return _ColumnBins(ranks, low=values, high=values)
    rows_below = np.cumsum(counts) - counts
    quantiles = rows_below * QUANTILE_BINS // len(known)
    _, firsts, bin_of_value = np.unique(quantiles, return_index=True, return_inverse=True)
    lasts = np.append(firsts[1:], len(values)) - 1
    return _ColumnBins(bin_of_value[ranks], low=values[firsts], high=values[lasts])


class BinnedLearner(Learner):
    """A learner that works on bins, and reads row weights as counts."""

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        if not any(column.is_text for column in data.table.columns):
            return self.bin(data, previous)
        if previous:
            return replace(previous, trainer=self.bin(previous.data, previous.trainer))
        words = WordColumns.fit(data.table)
        with_words = replace(data, table=words.transform(data.table))
        return WordTrainer(words, with_words, self.bin(with_words))

    def bin(self, data: Dataset, previous: Any = None) -> "BinnedTrainer":
        """Prepare a table that has no text to read."""
        bins = previous.bins if previous else bin_table(data.table)
        return BinnedTrainer(self, bins, data.table.values)

    @abstractmethod
    def fit(self, bins: Bins, problems: Problems) -> Models:
        """Fit one model for each problem."""


@dataclass
class BinnedTrainer(Trainer):
    """A learner with the bins of one training fold."""

    learner: BinnedLearner
    bins: Bins
    view: np.ndarray

    def fit(self, problems: Problems) -> Models:
        sizes = np.diff(problems.start)
        all_large = sizes.min() >= GATHER_ROWS
        all_scattered = 2 * sizes.max() <= len(self.view)
        if all_large and all_scattered:
            fitted = [self._fit_gathered(problems, index) for index in range(len(sizes))]
            return fitted[0].join(fitted[1:])
        return self.learner.fit(self.bins, problems)

    def _fit_gathered(self, problems: Problems, index: int) -> Models:
        """Fit one of the problems on a compact copy of its own rows."""
        entries = problems.entries[problems.start[index] : problems.start[index + 1]].copy()
        by_row = self.bins.by_row[entries["row"]]
        bins = self.bins._replace(by_row=by_row, by_column=by_row.T.copy())
        entries["row"] = np.arange(len(entries))
        at_column = slice(index, index + 1)
        problem = Problems(
            entries=entries,
            start=offsets([len(entries)]),
            seeds=problems.seeds[at_column],
            n_classes=problems.n_classes,
            first_sizes=None if problems.first_sizes is None else problems.first_sizes[at_column],
        )
        return self.learner.fit(bins, problem)
