"""The typed table that every learner reads."""

from dataclasses import dataclass, fields, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

UNSEEN = -1.0  # the code of a category that the column does not list

MAX_EXACT_VALUES = 4096  # distinct ones, of a numeric column
MAX_NARROW_CATEGORIES = 256
# Titles and names also get n-grams of characters, which survive typos. In longer
# text they would take many times as long as the words, and add little.
MAX_SHORT_TEXT = 100  # characters, on average
# The scripts that have no spaces between their words. The last stands for Thai and its kin.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}"


class Encoding(StrEnum):
    """How learners get a column. It depends on the column's size, and so is settled only once."""

    EXACT = "exact numbers"
    QUANTILES = "quantile bins"  # for rules and trees; other learners get the numbers
    FEW_CATEGORIES = "few categories"
    MANY_CATEGORIES = "many categories"
    LONG_TEXT = "long text"
    SHORT_TEXT = "short text"

    @classmethod
    def of_numbers(cls, values: np.ndarray) -> "Encoding":
        """Choose the encoding of a numeric column."""
        is_long = len(values) > MAX_EXACT_VALUES  # a shorter one needs no sorting
        if is_long and len(np.unique(values[~np.isnan(values)])) > MAX_EXACT_VALUES:
            return cls.QUANTILES
        return cls.EXACT


class DatePart(NamedTuple):
    """Where a feature comes from that was made of a date."""

    source: str  # the name of the user's column
    part: str  # such as "month"
    day_first: bool | None  # how it wrote 1/2/2024, if it had such dates


@dataclass(frozen=True)
class Column:
    """A feature. A table holds each category as its index in `categories`.

    Text is held in the same way, but each table lists its own texts. So only what learners make of
    them carries over from one table to another.
    """

    name: str
    categories: tuple[str, ...] | None = None  # None for a numeric column
    is_text: bool = False
    date: DatePart | None = None
    blank_of: str | None = None  # the user's column, if this one says where that is missing
    encoding: Encoding | None = None  # None until it is settled

    @property
    def source(self) -> str:
        """The name of the user's column that it comes from."""
        return self.date.source if self.date else self.blank_of or self.name

    @cached_property
    def codes(self) -> dict[str, float]:
        """Each category's index."""
        return {category: code for code, category in enumerate(self.categories or ())}

    def compared(self, operator: str, threshold: float) -> str:
        """Write a test of a numeric column, such as "x <= 2", with a date as a date."""
        if self.date and self.date.part == "time":
            day = np.ceil(threshold) if operator == ">=" else np.floor(threshold)
            return f"{self.source} {operator} {np.datetime64(int(day), 'D')}"
        return f"{self.name} {operator} {threshold:.10g}"

    def without_texts(self) -> "Column":
        """Drop the training rows' texts, which a saved model must not give away."""
        return replace(self, categories=()) if self.is_text else self

    def as_stored(self) -> list[Any]:
        """Give its fields as JSON, without those at the end that are not set."""
        if self.encoding:
            return [getattr(self, field.name) for field in fields(self)]
        if self.is_text or self.date or self.blank_of:
            return [self.name, self.categories, self.is_text, self.date, self.blank_of]
        return [self.name, self.categories]

    @classmethod
    def from_stored(
        cls,
        name: str,
        categories: list[str] | None,
        is_text: bool = False,
        date: Any = None,
        blank_of: str | None = None,
        encoding: str | None = None,
    ) -> "Column":
        """Restore a column from the items of `as_stored`."""
        listed = None if categories is None else tuple(categories)
        part = DatePart(*date) if date else None
        return cls(name, listed, is_text, part, blank_of, Encoding(encoding) if encoding else None)


@dataclass(frozen=True)
class Table:
    """Numbers and category codes in one C-ordered float64 matrix, with NaN for missing."""

    values: np.ndarray
    columns: tuple[Column, ...]
    frame: Any = None  # its data frame or sparse matrix, for estimators that take those as they are
    counts: np.ndarray | None = None  # how many rows each row stands for, if not one
    keys: np.ndarray | None = None  # of each row's entity, where that is no feature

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
        """Whether each column holds categories."""
        return np.array([column.categories is not None for column in self.columns])

    @property
    def weights(self) -> np.ndarray:
        """How much each row counts."""
        return np.ones(len(self)) if self.counts is None else self.counts

    def encoding_of(self, index: int) -> Encoding:
        """Give a column's settled encoding, or else the one that suits these rows."""
        column = self.columns[index]
        if column.encoding:
            return column.encoding
        if column.categories is None:
            return Encoding.of_numbers(self.values[:, index])
        if column.is_text:
            is_short = np.mean(list(map(len, self.texts(index)))) <= MAX_SHORT_TEXT
            return Encoding.SHORT_TEXT if is_short else Encoding.LONG_TEXT
        is_narrow = len(column.categories) <= MAX_NARROW_CATEGORIES
        return Encoding.FEW_CATEGORIES if is_narrow else Encoding.MANY_CATEGORIES

    def settled(self) -> "Table":
        """Fix each column's encoding, so that every fold, sample and refit gets the same one."""
        columns = (
            replace(column, encoding=self.encoding_of(index))
            for index, column in enumerate(self.columns)
        )
        return replace(self, columns=tuple(columns))

    def texts(self, index: int) -> list[str]:
        """Return the cells of a column of text, with "" for a missing one."""
        texts = self.columns[index].categories or ()
        return [texts[int(code)] if code >= 0 else "" for code in self.values[:, index]]

    def index_of(self, name: str) -> int:
        """Return the index of the column of this name."""
        return [column.name for column in self.columns].index(name)

    def values_of(self, name: str) -> np.ndarray:
        """Return the values of the column of this name."""
        return self.values[:, self.index_of(name)]

    def instants(self, name: str) -> np.ndarray:
        """Return a feature that counts days or other times, with the hours of its date if any."""
        hour = f"{self.columns[self.index_of(name)].source} (hour)"
        has_hour = any(column.name == hour and column.date for column in self.columns)
        return self.values_of(name) + (self.values_of(hour) / 24 if has_hour else 0)

    def without(self, name: str) -> "Table":
        """Return the table less the column of this name."""
        columns = tuple(column for column in self.columns if column.name != name)
        values = np.delete(self.values, self.index_of(name), axis=1)
        return Table(np.ascontiguousarray(values), columns, counts=self.counts)

    def take(self, rows: np.ndarray | slice) -> "Table":
        """Return the table of these rows."""
        frame = None if self.frame is None else getattr(self.frame, "iloc", self.frame)[rows]
        counts = None if self.counts is None else self.counts[rows]
        keys = None if self.keys is None else self.keys[rows]
        return Table(self.values[rows], self.columns, frame, counts, keys)


def numeric_table(values: np.ndarray) -> Table:
    """Turn a matrix of numbers into a table, with columns called x0, x1 and so on."""
    columns = tuple(Column(f"x{index}") for index in range(values.shape[1]))
    return Table(np.require(values, np.float64, ["C_CONTIGUOUS", "WRITEABLE"]), columns)
