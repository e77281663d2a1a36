"""One column's cells, in the form that files of all formats and data frames share."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()


class StoredNumber(str):
    """The spelling of a cell that is stored as a number, and so has no doubtful decimal mark."""


class Distinct(NamedTuple):
    """A column's different texts, so that each is looked at only once."""

    texts: list[str]
    of_row: np.ndarray  # each row's place in `texts`


@dataclass(frozen=True)
class Values:
    """A column before it has a type."""

    array: pa.Array  # tidy text with "" in empty cells, or else numbers or durations with nulls
    is_stored_number: np.ndarray | None = None  # the cells of text that the source has as numbers

    @property
    def holds_text(self) -> bool:
        """Whether any cell may be something other than a number or a duration."""
        return self.array.type == TEXT

    @property
    def texts(self) -> pa.Array:
        """The cells as a text file would hold them."""
        if self.holds_text:
            return self.array
        if pa.types.is_duration(self.array.type):
            return pa.array(map(spell, self.array.to_pylist()), TEXT)
        return self.array.cast(TEXT).fill_null("")

    @cached_property
    def distinct(self) -> Distinct:
        """The different `texts`."""
        encoded = self.texts.dictionary_encode()
        return Distinct(encoded.dictionary.to_pylist(), encoded.indices.to_numpy())

    def take(self, rows: np.ndarray) -> "Values":
        """The values of these rows."""
        is_stored = None if self.is_stored_number is None else self.is_stored_number[rows]
        return Values(self.array.take(rows), is_stored)


def tidy(text: str) -> str:
    """Remove differences that nobody can see: split accents, no-break spaces and padding."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def spell(value: object) -> str:
    """Write a typed cell as text."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, timedelta | np.timedelta64):
        return str(pd.Timedelta(value))
    if isinstance(value, int | float | np.number | Decimal):
        return StoredNumber(str(value).removesuffix(".0"))
    return "" if value is None else str(value)


def from_texts(texts: pa.Array, is_stored_number: np.ndarray | None = None) -> Values:
    """From text without nulls."""
    # Trimming is all that ASCII needs.
    if pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        return Values(pc.ascii_trim_whitespace(texts), is_stored_number)
    encoded = texts.dictionary_encode()
    tidied = pa.array(map(tidy, encoded.dictionary.to_pylist()), TEXT)
    return Values(tidied.take(encoded.indices), is_stored_number)


def find_stored_numbers(texts: Sequence[str]) -> np.ndarray:
    """Which of the results of `spell` were numbers."""
    return np.array([isinstance(text, StoredNumber) for text in texts], bool)


def from_arrow(array: pa.Array) -> Values | None:
    """None for values that are neither numbers nor text, such as lists or bytes."""
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    kind = array.type
    if pa.types.is_integer(kind) or pa.types.is_duration(kind):
        return Values(array)
    if pa.types.is_floating(kind):
        return Values(pa.array(widen(array.to_numpy(zero_copy_only=False)), from_pandas=True))
    if kind == pa.uuid():
        return from_arrow(pa.array([spell(each) for each in array.to_pylist()], TEXT))
    try:
        texts = array.cast(TEXT).fill_null("")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    is_stored_number = np.ones(len(array), bool) if pa.types.is_decimal(kind) else None
    return from_texts(texts, is_stored_number)


def from_series(series: pd.Series) -> Values | None:
    """As `from_arrow`, for a column of a data frame."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":  # the quick way
        numbers = series.to_numpy()
        return Values(
            pa.array(widen(numbers) if numbers.dtype.kind == "f" else numbers, from_pandas=True)
        )
    if series.dtype.kind != "O" or isinstance(series.dtype, pd.StringDtype):
        return from_arrow(pa.chunked_array(pa.array(series)).combine_chunks())
    try:
        of_row, distinct = series.factorize()
    except TypeError:  # lists and dicts have no hash
        return None
    texts = [*map(spell, np.asarray(distinct)), ""]  # a missing value has the place −1
    each = from_texts(pa.array(texts, TEXT), find_stored_numbers(texts))
    return each.take(of_row % len(texts))


def widen(numbers: np.ndarray) -> np.ndarray:
    """In double precision. A single-precision 0.1 becomes 0.1, as it would in a text file."""
    if numbers.dtype != np.float32:
        return np.asarray(numbers, np.float64)
    spelled = pa.array(numbers.ravel()).cast(TEXT)
    return spelled.cast(pa.float64()).to_numpy().reshape(numbers.shape)
