"""A file's cells as text under their column names: the form that all formats share."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pandas as pd
from pandas.api.extensions import ExtensionArray

from rrlearn.data.user.limits import BYTES_PER_CELL, check_size
from rrlearn.data.user.options import FileOptions
from rrlearn.support.errors import InputError, unknown

MAX_QUOTED_LENGTH = 60  # a message cuts a cell's text after this many characters
_CELLS_PER_BATCH = 200_000  # the cells that are held as Python strings at a time

# A line number and the line's fields. A plain tuple is faster to build than a named one.
Row = tuple[int, list[str]]


@dataclass
class Cells:
    """The content of a file, before any column has a type.

    Attributes
    ----------
    frame
        Trimmed text, with "" in empty cells. The index holds the line numbers.
    format
        The file's format, in words for the user.
    separator
        What separates the fields. None where the format stores numbers as numbers.
    declared_categorical
        The columns that the file itself declares categorical.
    warnings
        Doubts to show to the user. Each step of the reading appends its own.
    path
        The file, as messages name it.
    """

    frame: pd.DataFrame
    format: str
    separator: str | None = None
    declared_categorical: frozenset[str] = frozenset()
    warnings: list[str] = field(default_factory=list)
    path: Path = field(default_factory=Path)

    def find_column(self, name: str) -> str:
        """Return the file's spelling of a column's name, which may differ in case.

        Raises
        ------
        InputError
            If no column has exactly this name, and none or several have it in another case.
        """
        names = self.frame.columns
        if name in names:
            return name
        matches = [other for other in names if fold_case(other) == fold_case(name)]
        if len(matches) == 1:
            return matches[0]
        raise InputError(
            f"{self.path}: {unknown('column', name, names)} If these are not the column names, "
            "set the option 'separator' or 'header_row' (0 for a file without a header)."
        )

    def find_columns(self, names: Sequence[str]) -> list[str]:
        """Return the file's spelling of each name, as `find_column` does for one."""
        spellings = [self.find_column(name) for name in names]
        for name, spelling in zip(names, spellings, strict=True):
            if spelling != name and spelling in names:  # 'x' must not also stand for 'X'
                raise InputError(f"{self.path}: the column '{name}' is missing. Add it.")
        return spellings

    def error_at(self, bad_cells: pd.Series, problem: str) -> InputError:
        """Build an error that points at the first of some cells.

        Parameters
        ----------
        bad_cells
            A part of one column of `frame`.
        problem
            The rest of a sentence that starts with the cell's text.
        """
        is_text_file = self.separator or self.format == "ARFF"
        unit = "line" if is_text_file else "row"
        place = f"{self.path}, {unit} {bad_cells.index[0]}, column '{bad_cells.name}'"
        text = bad_cells.iloc[0][:MAX_QUOTED_LENGTH]
        return InputError(f"{place}: {text!r} {problem}")


def tidy(text: str) -> str:
    """Remove differences that nobody can see: split accents, no-break spaces and padding."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def fold_case(text: str) -> str:
    """Return the form in which names are compared without regard to case."""
    return tidy(text).casefold()


def tidy_all(texts: pd.Series) -> pd.Series:
    """Apply `tidy` to a whole column."""
    texts = texts.str.strip()
    # Stripping is all that ASCII needs, so only the other values take the slow way.
    non_ascii = texts[~texts.str.isascii()]
    replacements = {}
    for text in non_ascii.unique():
        tidied = tidy(text)
        if tidied != text:
            replacements[text] = tidied
    if not replacements:
        return texts
    return texts.map(replacements).fillna(texts)


def filled_width(fields: list[str]) -> int:
    """Count the fields up to the last one that is not empty. A blank row gives 0."""
    for width in range(len(fields), 0, -1):
        if fields[width - 1].strip():
            return width
    return 0


def rows_to_frame(names: list[str], rows: Iterator[Row], options: FileOptions) -> pd.DataFrame:
    """Collect the rows below a header into the frame that `Cells` holds.

    Raises
    ------
    InputError
        If a row does not fit the header, or the table exceeds a limit in `options`.
    """
    width = len(names)
    min_width = filled_width(names) or width  # a row may omit unnamed columns at its end
    check_size(options, columns=min_width)

    rows_per_batch = _CELLS_PER_BATCH // width + 1
    line_numbers: list[int] = []
    batches = [pd.Series([], dtype="str")]  # `concat` needs a part even if there are no rows
    while batch := list(islice(rows, rows_per_batch)):
        batch_cells: list[str] = []
        for line_number, fields in batch:
            if len(fields) != width:
                is_blank_line = len(fields) <= 1 and not filled_width(fields)
                if is_blank_line:
                    continue
                fields = _fit_to_width(fields, width, min_width, line_number)
            line_numbers.append(line_number)
            batch_cells += fields
        n_rows = len(line_numbers)
        check_size(options, rows=n_rows, n_bytes=BYTES_PER_CELL * width * n_rows)
        batches.append(tidy_all(pd.Series(batch_cells, dtype="str")))

    cells_by_row = pd.concat(batches).array
    columns = [cells_by_row[index::width] for index in range(width)]
    return columns_to_frame(names, columns, line_numbers)


def columns_to_frame(
    names: list[str], columns: list[ExtensionArray], line_numbers: Sequence[int]
) -> pd.DataFrame:
    """Join columns of tidy text into the frame that `Cells` holds.

    A column without a name is called by its position, from 1. If it is empty too, and other
    columns have names, it is dropped.

    Raises
    ------
    InputError
        If there are no rows, or two columns have the same name.
    """
    if not line_numbers:
        raise InputError("It has no rows of data. Save the table again.")
    has_header = any(names)
    column_by_name = {}
    for position, (written_name, column) in enumerate(zip(names, columns, strict=True), start=1):
        name = tidy(written_name)
        if not name:
            if has_header and not (column != "").any():
                continue
            name = str(position)
        if name in column_by_name:
            raise InputError(f"Column {position} repeats the name '{name}'. Rename it.")
        column_by_name[name] = column
    return pd.DataFrame(column_by_name, index=pd.Index(line_numbers))


def _fit_to_width(fields: list[str], width: int, min_width: int, line_number: int) -> list[str]:
    """Add or remove empty fields at the end of a row."""
    if len(fields) < min_width or filled_width(fields) > width:
        raise InputError(
            f"Line {line_number} has {len(fields)} fields, not {width}. Mend or delete the "
            "line, or set the option 'separator' or 'header_row'."
        )
    padded = fields + [""] * width
    return padded[:width]
