"""What each mistake costs, from a user's table."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rrlearn.support.errors import InputError
from rrlearn.tables.cells import Cells, frame_cells
from rrlearn.tables.columns.decimal_mark import choose_marks
from rrlearn.tables.columns.numeric import read_numbers
from rrlearn.tables.formats.detect import read_cells
from rrlearn.tables.options import FileOptions
from rrlearn.tables.reading import Expected, Reading
from rrlearn.tables.spelling import match_spellings, quote
from rrlearn.tables.values import spell


def read_costs(source: Any, classes: Sequence[str]) -> np.ndarray:
    """The cost of each prediction, with a row for each true class and a column for each predicted.

    The source is a file's path, a data frame, or a matrix in the order of `classes`.
    """
    cells = _cells(source, classes)
    first, *names = cells.columns
    true_classes = cells.texts_of_filled_rows(first)
    cells = cells.on_lines(true_classes.index)
    rows = _places(true_classes.tolist(), classes, f"{cells.path}: its first column")
    columns = _places(names, classes, f"{cells.path}: its header")
    cells.marks = choose_marks(cells, dict.fromkeys(names), FileOptions())
    costs = np.column_stack([read_numbers(cells, name, Reading()).values for name in names])
    for name, is_number in zip(names, np.isfinite(costs).T, strict=True):
        if not is_number.all():
            problem = "is no cost. Give a number in each cell, and 0 where nothing is lost."
            raise cells.error_at(cells.texts(name)[~is_number], problem)
    return costs[np.ix_(rows, columns)]


def _cells(source: Any, classes: Sequence[str]) -> Cells:
    if isinstance(source, str | PathLike):
        return read_cells(Path(source), FileOptions(), Expected(classes))
    if not isinstance(source, pd.DataFrame):
        if np.shape(source) != (len(classes), len(classes)):
            raise InputError(
                f"The costs need a row and a column for each of {len(classes)} classes."
            )
        source = pd.DataFrame(source, classes, classes)
    if source.shape[0] >= source.shape[1]:  # so the true classes are not in a column
        source = source.rename_axis("true class").reset_index()
    return frame_cells(source, list(map(spell, source.columns)))


def _places(written: list[str], classes: Sequence[str], place: str) -> list[int]:
    """Where each class stands among the written ones."""
    respelled = match_spellings(written, classes)
    named = [respelled.get(text, text) for text in written]
    if unknown := [text for text in named if text not in classes]:
        raise InputError(
            f"{place} has {quote(unknown)}, but the classes are {quote(classes)}. Name the true "
            "classes in the first column, the predicted ones in the header, and nothing else."
        )
    if lacking := [name for name in classes if name not in named]:
        raise InputError(f"{place} lacks the class {quote(lacking)}. Add its costs.")
    if twice := [name for name in classes if named.count(name) > 1]:
        raise InputError(f"{place} has the class {quote(twice)} twice. Keep one.")
    return list(map(named.index, classes))
