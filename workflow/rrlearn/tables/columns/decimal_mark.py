"""Choose each column's decimal mark. 1,5 proves a comma and 1.5 a point, but 1,234 is in doubt."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rrlearn.support.callers import fix
from rrlearn.tables.cells import Cells
from rrlearn.tables.columns.numeric import OTHER_MARK, unsigned_number
from rrlearn.tables.options import FileOptions, Mark

_AROUND = r"[^\d\pL.,]*(?:\pL{1,3}\.?)?[^\d\pL.,]*"  # a number's signs and currency, as "-Fr. "
_TICKS = re.compile(r"[1-9](,[1-9])+")
_MIN_TICK_SETS = 6  # fewer numbers may well all have rising digits
_TWO_READINGS = "may have a decimal mark or a thousands mark"


class _Evidence(NamedTuple):
    proven: Mark | None = None  # the mark that more of the numbers fit
    doubtful: pd.Series | None = None  # the first cell that can be read in two ways


def choose_marks(
    cells: Cells,
    trained: dict[str, Mark | None],
    options: FileOptions,
    separator: str | None = None,
) -> dict[str, Mark]:
    """The decimal mark of some columns, given each one's mark and the `separator` in training.

    A column's own numbers decide. Only if they all can be read in two ways do the others count.
    """
    names = [name for name in trained if (values := cells.columns[name]) and values.holds_text]
    has_commas = any(pc.match_substring(cells.values(name).array, ",").true_count for name in names)
    may_have_commas = has_commas or cells.layout.separator == ";" or "," in trained.values()
    if options.decimal or not may_have_commas:
        return dict.fromkeys(trained, options.decimal or ".")

    evidence = dict.fromkeys(trained, _Evidence()) | {name: _weigh(cells, name) for name in names}
    proofs = {own.proven for name, own in evidence.items() if own.proven != trained[name]} - {None}
    elsewhere = proofs.pop() if len(proofs) == 1 else None
    marks = {}
    for name, (proven, doubtful) in evidence.items():
        known = trained[name]
        if doubtful is None:
            marks[name] = proven or known or elsewhere or "."
        elif known:
            marks[name] = _follow(cells, doubtful, proven or elsewhere, known, separator)
        else:
            marks[name] = proven or _guess(cells, doubtful, elsewhere)
    return marks


def are_ticks(texts: Collection[str]) -> bool:
    """Whether a column lists the ticked options of a form, as in "1,3", whose digits all rise."""
    listed = [text for text in texts if "," in text]
    rise = (
        _TICKS.fullmatch(text) and text[::2] == "".join(sorted({*text[::2]})) for text in listed
    )
    return len(listed) >= _MIN_TICK_SETS and all(rise) and len({text[-1] for text in listed}) > 2


def _advice() -> str:
    return fix("set the option 'decimal' to '.' or ','", otherwise="convert the column to numbers")


def _guess(cells: Cells, doubtful: pd.Series, elsewhere: Mark | None) -> Mark:
    separator = cells.layout.separator
    favours_points = separator in (",", None)  # decimal commas seldom come with these
    if "." in doubtful.iloc[0] and separator != ";" and elsewhere != ",":
        return "."
    if elsewhere == "." or (elsewhere and not favours_points):
        return elsewhere
    if elsewhere or not favours_points:
        raise cells.error_at(doubtful, f"{_TWO_READINGS}. {_advice().capitalize()}.")
    # No cell is quoted, since the column may yet be left out.
    cells.warnings.append(
        f"In column '{doubtful.name}', a comma is read as a thousands mark. If it is a decimal "
        f"mark, {_advice()}."
    )
    return "."


def _follow(
    cells: Cells, doubtful: pd.Series, proven: Mark | None, trained: Mark, separator: str | None
) -> Mark:
    """No number is ever read in one way alone and in another among others."""
    written: Mark = "," if "," in doubtful.iloc[0] else "."
    alone = None
    if cells.layout.separator == separator:
        alone = trained
    elif written == trained or (written == "." and cells.layout.separator == ","):
        alone = written
    mark = alone or proven
    if mark is None or proven not in (None, mark):
        problem = f"{_TWO_READINGS}, and the decimal mark in training was '{trained}'"
        raise cells.error_at(doubtful, f"{problem}. {_advice().capitalize()}.")
    return mark


def _weigh(cells: Cells, name: str) -> _Evidence:
    values = cells.values(name)
    texts = values.array
    if values.is_stored_number is not None:
        texts = pc.if_else(values.is_stored_number, "", texts)

    def match(pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(texts, pattern), bool)

    has_mark = match(r"\d[.,]\d")
    point, comma = (
        match(f"^{_AROUND}{unsigned_number(mark)}(?:[.,]-)?{_AROUND}$") for mark in OTHER_MARK
    )
    is_mostly_words = 2 * (point | comma).sum() < match(r"\d").sum()
    if is_mostly_words or (point.sum() < comma.sum() and are_ticks(values.distinct.texts)):
        return _Evidence()
    proven: Mark | None = None
    if point.sum() != comma.sum():
        proven = "." if point.sum() > comma.sum() else ","
    elif cells.layout.separator == "," and match(r",\d\d0$").any() and match(r"^[1-9]\d*$").any():
        proven = "."  # a program writes all decimals, or none that is a last 0: "950", "45,000"
    is_doubtful = has_mark & point & comma
    return _Evidence(proven, cells.texts(name)[is_doubtful][:1] if is_doubtful.any() else None)
