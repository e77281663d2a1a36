"""Which columns of new rows are distributed otherwise than in training."""

from collections.abc import Iterator

import numpy as np

from rrlearn.data.table import UNSEEN, Column, Table
from rrlearn.models.card import Census
from rrlearn.tables.reading import Reading

DECILES = np.arange(1, 10) / 10
MAX_CATEGORIES = 20
FALSE_ALARM = 0.01  # the chance that an ordinary sample shows drift in any column
MIN_GAP = 0.1  # between two shares of the rows. With many rows, any gap is significant.


def take_census(table: Table) -> dict[str, Census]:
    """Count the kinds of value in each feature of the training rows."""
    censuses = {}
    for column, values in _features(table):
        known = values[~np.isnan(values)]
        marks = np.empty(0)
        if column.categories is None and len(known):
            marks = np.unique(np.quantile(known, DECILES, method="lower"))
        elif column.categories and not column.is_text:
            codes, sizes = np.unique(known, return_counts=True)
            marks = codes[np.argsort(-sizes, stable=True)[:MAX_CATEGORIES]]
            # A category of one row is unseen to the other rows, and so tells how many to expect.
            values = np.where(np.isin(values, codes[sizes == 1]), UNSEEN, values)
        censuses[column.name] = Census(marks.tolist(), _count(column, values, marks.tolist()))
    return censuses


def drifted(table: Table, censuses: dict[str, Census], n_trained: int, read: Reading) -> list[str]:
    """The user's columns in which some kind of value has clearly become more or less common.

    Each kind gets Fisher's exact test, with Bonferroni's correction for all kinds in all columns.
    """
    from scipy.stats import hypergeom

    sources, before, now = [], [], []
    for column, values in _features(table):
        marks, counts = censuses[column.name]
        span = read.conventions[column.source].span if column.source in read.conventions else None
        # Dates and counters move on by their nature, so only their blanks are compared.
        kinds = slice(1 if column.date or (span and span.is_counter) else None)
        sources += [column.source] * len(counts[kinds])
        before += counts[kinds]
        now += _count(column, values, marks)[kinds]
    chance = hypergeom(n_trained + len(table), np.add(before, now), len(table))
    p = 2 * np.minimum(chance.cdf(now), chance.sf(np.subtract(now, 1)))
    gaps = np.abs(np.divide(now, len(table)) - np.divide(before, n_trained))
    has_drifted = (p * len(p) < FALSE_ALARM) & (gaps >= MIN_GAP)
    return list(dict.fromkeys(np.array(sources)[has_drifted].tolist()))


def _features(table: Table) -> Iterator[tuple[Column, np.ndarray]]:
    pairs = zip(table.columns, table.values.T, strict=True)
    return ((column, values) for column, values in pairs if not column.blank_of)


def _count(column: Column, values: np.ndarray, marks: list[float]) -> list[int]:
    """The blanks, and then the numbers up to each mark, or the unseen categories and each other."""
    if column.categories is None:
        kinds = [values <= mark for mark in marks] + [values < mark for mark in marks]
    else:
        kinds = [values == code for code in ([] if column.is_text else [UNSEEN, *marks])]
    return [int(kind.sum()) for kind in (np.isnan(values), *kinds)]
