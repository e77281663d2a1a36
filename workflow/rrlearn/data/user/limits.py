"""Refusals of files that are too large."""

from rrlearn.data.user.options import FileOptions
from rrlearn.support.errors import InputError

MB = 2**20


def check_size(options: FileOptions, *, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    for option, amount, unit in (
        ("max_rows", rows, "rows"),
        ("max_columns", columns, "columns"),
        ("max_unpacked_mb", size / MB, "MB when unpacked"),
    ):
        if amount > (limit := getattr(options, option)):
            raise InputError(f"It has more than {limit:,} {unit}. Raise the option '{option}'.")
