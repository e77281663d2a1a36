"""Collect the rows of a text file or a sheet into columns, and find the row with their names."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from rrlearn.data.reader.cells import (
    TEXT,
    Cells,
    Values,
    find_stored_numbers,
    fold_case,
    from_texts,
    name_columns,
)
from rrlearn.data.reader.options import BYTES_PER_CELL, NO_HEADER, Expected, FileOptions, check_size
from rrlearn.data.reader.spelling import NO_NUMBER
from rrlearn.support.errors import InputError

# A batch is held as Python objects. With more rows, collecting garbage takes most of the time.
_ROWS_PER_BATCH = 500
_CELLS_PER_BATCH = 2_000_000
_BATCHES_PER_BLOCK = 100  # the memory of small arrays cannot be used again for large ones

# A line number and the line's fields. A plain tuple is faster to build than a named one.
Row = tuple[int, list[str]]

HEAD_ROWS = 100  # the rows in which to look for the header and the separator
_NUMBER = re.compile(r"[+-]?[\d.,]*\d")  # with any decimal and thousands marks
_DIGITS = re.compile(r"\W*\d[\d\WTZeE]*")  # a number or a date
_MAX_FURTHER_ROWS = 3
_MIN_DATA_ROWS = 5  # that can show what a column holds


def filled_width(fields: list[str]) -> int:
    """Count the fields up to the last one that is not empty. A blank row gives 0."""
    for width in range(len(fields), 0, -1):
        if fields[width - 1].strip():
            return width
    return 0


def collect_rows(
    names: list[str], rows: Iterator[Row], options: FileOptions, format: str, *, is_typed: bool
) -> Cells:
    """Collect the rows below a header. In a format that `is_typed`, `spell` made their fields."""
    width = len(names)
    min_width = filled_width(names) or width  # a row may omit unnamed columns at its end
    check_size(options, columns=min_width)

    rows = _fitted_rows(rows, width, min_width)
    lines = array("q")
    columns = [_GrowingColumn(is_typed) for _ in names]
    while batch := list(islice(rows, min(_ROWS_PER_BATCH, _CELLS_PER_BATCH // width + 1))):
        line_numbers, fields = zip(*batch, strict=True)
        lines.extend(line_numbers)
        check_size(options, rows=len(lines), n_bytes=BYTES_PER_CELL * width * len(lines))
        for column, texts in zip(columns, zip(*fields, strict=True), strict=True):
            column.extend(texts)
    return Cells(
        name_columns(names, (column.finish() for column in columns)), np.array(lines), format
    )


class _GrowingColumn:
    def __init__(self, is_typed: bool) -> None:
        self._is_typed = is_typed
        self._blocks: list[pa.Array] = []
        self._batches: list[pa.Array] = []
        self._is_stored_number: list[np.ndarray] = []

    def extend(self, texts: tuple[str, ...]) -> None:
        self._batches.append(pa.array(texts, TEXT, from_pandas=False))
        if len(self._batches) == _BATCHES_PER_BLOCK:
            self._blocks.append(pa.concat_arrays(self._batches))
            self._batches.clear()
        if self._is_typed:
            self._is_stored_number.append(find_stored_numbers(texts))

    def finish(self) -> Values:
        """Join the batches, and free them."""
        texts = pa.chunked_array(self._blocks + self._batches, TEXT).combine_chunks()
        self._blocks.clear()
        self._batches.clear()
        pa.default_memory_pool().release_unused()
        is_stored = np.concatenate(self._is_stored_number) if self._is_stored_number else None
        return from_texts(texts, is_stored)


def _fitted_rows(rows: Iterator[Row], width: int, min_width: int) -> Iterator[Row]:
    """Skip blank lines, and add or remove empty fields at the end of a row."""
    for line_number, fields in rows:
        if len(fields) == width:
            yield line_number, fields
        elif len(fields) > 1 or filled_width(fields):
            if len(fields) < min_width or filled_width(fields) > width:
                advice = "Mend or delete the line, or set the option 'separator' or 'header_row'."
                if len(fields) > width and any(field.startswith("'") for field in fields):
                    advice = "If apostrophes quote its cells, set the option 'quote' to one."
                raise InputError(
                    f"Line {line_number} has {len(fields)} fields, not {width}. {advice}"
                )
            padded = fields + [""] * width
            yield line_number, padded[:width]


class HeaderAndRows(NamedTuple):
    """A table's column names, the rows below them, and any doubt about where the header is."""

    names: list[str]
    rows: Iterator[Row]
    header_row: int
    warnings: list[str]
    omissions: Sequence[str] = ()  # the warnings that a further line is part of the header


def split_header(rows: Iterator[Row], options: FileOptions, expected: Expected) -> HeaderAndRows:
    """Separate the header from the data, at the line that `options` gives or at a guessed one.

    Text above the header is skipped. In a file without a header, each name is "".
    """
    if options.header_row:
        names = _skip_to_header(rows, options.header_row)
        return _below(HeaderAndRows(names, rows, options.header_row, warnings=[]), expected)

    first_row = _skip_blank_rows(rows)
    _, fields = first_row
    if options.header_row == NO_HEADER or _is_headless_as_in_training(fields, expected):
        warnings = []
        if expected.trained.header_row == NO_HEADER and len(fields) != expected.trained.width:
            warnings.append(
                f"Without a header, columns are matched by position. The table has {len(fields)} "
                f"columns, but that of training had {expected.trained.width}."
            )
        return HeaderAndRows([""] * len(fields), chain([first_row], rows), NO_HEADER, warnings)

    head = [first_row, *islice(rows, HEAD_ROWS)]
    header_index = _guess_header_index(head, expected)
    line_number, names = head[header_index]
    warnings = _header_warnings(line_number, names, skips_text=header_index > 0)
    rows = chain(head[header_index + 1 :], rows)
    return _below(HeaderAndRows(names, rows, line_number, warnings), expected)


def count_expected_names(fields: Iterable[str], expected_names: Sequence[str]) -> int:
    """Count the expected names that occur among the fields, in any case."""
    found = set(map(fold_case, fields))
    expected = set(map(fold_case, expected_names))
    return len(found & expected)


def _below(header: HeaderAndRows, expected: Expected) -> HeaderAndRows:
    """Skip further rows of the header, such as a survey's questions or a row of units."""
    head = list(islice(header.rows, HEAD_ROWS))
    data = [fields for _, fields in head[_MAX_FURTHER_ROWS:] if len(fields) == len(header.names)]
    omissions = []
    for _ in range(_MAX_FURTHER_ROWS if len(data) >= _MIN_DATA_ROWS else 0):
        if _is_of_the_header(head[0][1], data, is_new=bool(expected.trained.width)):
            line_number, _ = head.pop(0)
            omissions.append(f"Line {line_number} is left out as part of the header.")
    return header._replace(
        rows=chain(head, header.rows), warnings=header.warnings + omissions, omissions=omissions
    )


def _is_of_the_header(fields: list[str], data: list[list[str]], *, is_new: bool) -> bool:
    """Tell whether a row has no value of its columns, but words above numbers or one word."""
    columns = zip(map(str.strip, fields), zip(*data, strict=True), strict=False)
    filled = [(text, below) for text, below in columns if text not in NO_NUMBER]
    if any(text in below or _DIGITS.fullmatch(text) for text, below in filled):
        return False
    shares = [fmean(bool(_DIGITS.fullmatch(text)) for text in below) for _, below in filled]
    is_one_word = len(filled) > 1 and len({text for text, _ in filled}) == 1
    is_mostly_blank = 2 * len(filled) < len(fields)  # as a row of units is
    n_above_numbers = sum(share > 0.5 for share in shares)
    if not is_new:
        return is_one_word or n_above_numbers > 0
    # A row to predict must not be lost to a typo, or to a word that comes twice.
    return n_above_numbers >= (1 if is_mostly_blank or is_one_word else 2)


def _skip_to_header(rows: Iterator[Row], header_row: int) -> list[str]:
    """Consume the rows up to the given line, and return that line's fields."""
    for line_number, fields in rows:
        if line_number == header_row and filled_width(fields):
            return fields
        if line_number >= header_row:
            break
    raise InputError(f"Line {header_row} is empty. Change the option 'header_row'.")


def _skip_blank_rows(rows: Iterator[Row]) -> Row:
    """Consume the rows up to the first that is not blank, and return it."""
    for line_number, fields in rows:
        if filled_width(fields):
            return line_number, fields
    raise InputError("It is empty. Save the table again.")


def _is_headless_as_in_training(first_fields: list[str], expected: Expected) -> bool:
    """Tell whether there is no header, as in training, unless a row names all positions."""
    if expected.trained.header_row != NO_HEADER:
        return False
    return count_expected_names(first_fields, expected.names) < len(expected.names)


def _guess_header_index(head: list[Row], expected: Expected) -> int:
    """Choose the candidate with the most expected names, then the widest, then the earliest."""
    widths = [filled_width(fields) for _, fields in head]
    widest = max(widths)
    # Titles are narrower than the table.
    first_wide_row = next(index for index, width in enumerate(widths) if width > widest / 2)

    # Another row is a candidate only if it has expected names, and cannot be data or lies where
    # the header of training did.
    scores = {}
    for index, (line_number, fields) in enumerate(head):
        may_be_header = line_number == expected.trained.header_row or not _count_numbers(fields)
        if index == first_wide_row or may_be_header:
            n_names = count_expected_names(fields, expected.names)
            if index == first_wide_row or n_names:
                scores[index] = (n_names, widths[index])
    return max(scores, key=scores.__getitem__)


def _header_warnings(line_number: int, names: list[str], *, skips_text: bool) -> list[str]:
    doubts = []
    if skips_text:
        doubts.append("the text above it is skipped")
    if _count_numbers(names) >= len(names) / 2:
        doubts.append("it holds numbers")
    if not doubts:
        return []
    return [
        f"Line {line_number} is read as the header, and {' and '.join(doubts)}. "
        "If that is wrong, set the option 'header_row'."
    ]


def _count_numbers(fields: list[str]) -> int:
    return sum(1 for text in fields if _NUMBER.fullmatch(text.strip()))
