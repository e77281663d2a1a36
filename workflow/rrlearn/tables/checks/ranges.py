"""Hold new rows against the values of training, which shows a change of unit or of spelling."""

import numpy as np

from rrlearn.data.table import Column, Table
from rrlearn.tables.cells import HANDFUL, Cells
from rrlearn.tables.reading import Convention, Span

_SMALL_QUANTILE = 0.01
_MIN_SIZES = 30  # values other than 0, that show how large those are
_FAR_SMALLER = 3  # times
_FAR_LARGER = 500  # times, for a counter
_FAR_DAYS = 50 * 365  # so that only a wrong century is far, and not a later date
_MANY_OUTSIDE = 0.25  # of the values; of training's n, chance puts only 2 in n + 1 there
_MAX_CLOSED_CATEGORIES = 12


def note_ranges(conventions: dict[str, Convention], table: Table, counters: set[str]) -> None:
    """Note where each column's values lie. The `counters` are ids and times, which get new ones."""
    for column, values in zip(table.columns, table.values.T, strict=True):
        own = conventions.get(column.source, Convention())
        known = values[~np.isnan(values)]
        if _has_a_span(column) and len(known) and np.ptp(known) > 0:
            sizes = np.abs(known[known != 0])
            small = float(np.quantile(sizes, _SMALL_QUANTILE)) if len(sizes) >= _MIN_SIZES else 0.0
            span = Span(float(known.min()), float(known.max()), small, column.name in counters)
            conventions[column.source] = own._replace(span=span)
        elif column.categories and column.name == column.source and not column.is_text:
            is_few = len(column.categories) <= min(_MAX_CLOSED_CATEGORIES, len(known) / HANDFUL)
            conventions[column.source] = own._replace(
                is_closed=is_few and column.name not in counters
            )


def check_range(cells: Cells, column: Column, values: np.ndarray, span: Span | None) -> None:
    """Object to a column if most of it lies far outside its span in training.

    If much of it lies outside at all, as pounds do for kilograms, it gets a warning.
    """
    if span is None or not _has_a_span(column):
        return
    is_known = ~np.isnan(values)
    if column.date:
        is_far = (values < span.low - _FAR_DAYS) | (values > span.high + _FAR_DAYS)
    else:
        is_far = is_far_from(values, span)
    n_outside = np.count_nonzero((values < span.low) | (values > span.high))
    moves_on = column.date or span.is_counter
    is_much_outside = not moves_on and n_outside > max(HANDFUL, _MANY_OUTSIDE * is_known.sum())
    if not (is_far.any() or is_much_outside):
        return

    def between(*ends: float) -> str:
        days = (str(np.datetime64(int(end), "D")) for end in ends)
        return " to ".join(days if column.date else (f"{end:.6g}" for end in ends))

    problem = (
        f"Column '{column.source}' runs from {between(np.nanmin(values), np.nanmax(values))}, but "
        f"in training from {between(span.low, span.high)}. Check its unit and its spelling."
    )
    # A 0 is the same in any unit, and so it does not speak for the rest.
    is_telling = is_far | (values != 0) if span.small and is_far.sum() > HANDFUL else True
    is_unsure = cells.object_to(is_far, is_known & is_telling, problem)
    if is_unsure or (is_much_outside and problem not in cells.objections):
        cells.warnings.append(problem)


def is_far_from(values: np.ndarray, span: Span) -> np.ndarray:
    """Whether each value lies outside by over the span's width, or is far smaller than any."""
    width = span.high - span.low
    is_tiny = (values != 0) & (np.abs(values) < span.small / _FAR_SMALLER)
    if span.is_counter:  # only another unit is far, such as milliseconds for seconds
        return (is_tiny | (values > _FAR_LARGER * span.high)) & (span.low > width)
    return (values < span.low - width) | (values > span.high + width) | is_tiny


def _has_a_span(column: Column) -> bool:
    return column.date.part == "time" if column.date else column.categories is None
