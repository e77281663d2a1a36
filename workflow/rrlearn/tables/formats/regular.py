"""Split regular text with Arrow, several times as fast as `collect_rows` and with its result."""

import codecs

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rrlearn.support.errors import InputError
from rrlearn.tables.cells import Cells, name_columns
from rrlearn.tables.checks.limits import BYTES_PER_CELL, check_size
from rrlearn.tables.options import FileOptions
from rrlearn.tables.values import TEXT, from_texts

BLOCK_BYTES = 2**25


def read_regular(
    utf8: bytes, first_line: int, separator: str, names: list[str], options: FileOptions
) -> Cells | None:
    """The rows from `first_line` on, or None unless each line is one row of the header's width."""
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
        columns = csv.read_csv(
            pa.py_buffer(utf8)[begin:],
            csv.ReadOptions(use_threads=False, block_size=BLOCK_BYTES, column_names=places),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(column_types=dict.fromkeys(places, TEXT)),
        ).columns
    except (InputError, pa.ArrowInvalid):  # reading line by line names the cause and the place
        return None
    if len(columns[0]) != n_rows:  # a line is blank, or a cell has several
        return None
    values = (from_texts(columns.pop(0).combine_chunks()) for _ in names)
    return Cells(name_columns(names, values), first_line + np.arange(n_rows), format="")


def _is_plain(utf8: bytes, separator: str) -> bool:
    """Without what Arrow reads otherwise: padding, and lines that end in a carriage return."""
    is_padded = separator == " " or b' "' in utf8 or b"\0" in utf8
    has_inner_mark = not utf8.isascii() and utf8.find(codecs.BOM_UTF8, 1) > 0
    has_bare_return = b"\r" in utf8 and utf8.count(b"\r") != utf8.count(b"\r\n")
    return separator.isascii() and not (is_padded or has_inner_mark or has_bare_return)
