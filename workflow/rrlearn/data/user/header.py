"""Find the row that holds the column names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from rrlearn.data.user.cells import fold_case
from rrlearn.data.user.options import NO_HEADER, FileOptions
from rrlearn.data.user.reading import Expected
from rrlearn.data.user.rows import Row, filled_width
from rrlearn.support.errors import InputError

HEAD_ROWS = 100  # the rows in which to look for the header and the separator
_NUMBER = re.compile(r"[+-]?[\d.,]*\d")  # with any decimal and thousands marks


class HeaderAndRows(NamedTuple):
    """A table's column names, the rows below them, and any doubt about where the header is."""

    names: list[str]
    rows: Iterator[Row]
    header_row: int
    warnings: list[str]


def split_header(rows: Iterator[Row], options: FileOptions, expected: Expected) -> HeaderAndRows:
    """Separate the header from the data, at the line that `options` gives or at a guessed one.

    Text above the header is skipped. In a file without a header, each name is "".

    Raises
    ------
    InputError
        If the file is empty, or the given line is.
    """
    if options.header_row:
        names = _skip_to_header(rows, options.header_row)
        return HeaderAndRows(names, rows, options.header_row, warnings=[])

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
    return HeaderAndRows(names, chain(head[header_index + 1 :], rows), line_number, warnings)


def count_expected_names(fields: Iterable[str], expected_names: Sequence[str]) -> int:
    """Count the expected names that occur among the fields, in any case."""
    found = set(map(fold_case, fields))
    expected = set(map(fold_case, expected_names))
    return len(found & expected)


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
    """Unless the first row holds all the positions, by which training called its columns."""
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
        may_be_header = line_number == expected.trained.header_row or not _has_numbers(fields)
        if index == first_wide_row or may_be_header:
            n_names = count_expected_names(fields, expected.names)
            if index == first_wide_row or n_names:
                scores[index] = (n_names, widths[index])
    return max(scores, key=scores.__getitem__)


def _has_numbers(fields: list[str]) -> bool:
    return any(_NUMBER.fullmatch(text.strip()) for text in fields)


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
