"""A table's cells under their column names, before any column has a type."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from rrlearn.support.callers import has_option
from rrlearn.support.errors import InputError, unknown
from rrlearn.tables.options import Mark
from rrlearn.tables.reading import Reading
from rrlearn.tables.values import Values, from_series, tidy

MAX_QUOTED_LENGTH = 60  # a message cuts a cell's text after this many characters
HANDFUL = 9  # so few rows may be odd by chance
UNREADABLE = "holds lists, records or bytes"

_WORD_BEYOND_ASCII = re.compile(r"\w{0,20}[^\x00-\x7f]\w{0,20}")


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
        """A column that is needed, and so must be readable."""
        values = self.columns[name]
        if values is None:
            raise InputError(f"{self.path}: the column '{name}' {UNREADABLE}. Give it as text.")
        return values

    def texts(self, name: str) -> pd.Series:
        """A column as text, indexed by `lines`."""
        return pd.Series(self.values(name).texts, self.lines, dtype="str", name=name)

    def texts_of_filled_rows(self, name: str) -> pd.Series:
        """A column's `texts`, without the rows that have nothing in any cell."""
        texts = self.texts(name)
        is_blank = (texts == "").to_numpy(copy=True)
        for values in self.columns.values():
            if values and is_blank.any():
                is_blank[is_blank] = np.asarray(values.take(np.flatnonzero(is_blank)).texts) == ""
        return texts[~is_blank]

    def on_lines(self, lines: pd.Index) -> "Cells":
        """Only these rows."""
        if len(lines) == len(self.lines):
            return self
        rows = self.lines.searchsorted(lines)
        columns = {name: values and values.take(rows) for name, values in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def find_column(self, name: str) -> str:
        """Return the file's spelling of a column's name, which may differ in case."""
        return name if name in self.columns else self.find_columns([name])[0]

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
        """An error at the first of some cells, whose text starts the sentence `problem`."""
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
        cells = (text for each in columns if each.holds_text for text in each.distinct.texts)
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
    """A data frame's cells, with these names for its columns."""
    columns = name_columns(names, (from_series(series) for _, series in frame.items()))
    lines = np.arange(1, len(frame) + 1)
    return Cells(columns, lines, "data frame", has_nulls=True, path=Path("The data frame"))
