"""The typed table that every learner reads."""

from dataclasses import dataclass
from typing import Any

import numpy as np

UNSEEN = -1.0  # the code of a category that the column does not list


@dataclass(frozen=True)
class Column:
    """A feature. A table holds each category as its index in `categories`."""

    name: str
    categories: tuple[str, ...] | None = None  # None for a numeric column


@dataclass(frozen=True)
class Table:
    """Numbers and category codes in one C-ordered float64 matrix, with NaN for missing."""

    values: np.ndarray
    columns: tuple[Column, ...]
    frame: Any = None  # the data frame that it came from, for estimators that encode by themselves
    counts: np.ndarray | None = None  # how many rows each row stands for, if not one

    def __post_init__(self) -> None:
        # The compiled kernels check no index.
        if self.values.shape[1:] != (len(self.columns),):
            raise ValueError(
                f"{len(self.columns)} columns cannot have the shape {self.values.shape}."
            )
        if self.counts is not None and self.counts.shape != (len(self),):
            raise ValueError(f"{len(self)} rows cannot have counts of shape {self.counts.shape}.")

    def __len__(self) -> int:
        return len(self.values)

    @property
    def categorical(self) -> np.ndarray:
        """For each column, whether it holds categories."""
        return np.array([column.categories is not None for column in self.columns])

    def take(self, rows: np.ndarray | slice) -> "Table":
        """The table of these rows."""
        frame = None if self.frame is None else self.frame.iloc[rows]
        counts = None if self.counts is None else self.counts[rows]
        return Table(self.values[rows], self.columns, frame, counts)


def numeric_table(values: np.ndarray) -> Table:
    """A matrix of numbers as a table, with columns called x0, x1 and so on."""
    columns = tuple(Column(f"x{index}") for index in range(values.shape[1]))
    return Table(np.require(values, np.float64, ["C_CONTIGUOUS", "WRITEABLE"]), columns)
