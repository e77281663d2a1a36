"""Open a file, and tell its format by its content: names often lie."""

import gzip
from collections.abc import Sequence
from pathlib import Path

from rrlearn.data.user.binary import read_excel, read_parquet
from rrlearn.data.user.cells import HEAD, Cells
from rrlearn.data.user.limits import MB, check_size
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.text import read_text
from rrlearn.support.errors import InputError

_READERS = {b"PK\x03\x04": read_excel, b"\xd0\xcf\x11\xe0": read_excel, b"PAR1": read_parquet}


def read_cells(path: Path, options: FileOptions, wanted: Sequence[str]) -> Cells:
    """`wanted` are column names to expect. They help to find the separator and the header."""
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Give the path of a table.")
    try:
        data = _unpack(path, options)
        cells = _READERS.get(data[:4], read_text)(data, options, wanted)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except BaseException as error:
        # Damaged files make the libraries raise almost anything, even a panic from Rust.
        if isinstance(error, KeyboardInterrupt | SystemExit):
            raise
        raise InputError(
            f"{path} cannot be read ({error or type(error).__name__}). "
            "Check that it is complete and readable, or save it again."
        ) from error
    cells.path = path
    return cells


def _unpack(path: Path, options: FileOptions) -> bytes:
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        is_text = stream.read(4) not in _READERS
        stream.seek(0)
        # Measure first and keep nothing, so that a refusal takes little memory.
        size = lines = 0
        while chunk := stream.read(MB):
            size += len(chunk)
            lines += (chunk.count(b"\n") or chunk.count(b"\r")) if is_text else 0
            check_size(options, rows=lines - HEAD, size=size)
        stream.seek(0)
        return stream.read()
