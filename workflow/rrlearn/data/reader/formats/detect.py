"""Open a file, and tell its format by its content: names often lie."""

import gzip
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import chardet

from rrlearn.data.reader.cells import Cells
from rrlearn.data.reader.formats.arff import is_arff, read_arff
from rrlearn.data.reader.formats.delimited import read_delimited
from rrlearn.data.reader.formats.excel import read_excel
from rrlearn.data.reader.formats.parquet import read_parquet
from rrlearn.data.reader.formats.rows import HEAD_ROWS
from rrlearn.data.reader.options import MB, Expected, FileOptions, check_size
from rrlearn.support.errors import InputError

# The bytes that a file of each format starts with.
_GZIP = b"\x1f\x8b"
_XLSX = b"PK\x03\x04"
_XLS = b"\xd0\xcf\x11\xe0"
_PARQUET = b"PAR1"
_SIGNATURE_LENGTH = 4  # the longest of them
_MAX_LINE_MB = 32
_UTF8 = ("ascii", "utf-8", "utf-8-sig")

_LIBSVM_LINE = re.compile(r"[+-]?[\d.,]+(\s+(qid|\d+):[-+.\deE]+)+\s*(#.*\s*)?")  # 2 1:5.1 3:0.2


def read_cells(path: Path, options: FileOptions, expected: Expected) -> Cells:
    """Read delimited text, ARFF, Excel or Parquet, gzipped or not. Each error names the path."""
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Give the path of a table.")
    try:
        data = _read_unpacked(path, options)
        cells = _read_any_format(data, options, expected)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        # Damaged files make the libraries raise almost anything, even a panic from Rust.
        raise InputError(
            f"{path} cannot be read ({str(error) or type(error).__name__}). "
            "Check that it is complete and readable, or save it again."
        ) from error
    cells.path = path
    return cells


def _read_unpacked(path: Path, options: FileOptions) -> bytes:
    with path.open("rb") as file:
        is_gzipped = file.peek(len(_GZIP)).startswith(_GZIP)
        stream = gzip.GzipFile(fileobj=file) if is_gzipped else file
        is_text = stream.read(_SIGNATURE_LENGTH) not in (_XLSX, _XLS, _PARQUET)

        # Measure first and keep nothing, so that a refusal takes little memory.
        stream.seek(0)
        n_bytes = 0
        n_lines = 0
        line_mb = 0  # the chunks since the last line break
        while chunk := stream.read(MB):
            n_bytes += len(chunk)
            if is_text:
                breaks = chunk.count(b"\n") or chunk.count(b"\r")
                n_lines += breaks
                line_mb = 0 if breaks else line_mb + 1
            if line_mb > _MAX_LINE_MB:
                raise InputError(f"Line {n_lines + 1:,} has over {_MAX_LINE_MB} MB. Shorten it.")
            # Leave room for titles and the header. The exact count is checked after reading.
            check_size(options, rows=n_lines - HEAD_ROWS, n_bytes=n_bytes)

        stream.seek(0)
        return stream.read()


def _read_any_format(data: bytes, options: FileOptions, expected: Expected) -> Cells:
    if data.startswith((_XLSX, _XLS)):
        return read_excel(data, options, expected)
    if data.startswith(_PARQUET):
        return read_parquet(data, options)
    return _read_text(data, options, expected)


def _read_text(data: bytes, options: FileOptions, expected: Expected) -> Cells:
    # As Python's csv module ends its lines on Windows, unless it is told otherwise.
    data = data.replace(b"\r\r\n", b"\r\n")
    encoding = options.encoding or _guess_encoding(data, expected.trained.encoding)
    try:
        if is_arff(_lines(data, encoding)):
            cells = read_arff(_lines(data, encoding), options)
        elif _is_libsvm(_lines(data, encoding)) and not options.separator:
            raise InputError(
                "It is in LIBSVM's format, which rrlearn does not read. Load it with "
                "scikit-learn's load_svmlight_file, and save it as CSV or Parquet."
            )
        else:
            utf8 = data if encoding.lower() in _UTF8 else None
            cells = read_delimited(_lines(data, encoding), options, expected, utf8)
            cells.format += f", in {encoding}"
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"It is not a table in {encoding} text ({error}). Set the option 'encoding', or save "
            "it as CSV, Excel, Parquet or ARFF."
        ) from None
    cells.has_guessed_encoding = not options.encoding and not _is_unicode(encoding)
    return replace(cells, layout=cells.layout.model_copy(update={"encoding": encoding}))


def _guess_encoding(data: bytes, trained: str | None) -> str:
    era = chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1, compat_names=False)
    encoding = guess["encoding"] or "utf-8"  # None for control characters
    # A few new rows say less about their code page than all of the training file did.
    if trained and not _is_unicode(trained) and not _is_unicode(encoding):
        return trained
    return encoding


def _is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith(("utf", "ascii"))


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    """Yield the lines, each with one line feed at its end, whatever the file uses."""
    for line in io.TextIOWrapper(io.BytesIO(data), encoding):
        # Without a byte order mark, and the NULs that pad fixed-width exports.
        yield line.removeprefix("\ufeff").replace("\0", "")


def _is_libsvm(lines: Iterator[str]) -> bool:
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    return _LIBSVM_LINE.fullmatch(first) is not None
