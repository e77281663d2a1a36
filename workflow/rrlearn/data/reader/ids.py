"""Group rows by a column of ids, or by a part of each id."""

from contextlib import suppress
from decimal import Context, Decimal
from hashlib import blake2b

import numpy as np
import pandas as pd

from rrlearn.data.reader.cells import Cells
from rrlearn.data.reader.options import Reading
from rrlearn.data.reader.spelling import is_missing

EXACT_INTEGERS = 2**53  # that a float can tell apart
_ALL_DIGITS = Context(prec=100)


def stems_of(texts: list[str], stem: str | None, reading: Reading) -> pd.Series:
    """Cut each text down to what the pattern `stem` matches. A missing one stays missing."""
    words = pd.Series([None if is_missing(text, reading) else text for text in texts], dtype="str")
    return words.str.replace(f"(?s)^({stem}).*", r"\1", regex=True) if stem else words


def groups_of(cells: Cells, name: str, stem: str | None, reading: Reading) -> np.ndarray:
    """Group the rows by a column's cells as they are written, or by their stems."""
    texts, of_row = cells.values(name).distinct
    return number_groups(stems_of(texts, stem, reading).to_numpy()[of_row])


def number_groups(values: np.ndarray) -> np.ndarray:
    """Number the values in their order. A row without one is a group of its own."""
    groups, distinct = pd.factorize(values, sort=True)
    is_alone = groups < 0
    groups[is_alone] = len(distinct) + np.arange(is_alone.sum())
    return groups


def keys_of(cells: Cells, name: str, stem: str | None, reading: Reading) -> np.ndarray:
    """Give each row a digest of its id, by which a model knows it again without quoting it."""
    texts, of_row = cells.values(name).distinct
    words = stems_of(texts, stem, reading)
    return words.map(_digest, na_action="ignore").to_numpy(float)[of_row]


def _digest(word: str) -> float:
    with suppress(ArithmeticError):  # another program may write 7 as 7.0
        word = str(Decimal(word).normalize(_ALL_DIGITS))
    return int.from_bytes(blake2b(word.encode(), digest_size=8).digest()) % EXACT_INTEGERS
