"""Binary formats: Excel and Parquet."""

import io
import re
import zipfile
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from rrlearn.data.user.cells import (
    HEAD,
    Cells,
    count_names,
    name_columns,
    split_header,
    tidy_all,
    to_frame,
)
from rrlearn.data.user.limits import MB, check_size
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.values import spell
from rrlearn.support.errors import InputError, unknown

_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""")
_EXCEL_CELL_BYTES = 32


def read_excel(data: bytes, options: FileOptions, wanted: Sequence[str]) -> Cells:
    if data.startswith(b"PK"):
        _check_archive(data, options)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if options.sheet is None:
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        name = max(names, key=lambda name: _rate(book, name, wanted)) if names[1:] else names[0]
    else:
        names = book.sheet_names
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = options.sheet if options.sheet in names else numbered.get(options.sheet, "")
        if not name:
            raise unknown("sheet", options.sheet, names)
    grid = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    rows = ((line, [spell(value, options) for value in row]) for line, row in enumerate(grid, 1))
    header, below, warnings = split_header(rows, options, wanted)
    if options.sheet is None and len(names) > 1:
        warnings.append(f"Only the sheet '{name}' is read. For another, set the option 'sheet'.")
    return Cells(to_frame(header, below, options), f"Excel, sheet '{name}'", warnings=warnings)


def read_parquet(data: bytes, options: FileOptions, wanted: Sequence[str]) -> Cells:
    meta = pq.read_metadata(pa.BufferReader(data))
    packed = sum(meta.row_group(at).total_byte_size for at in range(meta.num_row_groups))
    size = max(packed, 8 * meta.num_rows * meta.num_columns)
    check_size(options, rows=meta.num_rows, columns=meta.num_columns, size=size)
    # As dictionaries, texts that repeat can be measured before they are expanded.
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=range(meta.num_columns))
    table = file.read(use_threads=False)
    names, columns = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):  # the row labels of a pandas frame
            continue
        if pa.types.is_nested(column.type):
            raise InputError(f"Column '{name}' holds lists or records. Save it without them.")
        if pa.types.is_dictionary(column.type):
            for chunk in column.chunks:
                lengths = pc.binary_length(chunk.dictionary).take(chunk.indices)
                size += pc.sum(lengths, min_count=0).as_py()
            check_size(options, size=size)
        texts = column.cast(pa.large_string()).fill_null("")
        if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
            texts = pc.if_else(pc.equal(texts, "nan"), "", texts)
            texts = pc.replace_substring(texts, ".", options.decimal or ".")
        names.append(name)
        columns.append(tidy_all(texts.to_pandas()).array)
    return Cells(name_columns(names, columns, range(1, len(table) + 1)), "Parquet")


def _rate(book: CalamineWorkbook, sheet: str, wanted: Sequence[str]) -> tuple[int, bool]:
    """The right sheet has the expected names, or at least some content."""
    head = book.get_sheet_by_name(sheet).to_python(nrows=HEAD)
    return count_names((str(value) for row in head for value in row), wanted), bool(head)


def _check_archive(data: bytes, options: FileOptions) -> None:
    # The library unpacks without a limit, and allocates the rectangle up to the farthest cell.
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("It is an archive, not an .xlsx file. Unpack it, or save it as CSV.")
        check_size(options, size=sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            height = width = 0
            with archive.open(member) as stream:  # fails if the size above was untrue
                tail = b""
                while chunk := stream.read(MB):
                    if found := _FILLED_CELL.findall(tail + chunk):
                        letters, numbers = zip(*found, strict=True)
                        height = max(height, *map(int, set(numbers)))
                        width = max(width, *map(_column_number, set(letters)))
                        check_size(options, rows=height - HEAD, columns=width - HEAD)
                        check_size(options, size=height * width * _EXCEL_CELL_BYTES)
                    tail = chunk[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(letters)))
