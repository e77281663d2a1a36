"""Read delimited text: CSV, TSV and the like."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from rrlearn.data.reader.cells import TEXT, Cells, from_texts, name_columns
from rrlearn.data.reader.formats.rows import (
    HEAD_ROWS,
    Row,
    collect_rows,
    count_expected_names,
    split_header,
)
from rrlearn.data.reader.options import (
    BYTES_PER_CELL,
    MB,
    Expected,
    FileOptions,
    Reading,
    check_size,
)
from rrlearn.support.errors import InputError

# The separators to guess among. Ties go to the earlier: commas and spaces also occur in values.
_SEPARATOR_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SEPARATOR_ALIASES = {"tab": "\t", "\\t": "\t", "space": " "}  # easier to type in an option
_SEPARATOR_LINE = re.compile(r'"?sep=(?P<separator>.)"?\n')  # Excel's convention for a first line

BLOCK_BYTES = 2**25


csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


class _SeparatorScore(NamedTuple):
    """The right separator reveals the expected names, and gives rows of one width.

    Scores are compared field by field, in order.
    """

    n_expected_names: int
    finds_columns: bool
    n_rows_of_table_width: int


def read_delimited(
    lines: Iterator[str], options: FileOptions, expected: Expected, utf8: bytes | None
) -> Cells:
    """Split lines at the separator of `options` or of a first line "sep=;", or else guess it.

    `utf8` is the same text as bytes, if the file has that encoding.
    """
    separator = options.separator
    first_line = next(lines, "")
    if declaration := _SEPARATOR_LINE.fullmatch(first_line):
        separator = separator or declaration["separator"]
        first_line = "\n"  # blanked and not removed, so that the lines keep their numbers
    head = [first_line, *islice(lines, HEAD_ROWS)]
    if separator:
        separator = _SEPARATOR_ALIASES.get(separator, separator)
        if len(separator) != 1 or separator in "\"'\r\n":
            raise InputError("Set the option 'separator' to one character, 'tab' or 'space'.")
    separator, quote = _guess_dialect(head, separator, options.quote, expected)

    rows = _parse_rows(chain(head, lines), separator, quote, options)
    table = split_header(rows, options, expected)
    format = f"Text separated by {_SEPARATOR_NAMES.get(separator, repr(separator))}"
    first = list(islice(table.rows, 1))
    cells = None
    if utf8 and first and quote == '"':
        cells = read_regular(utf8, first[0][0], separator, table.names, options)
    if cells is None:
        cells = collect_rows(table.names, chain(first, table.rows), options, format, is_typed=False)
    layout = Reading(separator=separator, quote=quote, header_row=table.header_row)
    return replace(
        cells, format=format, layout=layout, warnings=table.warnings, omissions=[*table.omissions]
    )


def _guess_dialect(
    head: list[str], separator: str | None, quote: str | None, expected: Expected
) -> tuple[str, Any]:
    """Guess whichever of the separator and the quote is not given. Ties go to those of training."""
    lines = [line[:MB] for line in head if line.strip()]
    separators = [separator] if separator else [expected.trained.separator, *_SEPARATOR_NAMES]
    quotes = [quote] if quote else [expected.trained.quote, '"', "'"]
    if not quote and not any("'" in line for line in lines):
        quotes = quotes[:2]
    dialects = dict.fromkeys(product(filter(None, separators), filter(None, quotes)))
    return max(dialects, key=lambda dialect: _score_dialect(lines, expected.names, *dialect))


def _score_dialect(
    head: list[str], expected_names: Sequence[str], separator: str, quote: str
) -> _SeparatorScore:
    rows = list(csv.reader(head, delimiter=separator, quotechar=quote, skipinitialspace=True))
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


def _parse_rows(
    lines: Iterator[str], separator: str, quote: str, options: FileOptions
) -> Iterator[Row]:
    """Yield each row with the number of its first line.

    Empty lines are skipped, except within a table of one column, where each is an empty cell.
    """
    empty_rows: list[Row] = []  # since the row before
    lines_of_row: list[str] = []
    width = 0  # of the row before

    def feed_lines() -> Iterator[str]:
        for line in lines:
            if len(line) > MB:  # splitting it could fill the memory
                check_size(options, columns=line.count(separator))
            lines_of_row.append(line)
            yield line

    reader = csv.reader(feed_lines(), delimiter=separator, quotechar=quote, skipinitialspace=True)
    for fields in reader:
        line_number = reader.line_num - len(lines_of_row) + 1
        # Several lines are a line break in a cell, or an unclosed quote that swallows rows.
        if len(lines_of_row) > 1 and separator == "\t" and _are_whole_rows(lines_of_row, width):
            # Many programs write TSV without quoting, so that a quote is just a character.
            yield from enumerate((line.split("\t") for line in lines_of_row), line_number)
            fields = []
        elif len(lines_of_row) > 1:
            try:
                next(csv.reader(lines_of_row, reader.dialect, strict=True))
            except csv.Error:
                raise InputError(f"Line {line_number} has an unclosed quote. Close it.") from None
        elif not fields:
            empty_rows.append((line_number, [""]))
        lines_of_row.clear()
        if fields:
            if width == len(fields) == 1:
                yield from empty_rows
            empty_rows.clear()
            width = len(fields)
            yield line_number, fields


def _are_whole_rows(lines: list[str], width: int) -> bool:
    return width > 1 and all(line.count("\t") == width - 1 for line in lines if line.strip())


def read_regular(
    utf8: bytes, first_line: int, separator: str, names: list[str], options: FileOptions
) -> Cells | None:
    """Split the rows from `first_line` on with Arrow, which is fast, if each line is one row."""
    if len(names) == 1 or not _is_plain(utf8, separator):
        return None
    begin = 0
    for _ in range(first_line - 1):
        begin = utf8.index(b"\n", begin) + 1
    n_rows = utf8.count(b"\n", begin) + (not utf8.endswith(b"\n"))
    places = list(map(str, range(len(names))))
    try:
        check_size(options, rows=n_rows, columns=len(names))
        check_size(options, n_bytes=BYTES_PER_CELL * len(names) * n_rows)
        columns = arrow_csv.read_csv(
            pa.py_buffer(utf8)[begin:],
            arrow_csv.ReadOptions(use_threads=False, block_size=BLOCK_BYTES, column_names=places),
            arrow_csv.ParseOptions(delimiter=separator),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(places, TEXT)),
        ).columns
    except (InputError, pa.ArrowInvalid):  # reading line by line names the cause and the place
        return None
    if len(columns[0]) != n_rows:  # a line is blank, or a cell has several
        return None
    values = (from_texts(columns.pop(0).combine_chunks()) for _ in names)
    return Cells(name_columns(names, values), first_line + np.arange(n_rows), format="")


def _is_plain(utf8: bytes, separator: str) -> bool:
    """Tell whether Arrow reads it as we do: with no padding, and no carriage returns."""
    is_padded = separator == " " or b' "' in utf8 or b"\0" in utf8
    has_inner_mark = not utf8.isascii() and utf8.find(codecs.BOM_UTF8, 1) > 0
    has_bare_return = b"\r" in utf8 and utf8.count(b"\r") != utf8.count(b"\r\n")
    return separator.isascii() and not (is_padded or has_inner_mark or has_bare_return)
