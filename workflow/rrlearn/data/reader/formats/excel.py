"""Read one sheet of an Excel workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, NamedTuple

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from rrlearn.data.reader.cells import Cells, spell
from rrlearn.data.reader.formats.rows import (
    HEAD_ROWS,
    Row,
    collect_rows,
    count_expected_names,
    split_header,
)
from rrlearn.data.reader.options import MB, Expected, FileOptions, Reading, check_size
from rrlearn.support.errors import InputError, unknown

# The column letters and the row number in an XML tag such as <c r="AB12">. An empty cell's tag
# ends in "/>", and does not match.
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""")
_CHUNK_OVERLAP = 200  # bytes searched twice, since a tag may straddle two chunks
_BYTES_PER_EXCEL_CELL = 32  # what the library allocates, even for an empty cell
_MIN_SHARE_OF_CELLS = 0.25  # of the largest sheet. A smaller one is a legend or a summary.


class _Sheet(NamedTuple):
    """A sheet's cells as Excel shows them."""

    rows: Iterator[Row]
    merged_across: list[int]  # the rows in which cells of several columns are merged


def read_excel(data: bytes, options: FileOptions, expected: Expected) -> Cells:
    """Read the sheet that `options` names, or else the one that best fits what is expected."""
    if data.startswith(b"PK"):  # .xlsx is a ZIP archive, and the older .xls is not
        _check_archive(data, options)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    warnings = []
    if options.sheet is not None:
        name = _find_sheet(book, options.sheet)
    else:
        sheets = book.sheets_metadata
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        name = visible[0]
        if len(visible) > 1:
            name = _guess_sheet(book, visible, expected)
            warnings.append(
                f"Only the sheet '{name}' is read. For another, set the option 'sheet'."
            )

    sheet = _read_sheet(book.get_sheet_by_name(name))
    table = split_header(sheet.rows, options, expected)
    if merged := [row for row in sheet.merged_across if row > table.header_row]:
        warnings.append(
            f"Cells are merged across columns, first in row {min(merged)}. Their value counts "
            "only in the first of those columns."
        )
    cells = collect_rows(table.names, table.rows, options, f"Excel, sheet '{name}'", is_typed=True)
    layout = Reading(sheet=name, header_row=table.header_row)
    return replace(
        cells, layout=layout, warnings=table.warnings + warnings, omissions=[*table.omissions]
    )


def _find_sheet(book: CalamineWorkbook, name_or_number: str) -> str:
    names = book.sheet_names
    name_by_number = {str(number): name for number, name in enumerate(names, start=1)}
    name = name_or_number if name_or_number in names else name_by_number.get(name_or_number)
    if not name:
        raise unknown("sheet", name_or_number, names)
    return name


def _guess_sheet(book: CalamineWorkbook, names: list[str], expected: Expected) -> str:
    """Pick the sheet with the most expected names. In a tie, take training's or the first."""
    n_names = {}
    n_cells = {}
    for name in names:
        sheet = book.get_sheet_by_name(name)
        head = sheet.to_python(nrows=HEAD_ROWS)
        counts = [count_expected_names(map(str, row), expected.names) for row in head]
        n_names[name] = max(counts, default=0)
        n_cells[name] = sheet.height * sheet.width
    fitting = [name for name in names if n_names[name] == max(n_names.values())]
    if expected.trained.sheet in fitting:
        return expected.trained.sheet
    most_cells = max(n_cells[name] for name in fitting)
    return next(name for name in fitting if n_cells[name] >= _MIN_SHARE_OF_CELLS * most_cells)


def _read_sheet(sheet: CalamineSheet) -> _Sheet:
    # With the empty area kept, rows have the numbers that the user sees in Excel.
    grid = sheet.to_python(skip_empty_area=False)
    merged_across = []
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if top < len(grid) and left < len(grid[top]):
            for row in grid[top + 1 : bottom + 1]:  # Excel stores the value only at the top
                row[left] = grid[top][left]
            if right > left:
                merged_across.append(top + 1)
    rows = ((number, list(map(spell, values))) for number, values in enumerate(grid, start=1))
    return _Sheet(rows, merged_across)


def _check_archive(data: bytes, options: FileOptions) -> None:
    """Measure an .xlsx file beforehand, since the library unpacks without a limit."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        for name, kind in (("content.xml", ".ods"), ("xl/workbook.bin", ".xlsb")):
            if name in names:
                raise InputError(f"It is an {kind} workbook. Save it as .xlsx or as CSV.")
        if "xl/workbook.xml" not in names:
            raise InputError("It is an archive, not an .xlsx file. Unpack it, or save it as CSV.")
        members = archive.infolist()
        check_size(options, n_bytes=sum(member.file_size for member in members))
        for member in members:
            with archive.open(member) as stream:  # fails if the size above was untrue
                _check_sheet_area(stream, options)


def _check_sheet_area(stream: IO[bytes], options: FileOptions) -> None:
    """Measure the rectangle up to the farthest filled cell, all of which the library allocates."""
    height = 0
    width = 0
    overlap = b""
    while chunk := stream.read(MB):
        addresses = _FILLED_CELL.findall(overlap + chunk)
        if addresses:
            column_letters, row_numbers = zip(*addresses, strict=True)
            height = max(height, *map(int, set(row_numbers)))
            width = max(width, *map(_column_number, set(column_letters)))
            # Leave room for titles and margins. The exact counts are checked after reading.
            check_size(options, rows=height - HEAD_ROWS, columns=width - HEAD_ROWS)
            check_size(options, n_bytes=height * width * _BYTES_PER_EXCEL_CELL)
        overlap = chunk[-_CHUNK_OVERLAP:]


def _column_number(letters: bytes) -> int:
    """Turn a column's letters into its number: A is 1, Z is 26, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**index for index, letter in enumerate(letters[::-1]))
