"""Turn cells into the matrix that learners read. Training and all predictions take this way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rrlearn.data.reader.cells import HANDFUL, Cells
from rrlearn.data.reader.columns.dates import parts_of, read_dates
from rrlearn.data.reader.columns.numeric import choose_marks, holds_durations, read_numbers
from rrlearn.data.reader.ids import keys_of
from rrlearn.data.reader.options import (
    Convention,
    FileOptions,
    Mark,
    Reading,
    Span,
    how_to_mend_number,
)
from rrlearn.data.reader.spelling import (
    TRUTH_VALUES,
    is_missing,
    likeness,
    match,
    meaning,
    quote,
    share_of_rows,
)
from rrlearn.data.table import UNSEEN, Column, Table
from rrlearn.support.errors import InputError
from rrlearn.support.messages import switch

_SMALL_QUANTILE = 0.01
_MIN_SIZES = 30  # values other than 0, that show how large those are
_FAR_SMALLER = 3  # times
_FAR_LARGER = 500  # times, for a counter
_FAR_DAYS = 50 * 365  # so that only a wrong century is far, and not a later date
_MANY_OUTSIDE = 0.25  # of the values; of training's n, chance puts only 2 in n + 1 there
_MAX_CLOSED_CATEGORIES = 12

MAX_EXAMPLES = 3  # in a message
MIN_BLANKS = 5  # of a column; nothing can be learnt from fewer


def note_ranges(conventions: dict[str, Convention], table: Table, counters: set[str]) -> None:
    """Note where each column's values lie. The `counters` are ids and times, which get new ones."""
    for column, values in zip(table.columns, table.values.T, strict=True):
        convention = conventions.get(column.source, Convention())
        known = values[~np.isnan(values)]
        if _has_a_span(column) and len(known) and np.ptp(known) > 0:
            sizes = np.abs(known[known != 0])
            small = float(np.quantile(sizes, _SMALL_QUANTILE)) if len(sizes) >= _MIN_SIZES else 0.0
            span = Span(float(known.min()), float(known.max()), small, column.name in counters)
            conventions[column.source] = convention._replace(span=span)
        elif column.categories and column.name == column.source and not column.is_text:
            is_few = len(column.categories) <= min(_MAX_CLOSED_CATEGORIES, len(known) / HANDFUL)
            conventions[column.source] = convention._replace(
                is_closed=is_few and column.name not in counters
            )


def check_range(cells: Cells, column: Column, values: np.ndarray, span: Span | None) -> None:
    """Object to a column if most of it lies far outside its span in training.

    If much of it lies outside at all, as pounds do for kilograms, it gets a warning.
    """
    if span is None or not _has_a_span(column):
        return
    if (
        len(values) == 1
        and span.low <= values[0] <= span.high
        and abs(values[0]) >= span.min_magnitude
    ):
        return  # at once, for a service's single row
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
    is_telling = is_far | (values != 0) if span.min_magnitude and is_far.sum() > HANDFUL else True
    is_unsure = cells.object_to(is_far, is_known & is_telling, problem)
    if is_unsure or (is_much_outside and problem not in cells.objections):
        cells.warnings.append(problem)


def is_far_from(values: np.ndarray, span: Span) -> np.ndarray:
    """Tell whether each value lies outside by over the span's width, or is far smaller than any."""
    width = span.high - span.low
    is_tiny = (values != 0) & (np.abs(values) < span.min_magnitude / _FAR_SMALLER)
    if span.is_counter:  # only another unit is far, such as milliseconds for seconds
        return (is_tiny | (values > _FAR_LARGER * span.high)) & (span.low > width)
    return (values < span.low - width) | (values > span.high + width) | is_tiny


def _has_a_span(column: Column) -> bool:
    return column.date.part == "time" if column.date else column.categories is None


def encode_new_rows(
    cells: Cells, columns: Sequence[Column], trained: Reading, options: FileOptions
) -> Table:
    """Encode rows that must be like training's. The `options` overrule training's own."""
    cells.warn_of_encoding(_find_sources(cells, columns).values())
    cells.marks = marks_like(cells, columns, trained, options)
    if "missing" in options.model_fields_set:
        trained = trained.model_copy(update={"missing": options.missing})
    table, _ = encode_features(cells, columns, trained)
    if cells.objections and not options.allow_shift:
        raise InputError(
            f"{cells.path}: {' '.join(cells.objections[:MAX_EXAMPLES])} To go on regardless, add "
            f"{switch('allow_shift')}."
        )
    cells.warnings += cells.objections
    if trained.key and (name := cells.column_if_there(trained.key[0])):
        return replace(table, keys=keys_of(cells, name, trained.key[1], trained))
    return table


def marks_like(
    cells: Cells, columns: Sequence[Column], trained: Reading, options: FileOptions
) -> dict[str, Mark]:
    """Choose the decimal mark of a model's numeric columns, given those of training."""
    names = _find_sources(cells, columns)
    marks = {
        names[column.name]: trained.conventions.get(column.name, trained).decimal
        for column in columns
        if column.categories is None and not column.date
    }
    return choose_marks(cells, marks, options, trained.separator)


def encode_features(
    cells: Cells, columns: Sequence[Column], reading: Reading
) -> tuple[Table, dict[str, Convention]]:
    """Encode these columns as numbers and category codes, and note how each was written."""
    matrix = np.empty((len(cells.lines), len(columns)))
    names = _find_sources(cells, columns)
    conventions: dict[str, Convention] = {}
    dates: dict[str, dict[str, np.ndarray]] = {}
    places: dict[str, int] = {}  # of a feature of each of the user's columns
    encoded_columns = list(columns)
    for index, column in enumerate(columns):
        source = column.source
        name = names[source]
        trained = reading.conventions.get(source, Convention())
        places.setdefault(source, index)
        if column.blank_of:
            values = np.isnan(matrix[:, places[source]])
        elif column.date:
            if name not in dates:
                day_first = column.date.day_first
                instants, conventions[source] = read_dates(cells, name, day_first, reading, trained)
                dates[name] = parts_of(instants)
            values = dates[name][column.date.part]
        elif column.is_text:
            encoded_columns[index], values = _encode_text(cells, name, column, reading)
        elif column.categories is None:
            values, conventions[source] = _encode_numbers(cells, name, column, reading, trained)
        else:
            values = _encode_categories(cells, name, column, reading, trained)
        check_range(cells, column, values, trained.span)
        matrix[:, index] = values
    matrix += 0.0  # which turns −0 into 0
    return Table(matrix, tuple(encoded_columns)), conventions


def with_blanks(table: Table) -> Table:
    """Add a feature for each column that is often blank, since most learners fill blanks in."""
    is_blank = np.isnan(table.values)
    places = np.flatnonzero(is_blank.sum(axis=0) >= MIN_BLANKS)
    blank = {table.columns[index].source: index for index in places}
    if not blank:
        return table
    added = (Column(f"{name} (missing)", ("no", "yes"), blank_of=name) for name in blank)
    values = np.hstack([table.values, is_blank[:, list(blank.values())]])
    return Table(values, (*table.columns, *added))


def source_names(columns: Sequence[Column]) -> list[str]:
    """Return the names of the user's columns that these features come from."""
    return list(dict.fromkeys(column.source for column in columns))


def _find_sources(cells: Cells, columns: Sequence[Column]) -> dict[str, str]:
    """Return the cells' spelling of each of the `source_names`."""
    names = source_names(columns)
    return dict(zip(names, cells.find_columns(names), strict=True))


def _encode_text(
    cells: Cells, name: str, column: Column, reading: Reading
) -> tuple[Column, np.ndarray]:
    """Add any new texts to those that the column lists, and give each cell's index there."""
    texts, of_row = cells.values(name).distinct
    new = [text for text in texts if text not in column.codes and not is_missing(text, reading)]
    extended = replace(column, categories=(*column.codes, *sorted(new)))
    return extended, np.array([extended.codes.get(text, np.nan) for text in texts])[of_row]


def _encode_numbers(
    cells: Cells, name: str, column: Column, reading: Reading, trained: Convention
) -> tuple[np.ndarray, Convention]:
    numbers, is_word, signs = read_numbers(cells, name, reading)
    if is_word.any():
        texts, of_row = cells.values(name).distinct
        truth = np.array([TRUTH_VALUES.get(text.lower(), np.nan) for text in texts])[of_row]
        numbers = np.where(is_word, truth, numbers)
        is_word &= np.isnan(truth)
    if is_word.any() and column.name not in reading.lenient:
        raise cells.error_at(
            cells.texts(name)[is_word], f"is not a number. {how_to_mend_number()}."
        )
    is_unusable = is_word | np.isinf(numbers)
    if is_unusable.any():
        examples = quote(cells.texts(name)[is_unusable].unique())
        cells.warnings.append(
            f"In column '{name}', {examples} counts as missing{share_of_rows(is_unusable)}."
        )
        numbers = np.where(is_unusable, np.nan, numbers)
    if signs != trained.signs and trained.span:
        followed = _follow_signs(numbers, signs, trained)
        if followed is None:
            cells.objections.append(
                f"The numbers in column '{name}' have {quote(signs) or 'no sign'} here, but had "
                f"{quote(trained.signs) or 'none'} in training. Write them as in training."
            )
        else:
            numbers = followed
            signs = trained.signs
    is_duration = holds_durations(cells.values(name), numbers)
    return numbers, Convention(cells.marks.get(name, "."), signs, is_duration=is_duration)


def _follow_signs(
    numbers: np.ndarray, signs: tuple[str, ...], trained: Convention
) -> np.ndarray | None:
    """Put the numbers in training's unit, or give None if that cannot be told.

    Without its sign, 12.5 % may be 12.5 or 0.125. The span of training tells which.
    """
    assert trained.span is not None
    telling = numbers[np.abs(numbers) > 0]
    if signs and trained.signs:
        if {*signs} & {*trained.signs}:
            return numbers
    elif "%" not in signs + trained.signs or not len(telling):
        return numbers
    else:
        factors = (1, 100 if signs else 0.01)
        far = [is_far_from(telling * factor, trained.span).mean() for factor in factors]
        if len(telling) > HANDFUL and max(far) < 0.5:  # both fit, but only one fills the span
            top = max(-trained.span.low, trained.span.high)
            far = [abs(np.log10(np.abs(telling).max() * factor / top)) / 2 for factor in factors]
        if min(far) < 0.5 < max(far):
            return numbers * factors[np.argmin(far)]
    return None


def _encode_categories(
    cells: Cells, name: str, column: Column, reading: Reading, trained: Convention
) -> np.ndarray:
    """Give each cell's index among the categories, or NaN if it is missing, or UNSEEN."""
    texts, of_row = cells.values(name).distinct
    categories = column.categories or ()
    codes = dict(column.codes)
    # A category of training stays one, even if it is spelled NA.
    codes |= {text: np.nan for text in texts if text not in codes and is_missing(text, reading)}
    same = match(set(texts) - codes.keys(), categories, meaning)
    alike = match(set(texts) - codes.keys() - same.keys(), categories, likeness)
    codes |= {text: codes[category] for text, category in (same | alike).items()}
    encoded = np.array([codes.get(text, UNSEEN) for text in texts], float)[of_row]

    if alike:
        written = quote(alike, MAX_EXAMPLES)
        read = quote(alike.values(), MAX_EXAMPLES)
        cells.warnings.append(f"In column '{name}', {written} is read as training's {read}.")
    if unseen := [text for text in texts if text not in codes]:
        doubt = (
            f"Column '{name}' has categories that training did not see"
            f"{share_of_rows(encoded == UNSEEN)}: {quote(unseen, MAX_EXAMPLES)}."
        )
        cells.warnings.append(doubt)
        if trained.is_closed:
            problem = f"{doubt} Training had {quote(categories, MAX_EXAMPLES)}."
            cells.object_to(encoded == UNSEEN, ~np.isnan(encoded), problem)
    return encoded
