"""A table's cells under their column names, before any column has a type.

Files of all formats, and data frames, share this form.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rrlearn.data.reader.options import Mark, Reading
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.messages import has_option

TEXT = pa.large_string()

MAX_QUOTED_LENGTH = 60  # a message cuts a cell's text after this many characters
HANDFUL = 9  # so few rows may be odd by chance
UNREADABLE = "holds lists, records or bytes"

_WORD_BEYOND_ASCII = re.compile(r"\w{0,20}[^\x00-\x7f]\w{0,20}")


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
        """Return the values of these rows."""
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
    """Make the values of a column of text without nulls."""
    # Trimming is all that ASCII needs.
    if pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        return Values(pc.ascii_trim_whitespace(texts), is_stored_number)
    encoded = texts.dictionary_encode()
    tidied = pa.array(map(tidy, encoded.dictionary.to_pylist()), TEXT)
    return Values(tidied.take(encoded.indices), is_stored_number)


def find_stored_numbers(texts: Sequence[str]) -> np.ndarray:
    """Mark those results of `spell` that were numbers."""
    return np.array([isinstance(text, StoredNumber) for text in texts], bool)


def from_arrow(array: pa.Array) -> Values | None:
    """Convert an Arrow column, or return None if it holds neither numbers nor text."""
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    kind = array.type
    if pa.types.is_integer(kind) or pa.types.is_duration(kind):
        return Values(array)
    if pa.types.is_floating(kind):
        return Values(pa.array(widen(array.to_numpy(zero_copy_only=False)), from_pandas=True))
    if kind == pa.uuid():
        return from_arrow(pa.array([spell(value) for value in array.to_pylist()], TEXT))
    try:
        texts = array.cast(TEXT).fill_null("")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    is_stored_number = np.ones(len(array), bool) if pa.types.is_decimal(kind) else None
    return from_texts(texts, is_stored_number)


def from_series(series: pd.Series) -> Values | None:
    """Convert a column of a data frame, as `from_arrow` does."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":  # the quick way
        numbers = series.to_numpy()
        return Values(
            pa.array(widen(numbers) if numbers.dtype.kind == "f" else numbers, from_pandas=True)
        )
    if series.dtype.kind != "O" or isinstance(series.dtype, pd.StringDtype | pd.ArrowDtype):
        return from_arrow(pa.chunked_array(pa.array(series)).combine_chunks())
    try:
        of_row, distinct = series.factorize()
    except TypeError:  # lists and dicts have no hash
        return None
    texts = [*map(spell, np.asarray(distinct)), ""]  # a missing value has the place −1
    column = from_texts(pa.array(texts, TEXT), find_stored_numbers(texts))
    return column.take(of_row % len(texts))


def widen(numbers: np.ndarray) -> np.ndarray:
    """Convert to double precision. A single-precision 0.1 becomes 0.1, as in a text file."""
    if numbers.dtype != np.float32:
        return np.asarray(numbers, np.float64)
    spelled = pa.array(numbers.ravel()).cast(TEXT)
    return spelled.cast(pa.float64()).to_numpy().reshape(numbers.shape)


@dataclass
class Cells:
    """The content of a file or a data frame. Each step of the reading adds its doubts."""

    columns: dict[str, Values | None]  # None for one that holds neither numbers nor text
    lines: np.ndarray  # on which the user finds each row
    format: str  # in words for the user
    layout: Reading = field(default_factory=Reading)  # the encoding, sheet, separator and header
    declared: dict[str, str] = field(default_factory=dict)  # by the source: "category" or "string"
    has_nulls: bool = False  # the source has its own mark for a missing value, so "NA" is a word
    has_guessed_encoding: bool = False  # and one that is not Unicode, so the guess may be wrong
    marks: dict[str, Mark] = field(default_factory=dict)  # decimal marks, once they are chosen
    warnings: list[str] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)  # those warnings that rows are left out
    objections: list[str] = field(default_factory=list)  # reasons to refuse new rows
    path: Path = field(default_factory=Path)  # as messages name it

    def values(self, name: str) -> Values:
        """Give a column that is needed, or refuse it if it cannot be read."""
        values = self.columns[name]
        if values is None:
            raise InputError(f"{self.path}: the column '{name}' {UNREADABLE}. Give it as text.")
        return values

    def texts(self, name: str) -> pd.Series:
        """Give a column as text, indexed by `lines`."""
        return pd.Series(self.values(name).texts, self.lines, dtype="str", name=name)

    def texts_of_filled_rows(self, name: str) -> pd.Series:
        """Give a column's `texts`, without the rows that have nothing in any cell."""
        texts = self.texts(name)
        is_blank = (texts == "").to_numpy(copy=True)
        for values in self.columns.values():
            if values and is_blank.any():
                is_blank[is_blank] = np.asarray(values.take(np.flatnonzero(is_blank)).texts) == ""
        return texts[~is_blank]

    def on_lines(self, lines: pd.Index) -> "Cells":
        """Keep only these rows."""
        if len(lines) == len(self.lines):
            return self
        rows = self.lines.searchsorted(lines)
        columns = {name: values and values.take(rows) for name, values in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def find_column(self, name: str) -> str:
        """Return the file's spelling of a column's name, which may differ in case."""
        return name if name in self.columns else self.find_columns([name])[0]

    def column_if_there(self, name: str | None) -> str | None:
        """Give the source's spelling of a column's name, or None if it has no such column."""
        with suppress(InputError):
            return name and self.find_column(name)
        return None

    def find_columns(self, names: Sequence[str]) -> list[str]:
        """Return the file's spelling of each name, as `find_column` does for one."""
        by_folded: dict[str, list[str]] = {}
        for other in self.columns.keys() - set(names):  # 'x' must not also stand for 'X'
            by_folded.setdefault(fold_case(other), []).append(other)
        spellings = []
        for name in names:
            matches = [name] if name in self.columns else by_folded.pop(fold_case(name), [])
            if len(matches) != 1:
                problem = f"{self.path}: {unknown('column', name, self.columns)}"
                if has_option("separator"):
                    problem += (
                        " If these are not the column names, set the option 'separator' or "
                        "'header_row' (0 for a file without a header)."
                    )
                raise InputError(problem)
            spellings += matches
        return spellings

    def error_at(self, bad_cells: pd.Series, problem: str) -> InputError:
        """Build an error at the first of some cells, whose text starts the sentence `problem`."""
        unit = "line" if self.layout.encoding else "row"
        place = f"{self.path}, {unit} {bad_cells.index[0]}, column '{bad_cells.name}'"
        text = bad_cells.iloc[0][:MAX_QUOTED_LENGTH]
        return InputError(f"{place}: {text!r} {problem}")

    def warn_of_omission(self, warning: str) -> None:
        """Say that some rows are left out."""
        self.warnings.append(warning)
        self.omissions.append(warning)

    def warn_of_encoding(self, names: Iterable[str]) -> None:
        """Ask the user to check a guessed encoding, by a word of the header or of these columns."""
        if not self.has_guessed_encoding:
            return
        columns = (self.values(name) for name in names)
        cells = (text for column in columns if column.holds_text for text in column.distinct.texts)
        word = next(filter(None, map(_WORD_BEYOND_ASCII.search, chain(self.columns, cells))), None)
        example = f", as in {word[0]!r}" if word else ""
        self.warnings.append(
            f"The text is read as {self.layout.encoding}{example}. If that looks wrong, set the "
            "option 'encoding'."
        )

    def object_to(self, is_odd: np.ndarray, among: np.ndarray, problem: str) -> bool:
        """Object if most of some cells are odd. Return whether they are, but too few to be sure."""
        is_most = 2 * is_odd.sum() > among.sum()
        if is_most and is_odd.sum() > HANDFUL:
            self.objections.append(problem)
        return bool(is_most and is_odd.sum() <= HANDFUL)


def fold_case(text: str) -> str:
    """Return the form in which names are compared without regard to case."""
    return tidy(text).casefold()


def name_columns(
    names: Sequence[str], columns: Iterable[Values | None]
) -> dict[str, Values | None]:
    """Give each column its tidy name.

    A column without a name is called by its position, from 1. If it is empty too, and other
    columns have names, it is dropped.
    """
    has_header = any(names)
    column_by_name = {}
    for position, (written_name, values) in enumerate(zip(names, columns, strict=True), start=1):
        if values and not len(values.array):
            raise InputError("It has no rows of data. Save the table again.")
        name = tidy(written_name)
        if not name:
            if has_header and values and values.distinct.texts == [""]:
                continue
            name = str(position)
        if name in column_by_name:
            problem = f"Column {position} repeats the name '{name}'. Rename it."
            if has_option("header_row"):
                problem += " If the table has no header, set the option 'header_row' to 0."
            raise InputError(problem)
        column_by_name[name] = values
    return column_by_name


def frame_cells(frame: pd.DataFrame, names: Sequence[str]) -> Cells:
    """Take a data frame's cells, with these names for its columns."""
    columns = name_columns(names, (from_series(series) for _, series in frame.items()))
    lines = np.arange(1, len(frame) + 1)
    return Cells(columns, lines, "data frame", has_nulls=True, path=Path("The data frame"))


def record_cells(records: Sequence[Mapping[Any, Any]]) -> Cells:
    """Take the cells of some dicts. A key that only some of them have is missing in the others."""
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    values = (_from_objects([record.get(key) for record in records]) for key in keys)
    lines = np.arange(1, len(records) + 1)
    columns = name_columns(list(map(str, keys)), values)
    return Cells(columns, lines, "records", has_nulls=True, path=Path("The rows"))


def _from_objects(cells: list[Any]) -> Values | None:
    """Convert plain numbers or text by themselves, since a Series would take ten times as long."""
    kinds = set(map(type, cells))
    if kinds == {float} or (kinds == {int} and max(map(abs, cells)) < 2**63):
        return Values(
            pa.array(cells, pa.float64() if float in kinds else pa.int64(), from_pandas=True)
        )
    if kinds == {str}:
        return Values(pa.array(list(map(tidy, cells)), TEXT))
    return from_series(pd.Series(cells))
