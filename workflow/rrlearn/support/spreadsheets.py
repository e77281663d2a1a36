"""Keep users' text from running as a formula when a CSV file is opened."""

import re

_FORMULA = re.compile(r"(?![-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$)\s*[=+\-@\t\r]")


def as_text(cell: object) -> object:
    """Text that a spreadsheet would run gets an apostrophe in front. A number stays as it is."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
