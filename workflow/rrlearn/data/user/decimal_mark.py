"""Choose a table's decimal mark. 1,5 proves a comma and 1.5 a point, but 1,234 proves nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rrlearn.data.user.cells import Cells
from rrlearn.data.user.numeric import unsigned_number
from rrlearn.data.user.options import Mark
from rrlearn.data.user.reading import Reading
from rrlearn.data.user.values import TEXT, Values

_MARKS: tuple[Mark, Mark] = (",", ".")
_DECORATION = "[-+−()%$€£¥ \u202f]*"
_TWO_READINGS = "may have a decimal mark or a thousands mark"
_ADVICE = "Set the option 'decimal' to '.' or ','."


class _Evidence(NamedTuple):
    proven: Mark | None  # the mark that most numbers prove
    doubtful: dict[Mark, pd.Series]  # by its mark, the first cell that can be read in two ways


def guess_decimal(cells: Cells, names: Sequence[str]) -> Mark:
    """The mark of a training table, from the columns that may hold numbers.

    The cells get a warning if their commas are read as thousands marks without proof.

    Raises
    ------
    InputError
        If a number can be read in two ways, and the separator does not speak for a point.
    """
    separator = cells.layout.separator
    doubtful_marks = ",." if separator == ";" else ","
    evidence = _weigh(cells, names, doubtful_marks)
    if evidence.proven:
        return evidence.proven
    for mark, cell in evidence.doubtful.items():
        if mark not in doubtful_marks:
            continue
        if separator not in (",", None):  # decimal commas seldom come with these
            raise cells.error_at(cell, f"{_TWO_READINGS}. {_ADVICE}")
        cells.warnings.append(
            f"In column '{cell.name}', the comma in '{cell.iloc[0]}' is read as a thousands mark. "
            "If it is a decimal mark, set the option 'decimal'."
        )
    return "."


def follow_decimal(cells: Cells, names: Sequence[str], trained: Reading) -> Mark:
    """The mark of new rows. No number is ever read in one way alone and in another among others.

    Raises
    ------
    InputError
        If a number can be read in two ways, and training and the other numbers do not settle it.
    """
    if trained.decimal is None:  # a model of format 1 or 2
        return guess_decimal(cells, names)

    def mark_alone(written: Mark) -> Mark | None:
        """The decimal mark for a lone doubtful number, by the mark that is written in it."""
        separator = cells.layout.separator
        if separator == trained.separator:
            return trained.decimal
        if written == trained.decimal or (written == "." and separator == ","):
            return written
        return None

    evidence = _weigh(cells, names, "," if mark_alone(".") == "." else ",.")
    chosen = evidence.proven
    for written, cell in evidence.doubtful.items():
        own = mark_alone(written) or evidence.proven
        if own is None or chosen not in (None, own):
            problem = f"{_TWO_READINGS}, and the decimal mark in training was '{trained.decimal}'"
            raise cells.error_at(cell, f"{problem}. {_ADVICE}")
        chosen = own
    return chosen or trained.decimal


def _weigh(cells: Cells, names: Sequence[str], doubtful_marks: str) -> _Evidence:
    """Without any of the `doubtful_marks` in the cells, a point counts as proven."""
    names = [name for name in names if (values := cells.columns[name]) and values.holds_text]
    texts = pa.chunked_array([_written(cells.values(name)) for name in names], TEXT)
    has_mark = {mark: np.asarray(pc.match_substring(texts, mark), bool) for mark in _MARKS}
    if not any(has_mark[mark].any() for mark in _MARKS if mark in doubtful_marks):
        return _Evidence(".", {})

    def fits(decimal: str) -> np.ndarray:
        pattern = f"^{_DECORATION}{unsigned_number(decimal)}{_DECORATION}$"
        return np.asarray(pc.match_substring_regex(texts, pattern), bool)

    fits_point = fits(".")
    fits_comma = fits(",")
    proven: Mark | None = None
    if fits_point.sum() != fits_comma.sum():
        proven = "." if fits_point.sum() > fits_comma.sum() else ","
    doubtful = {}
    for mark in has_mark:
        is_doubtful = has_mark[mark] & fits_point & fits_comma
        if is_doubtful.any():
            column, row = divmod(int(is_doubtful.argmax()), len(cells.lines))
            doubtful[mark] = cells.texts(names[column]).iloc[[row]]
    return _Evidence(proven, doubtful)


def _written(values: Values) -> pa.Array:
    if values.is_stored_number is None:
        return values.array
    return pc.if_else(values.is_stored_number, "", values.array)
