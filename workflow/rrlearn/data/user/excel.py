"""Read one sheet of an Excel workbook."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from rrlearn.data.user.cells import Cells, Row, rows_to_frame
from rrlearn.data.user.header import HEAD_ROWS, count_expected_names, split_header
from rrlearn.data.user.limits import MB, check_size
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.values import to_text
from rrlearn.support.errors import InputError, unknown

# The column letters and the row number in an XML tag such as <c r="AB12">. An empty cell's tag
# ends in "/>", and does not match.
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""")
_CHUNK_OVERLAP = 200  # bytes searched twice, since a tag may straddle two chunks
_BYTES_PER_EXCEL_CELL = 32  # what the library allocates, even for an empty cell


class _SheetScore(NamedTuple):
    """The right sheet has the expected names, or at least some content. Compared in order."""

    n_expected_names: int
    has_content: bool


def read_excel(data: bytes, options: FileOptions, expected_names: Sequence[str]) -> Cells:
    """Read the sheet that `options` names, or else the one that best fits `expected_names`."""
    if data.startswith(b"PK"):  # .xlsx is a ZIP archive, and the older .xls is not
        _check_archive(data, options)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    sheet_warnings = []
    if options.sheet is not None:
        sheet = _find_sheet(book, options.sheet)
    else:
        visible = _visible_sheets(book)
        sheet = visible[0]
        if len(visible) > 1:
            sheet = max(visible, key=lambda name: _score_sheet(book, name, expected_names))
            sheet_warnings.append(
                f"Only the sheet '{sheet}' is read. For another, set the option 'sheet'."
            )

    table = split_header(_sheet_rows(book, sheet, options), options, expected_names)
    frame = rows_to_frame(table.names, table.rows, options)
    return Cells(frame, f"Excel, sheet '{sheet}'", warnings=table.warnings + sheet_warnings)


def _find_sheet(book: CalamineWorkbook, name_or_number: str) -> str:
    names = book.sheet_names
    name_by_number = {str(number): name for number, name in enumerate(names, start=1)}
    name = name_or_number if name_or_number in names else name_by_number.get(name_or_number)
    if not name:
        raise unknown("sheet", name_or_number, names)
    return name


def _visible_sheets(book: CalamineWorkbook) -> list[str]:
    sheets = book.sheets_metadata
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]


def _score_sheet(book: CalamineWorkbook, sheet: str, expected_names: Sequence[str]) -> _SheetScore:
    head = book.get_sheet_by_name(sheet).to_python(nrows=HEAD_ROWS)
    texts = (str(value) for row in head for value in row)
    return _SheetScore(count_expected_names(texts, expected_names), has_content=bool(head))


def _sheet_rows(book: CalamineWorkbook, sheet: str, options: FileOptions) -> Iterator[Row]:
    # With the empty area kept, rows have the numbers that the user sees in Excel.
    grid = book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    for row_number, values in enumerate(grid, start=1):
        yield row_number, [to_text(value, options) for value in values]


def _check_archive(data: bytes, options: FileOptions) -> None:
    """Measure an .xlsx file beforehand, since the library unpacks without a limit."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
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
    """A is 1, Z is 26, and AA is 27."""
    number = 0
    for letter in letters:
        digit = letter - ord("A") + 1
        number = 26 * number + digit
    return number
