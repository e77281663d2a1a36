"""Refusals of files that are too large."""

from rrlearn.support.errors import InputError
from rrlearn.tables.options import FileOptions

MB = 2**20
BYTES_PER_CELL = 8  # each cell ends as a float64
_UNITS = {"max_rows": "rows", "max_columns": "columns", "max_unpacked_mb": "MB when unpacked"}
LIMITS = set(_UNITS)


def check_size(options: FileOptions, *, rows: int = 0, columns: int = 0, n_bytes: int = 0) -> None:
    """Raise an `InputError` if the rows, columns or unpacked bytes exceed their limit."""
    for size, (option, unit) in zip((rows, columns, n_bytes / MB), _UNITS.items(), strict=True):
        if size > (limit := getattr(options, option)):
            raise InputError(f"It has more than {limit:,} {unit}. Raise the option '{option}'.")
