"""Read delimited text: CSV, TSV and the like."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import mode
from typing import NamedTuple

from rrlearn.data.user.cells import Cells, Row, rows_to_frame
from rrlearn.data.user.header import HEAD_ROWS, count_expected_names, split_header
from rrlearn.data.user.limits import MB, check_size
from rrlearn.data.user.options import FileOptions
from rrlearn.support.errors import InputError

# The separators to guess among. Ties go to the earlier: commas and spaces also occur in values.
_SEPARATOR_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SEPARATOR_ALIASES = {"tab": "\t", "\\t": "\t", "space": " "}  # easier to type in an option
_SEPARATOR_LINE = re.compile(r'"?sep=(?P<separator>.)"?\n')  # Excel's convention for a first line

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


class _SeparatorScore(NamedTuple):
    """The right separator reveals the expected names, and gives rows of one width.

    Scores are compared field by field, in order.
    """

    n_expected_names: int
    finds_columns: bool
    n_rows_of_table_width: int


def read_delimited(lines: list[str], options: FileOptions, expected_names: Sequence[str]) -> Cells:
    """Split lines at the separator that `options` or a first line "sep=;" gives, or a guessed one.

    Raises
    ------
    InputError
        If the separator is not one usable character, a quote is unclosed, or the rows do not
        form a table.
    """
    separator = options.separator
    declaration = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    if declaration:
        separator = separator or declaration["separator"]
        lines[0] = "\n"  # blanked and not removed, so that the lines keep their numbers
    if not separator:
        separator = _guess_separator(lines, expected_names)
    separator = _SEPARATOR_ALIASES.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError("Set the option 'separator' to one character, 'tab' or 'space'.")

    table = split_header(_parse_rows(lines, separator, options), options, expected_names)
    frame = rows_to_frame(table.names, table.rows, options)
    separator_name = _SEPARATOR_NAMES.get(separator, repr(separator))
    return Cells(frame, f"Text separated by {separator_name}", separator, warnings=table.warnings)


def _guess_separator(lines: list[str], expected_names: Sequence[str]) -> str:
    filled_lines = (line for line in lines if line.strip())
    head = [line[:MB] for line in islice(filled_lines, HEAD_ROWS)]
    return max(
        _SEPARATOR_NAMES, key=lambda separator: _score_separator(head, separator, expected_names)
    )


def _score_separator(
    head: list[str], separator: str, expected_names: Sequence[str]
) -> _SeparatorScore:
    rows = list(csv.reader(head, delimiter=separator, skipinitialspace=True))
    if not rows:
        rows = [[]]  # `max` and `mode` need a row
    widths = [len(fields) for fields in rows]
    name_counts = [count_expected_names(fields, expected_names) for fields in rows]

    # The row with the most expected names sets the table's width. Without one, the majority does.
    n_names, table_width = max(zip(name_counts, widths, strict=True))
    if n_names == 0:
        table_width = mode(widths)
    return _SeparatorScore(
        n_expected_names=n_names,
        finds_columns=n_names > 0 or table_width > 1,
        n_rows_of_table_width=widths.count(table_width),
    )


def _parse_rows(lines: list[str], separator: str, options: FileOptions) -> Iterator[Row]:
    """Yield each row with the number of its first line. Empty lines are skipped."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0  # the index of the next row's first line
    while start < len(lines):
        if len(lines[start]) > MB:  # splitting it could fill the memory
            check_size(options, columns=lines[start].count(separator))
        fields = next(reader)
        end = reader.line_num
        line_number = start + 1
        # Several lines are a line break in a cell, or an unclosed quote that swallows rows.
        if end > line_number:
            try:
                next(csv.reader(lines[start:end], reader.dialect, strict=True))
            except csv.Error:
                raise InputError(f"Line {line_number} has an unclosed quote. Close it.") from None
        if fields:
            yield line_number, fields
        start = end
