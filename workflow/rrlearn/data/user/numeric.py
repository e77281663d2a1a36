"""Read numbers as people write them: with decimal commas, thousands marks or currency signs."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from rrlearn.data.user.cells import Cells
from rrlearn.data.user.options import FileOptions

NOT_A_NUMBER = "is not a number. Correct it, or set the option 'missing' or 'decimal'"

_THOUSANDS_MARKS = {".": "[, '’]", ",": "[. '’]"}  # by decimal mark
_EITHER_MARK = "[.,]"
_INFINITY = "[+-]?inf(?:inity)?"

# Each pattern with its replacement, applied in this order.
_DECORATIONS = (
    (" ?[$€£¥] ?", ""),  # $5 is 5
    (r"^\((.*)\)$", r"-\1"),  # (5) is -5
    ("^(.+)-$", r"-\1"),  # 5- is -5
    (" ?%$", "e-2"),  # 5% is 5e-2
)
_ANY_DECORATION = r"[$€£¥%)]|-$"

_TRIAL_CELLS = 20  # the cells that are parsed before a whole column is
_DECIMAL_SAMPLE_SIZE = 100_000  # the most cells that vote on the decimal mark


def _number_pattern(decimal: str) -> str:
    """A regular expression for the numbers that have this decimal mark, or need none."""
    thousands = _THOUSANDS_MARKS[decimal]
    grouped_digits = rf"[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+"  # 1,234,567
    with_whole_part = rf"(?:[0-9]+|{grouped_digits})(?:[{decimal}][0-9]*)?"  # 12 or 12. or 12.5
    without_whole_part = rf"[{decimal}][0-9]+"  # .5
    exponent = "e[+-]?[0-9]+"
    return rf"(?i)[+-]?(?:{with_whole_part}|{without_whole_part})(?:{exponent})?"


_NUMBER = {".": _number_pattern("."), ",": _number_pattern(",")}  # by decimal mark


def to_numbers(texts: pd.Series, decimal: str) -> np.ndarray:
    """Parse cells with the decimal mark "." or ",". A cell that is not a number gives NaN."""
    if decimal == ".":
        with suppress(pa.ArrowInvalid):  # plain numbers, the usual case, need no rewriting
            _parse_plain(texts.iloc[:_TRIAL_CELLS])  # failing on a whole column of words is slow
            return _parse_plain(texts)

    codes, distinct = texts.factorize()  # so that each distinct text is rewritten only once
    plain = _remove_decorations(pd.Series(distinct))
    is_number = plain.str.fullmatch(f"{_NUMBER[decimal]}|{_INFINITY}")
    plain = plain.where(is_number, "nan")
    plain = plain.str.replace(_THOUSANDS_MARKS[decimal], "", regex=True)
    plain = plain.str.replace(decimal, ".")
    return _parse_plain(plain)[codes]


def guess_decimal(
    cells: Cells, names: Sequence[str], options: FileOptions, fallback: str | None = None
) -> str:
    """Return the decimal mark that `options` gives, or else the one that most numbers prove.

    1,5 proves a comma and 1.5 a point, while 1,234 and 1.234 prove nothing.

    Parameters
    ----------
    cells
        The file. It gets a warning if its commas are read as thousands marks without proof.
    names
        The columns that may hold numbers.
    fallback
        The mark to take if the numbers prove neither.

    Raises
    ------
    InputError
        If a number can be read in two ways, and neither `fallback` nor the separator decides.
    """
    if options.decimal:
        return options.decimal
    if cells.separator is None or not names:
        return "."

    # Indexed by column name and line number.
    texts = pd.concat([cells.frame[name] for name in names], keys=names)
    # A point is in doubt only where decimal commas are likely.
    expects_decimal_commas = cells.separator == ";" or fallback == ","
    doubtful_mark = _EITHER_MARK if expects_decimal_commas else ","
    if not texts.str.contains(doubtful_mark).any():
        return "."

    texts = texts[texts.str.contains(_EITHER_MARK)]
    step = len(texts) // _DECIMAL_SAMPLE_SIZE + 1
    sample = texts.iloc[::step]
    plain = _remove_decorations(sample)
    fits_point = plain.str.fullmatch(_NUMBER["."])
    fits_comma = plain.str.fullmatch(_NUMBER[","])
    if fits_point.sum() > fits_comma.sum():
        return "."
    if fits_comma.sum() > fits_point.sum():
        return ","

    if fallback:
        return fallback
    ambiguous = sample[fits_point & fits_comma & sample.str.contains(doubtful_mark)]
    if not ambiguous.empty:
        _report_ambiguous_numbers(cells, ambiguous)
    return "."


def _report_ambiguous_numbers(cells: Cells, ambiguous: pd.Series) -> None:
    """Warn if the separator speaks for a decimal point, and refuse the file otherwise."""
    name, _ = ambiguous.index[0]
    if cells.separator != ",":  # where commas are decimal marks, they seldom separate fields
        raise cells.error_at(
            ambiguous[name].rename(name),
            "may have a decimal mark or a thousands mark. Set the option 'decimal' to '.' or ','.",
        )
    cells.warnings.append(
        f"In column '{name}', the comma in '{ambiguous.iloc[0]}' is read as a thousands mark. "
        "If it is a decimal mark, set the option 'decimal'."
    )


def _remove_decorations(texts: pd.Series) -> pd.Series:
    """Rewrite currencies, percentages and the ways to mark a negative number."""
    if not texts.str.isascii().all():
        texts = texts.str.normalize("NFKC")  # narrow spaces, full-width digits
        texts = texts.str.replace("\N{MINUS SIGN}", "-")
    if not texts.str.contains(_ANY_DECORATION).any():
        return texts
    for pattern, replacement in _DECORATIONS:
        texts = texts.str.replace(pattern, replacement, regex=True)
    return texts


def _parse_plain(texts: pd.Series) -> np.ndarray:
    """Parse numbers such as -1.5e3, and raise `ArrowInvalid` at anything else."""
    return np.asarray(pa.array(texts.array).cast(pa.float64()))
