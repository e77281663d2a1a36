"""A few figures of a table, which tell whether another is a sample of the same data set."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset

MAX_COLUMNS = 20
MAX_CLASSES = 100
MIN_ROWS = 10  # of a class, to judge its means by
N_MARKS = 200
SHARED_ROWS = 0.05  # more than chance would give
ALPHA = 1e-4  # how often two samples of one data set may seem to differ


class Profile(NamedTuple):
    """The figures are of the first numeric columns that have no gaps."""

    columns: list[str]  # all of the user's
    marks: list[float]  # the lowest values of a hash of the rows
    means: dict[str, dict[str, list[float]]]  # by class and column: the mean, and its variance

    @classmethod
    def of(cls, data: Dataset) -> "Profile":
        """Of all rows."""
        table = data.table
        is_complete = ~np.isnan(table.values).any(axis=0)
        numeric = np.flatnonzero(is_complete & ~table.categorical)[:MAX_COLUMNS]
        names = [table.columns[place].name for place in numeric]
        values = table.values[:, numeric]
        means = {}
        for label in np.flatnonzero(np.bincount(data.labels) >= MIN_ROWS)[:MAX_CLASSES]:
            own = values[data.labels == label]
            figures = np.column_stack([own.mean(axis=0), own.var(axis=0, ddof=1) / len(own)])
            means[data.classes[label]] = dict(zip(names, figures.tolist(), strict=True))
        mixed = (values * np.sqrt(np.arange(2, len(numeric) + 2))).sum(axis=1)
        marks = np.unique(1000 * mixed % 1)[:N_MARKS]
        return cls(sorted({column.source for column in table.columns}), marks.tolist(), means)

    def resembles(self, other: "Profile") -> bool:
        """With the same columns, tables do if they share rows, or if no class's means differ."""
        if self.columns != other.columns:
            return False
        n_shared = len(set(self.marks) & set(other.marks))
        return n_shared > max(1, SHARED_ROWS * len(self.marks)) or not self._differs(other)

    def _differs(self, other: "Profile") -> bool:
        pairs = [
            (self.means[label][column], other.means[label][column])
            for label in self.means.keys() & other.means.keys()
            for column in self.means[label].keys() & other.means[label].keys()
        ]
        limit = NormalDist().inv_cdf(1 - ALPHA / 2 / max(len(pairs), 1))
        return any(
            abs(mean - other_mean) > limit * np.sqrt(variance + other_variance) > 0
            for (mean, variance), (other_mean, other_variance) in pairs
        )
