"""What a model knows of its own making, and the prediction sets and the drift that this gives."""

from collections.abc import Iterator
from math import floor
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from rrlearn.data.reader.notes import Dependence
from rrlearn.data.reader.options import Reading
from rrlearn.data.table import UNSEEN, Column, Table

MAX_SCORES = 2000  # that a model keeps. A coverage is then exact to 0.05 points.
# Held-out probabilities were stored in float32, and calibration magnifies that rounding. Rows that
# tie with the threshold, as most do under a vote, must not fall below it for that reason.
TIE = 1e-4  # relative

DECILES = np.arange(1, 10) / 10
MAX_CATEGORIES = 20
FALSE_ALARM = 0.01  # the chance that an ordinary sample shows drift in any column
MIN_GAP = 0.1  # between two shares of the rows. With many rows, any gap is significant.


class Promise(NamedTuple):
    """The loss to expect on one case of new rows, with its 95 % interval."""

    meaning: str  # as in "on new rows …"
    loss: float
    low: float
    high: float


class BlendCard(NamedTuple):
    """One of the model's blends, which may have just one member."""

    labels: list[str]  # of its members, as a report names them
    members: list[Any]  # each `BlendMember`, as plain values
    scores: list[float]  # the probabilities that held-out rows got for their own class, in order
    rows: list[int]  # that each member has learnt from
    unconverged: list[int]  # of each member, the models whose solver gave up
    votes: list[bool]  # whether each member's probabilities are shares of a round robin's vote


class Histogram(NamedTuple):
    """How many training rows had each kind of value in one feature."""

    marks: list[float]  # the deciles of a number, or the codes of the commonest categories
    counts: list[int]


class Card(BaseModel, frozen=True, ser_json_inf_nan="constants"):
    """It lets the model be checked, described and fitted again."""

    options: dict[str, Any]  # those of `LASTING_OPTIONS` that were set
    dependence: Dependence
    metric: str
    seed: int
    class_sizes: list[int]
    sample_rows: int | None  # on which the methods were compared, if not on all
    blends: list[BlendCard]  # for the headline case, and then any for rows like the table's own
    promises: list[Promise]  # with the headline first. A refitted model has none.
    histograms: dict[str, Histogram]  # by each feature's name


def conformal_scores(probabilities: np.ndarray, truth: np.ndarray) -> list[float]:
    """Sort the probabilities that held-out rows got for their class, and thin out if many."""
    scores = np.sort(probabilities[np.arange(len(truth)), truth])
    if len(scores) > MAX_SCORES:
        scores = scores[np.arange(1, MAX_SCORES + 1) * len(scores) // (MAX_SCORES + 1)]
    return scores.tolist()


def threshold(scores: list[float], coverage: float) -> float:
    """Find the probability that a new row's true class reaches with a chance of `coverage`.

    It is 0 if the held-out rows are too few to show that any class may be left out.
    """
    n_below = floor(round((1 - coverage) * (len(scores) + 1), 9))
    return (1 - TIE) * scores[min(n_below, len(scores)) - 1] if n_below and scores else 0.0


def smallest_size(blend: BlendCard) -> int:
    """Give 1 if a set must hold the predicted class, and 0 if it may be empty.

    The winner's share of a vote falls with the number of classes. So if the folds lacked a rare
    class, each winner of the final model lies below all of theirs, and so below the threshold.
    """
    shares = [member["share"] for member in blend.members]
    return int(np.dot(shares, blend.votes) >= 0.5)


def histograms_of(table: Table) -> dict[str, Histogram]:
    """Count the kinds of value in each feature of the training rows."""
    histograms = {}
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
        histograms[column.name] = Histogram(marks.tolist(), _count(column, values, marks.tolist()))
    return histograms


def drifted(
    table: Table, histograms: dict[str, Histogram], n_trained: int, read: Reading
) -> list[str]:
    """List the user's columns in which some kind of value has clearly changed its share.

    Each kind gets Fisher's exact test, with Bonferroni's correction for all kinds in all columns.
    """
    from scipy.stats import hypergeom

    sources, before, now = [], [], []
    for column, values in _features(table):
        marks, counts = histograms[column.name]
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
    """Count the blanks, and then the numbers up to each mark, or the rows of each category."""
    if column.categories is None:
        kinds = [values <= mark for mark in marks] + [values < mark for mark in marks]
    else:
        kinds = [values == code for code in ([] if column.is_text else [UNSEEN, *marks])]
    return [int(kind.sum()) for kind in (np.isnan(values), *kinds)]
