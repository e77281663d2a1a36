"""Open a file, and tell its format by its content: names often lie."""

import gzip
from collections.abc import Sequence
from pathlib import Path

from rrlearn.data.user.arff_format import is_arff, read_arff
from rrlearn.data.user.cells import Cells
from rrlearn.data.user.delimited import read_delimited
from rrlearn.data.user.encoding import decode_lines, guess_encoding
from rrlearn.data.user.excel import read_excel
from rrlearn.data.user.header import HEAD_ROWS
from rrlearn.data.user.limits import MB, check_size
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.parquet import read_parquet
from rrlearn.support.errors import InputError

# The bytes that a file of each format starts with.
_GZIP = b"\x1f\x8b"
_XLSX = b"PK\x03\x04"
_XLS = b"\xd0\xcf\x11\xe0"
_PARQUET = b"PAR1"
_SIGNATURE_LENGTH = 4  # the longest of them


def read_cells(path: Path, options: FileOptions, expected_names: Sequence[str]) -> Cells:
    """Read a table's cells as text.

    Parameters
    ----------
    path
        Delimited text (such as CSV), ARFF, Excel or Parquet. Any of them may be gzipped.
    options
        What the user says about the file. The rest is guessed.
    expected_names
        Column names that the file should have. They help to guess the sheet, the separator and
        the header.

    Raises
    ------
    InputError
        If the file cannot be read, for whatever reason. The message starts with the path.
    """
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Give the path of a table.")
    try:
        data = _read_unpacked(path, options)
        cells = _read_any_format(data, options, expected_names)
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
        while chunk := stream.read(MB):
            n_bytes += len(chunk)
            if is_text:
                n_lines += chunk.count(b"\n") or chunk.count(b"\r")
            # Leave room for titles and the header. The exact count is checked after reading.
            check_size(options, rows=n_lines - HEAD_ROWS, n_bytes=n_bytes)

        stream.seek(0)
        return stream.read()


def _read_any_format(data: bytes, options: FileOptions, expected_names: Sequence[str]) -> Cells:
    if data.startswith((_XLSX, _XLS)):
        return read_excel(data, options, expected_names)
    if data.startswith(_PARQUET):
        return read_parquet(data, options)
    return _read_text(data, options, expected_names)


def _read_text(data: bytes, options: FileOptions, expected_names: Sequence[str]) -> Cells:
    encoding = options.encoding or guess_encoding(data)
    lines = decode_lines(data, encoding)
    if is_arff(lines):
        cells = read_arff(lines, options)
    else:
        cells = read_delimited(lines, options, expected_names)
        cells.format += f", in {encoding}"
    if not options.encoding and not encoding.startswith("utf"):
        cells.warnings.append(
            f"The text is read as {encoding}. If letters look wrong, set the option 'encoding'."
        )
    return cells
