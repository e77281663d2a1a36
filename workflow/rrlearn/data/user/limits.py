"""Refusals of files that are too large."""

from rrlearn.data.user.options import FileOptions
from rrlearn.support.errors import InputError

MB = 2**20
BYTES_PER_CELL = 8  # each cell ends as a float64
LIMITS = {"max_rows", "max_columns", "max_unpacked_mb"}


def check_size(options: FileOptions, *, rows: int = 0, columns: int = 0, n_bytes: int = 0) -> None:
    """Raise an `InputError` if the rows, columns or unpacked bytes exceed their limit."""
    if rows > options.max_rows:
        raise _too_large(options.max_rows, "rows", option="max_rows")
    if columns > options.max_columns:
        raise _too_large(options.max_columns, "columns", option="max_columns")
    if n_bytes / MB > options.max_unpacked_mb:
        raise _too_large(options.max_unpacked_mb, "MB when unpacked", option="max_unpacked_mb")


def _too_large(limit: int, unit: str, option: str) -> InputError:
    return InputError(f"It has more than {limit:,} {unit}. Raise the option '{option}'.")
