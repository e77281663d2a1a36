"""What a model knows of its own making, and the prediction sets and the drift that this gives."""

from collections.abc import Iterator
from math import floor
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from rrlearn.data.reader.notes import Dependence
from rrlearn.data.reader.options import Reading
from rrlearn.data.table import UNSEEN, Column, Table
from rrlearn.methods.metrics.display import load_metric

MAX_SCORES = 2000  # that a model keeps. A coverage is then exact to 0.05 points.
# Held-out probabilities were stored in float32, and calibration magnifies that rounding. Rows that
# tie with the threshold, as most do under a vote, must not fall below it for that reason.
TIE = 1e-4  # relative

MAX_WIDTH = 0.3  # of the interval of a share that is promised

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

    def is_vague(self, metric: str) -> bool:
        """Tell whether the interval is too wide for the figure to be called a promise."""
        return load_metric(metric).is_share and self.high - self.low > MAX_WIDTH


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
    likeness: float = 0.0  # the correlation of the kinds within a group, if the rows have groups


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
    group_size: float = 1.0  # that of a typical training row's group
    confident: float | None = None  # the confidence from which the tested error stayed at 5 %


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


def group_size(groups: np.ndarray) -> float:
    """Average over the rows the size of their group."""
    return float(np.bincount(groups)[groups].mean())


def histograms_of(table: Table, groups: np.ndarray) -> dict[str, Histogram]:
    """Count the kinds of value in each feature of the training rows."""
    histograms = {}
    mates = group_size(groups) - 1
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
        kinds = _kinds(column, values, marks.tolist())
        likeness = max(_design_effect(kind, groups) - 1 for kind in kinds) / mates if mates else 0
        counts = [int(kind.sum()) for kind in kinds]
        histograms[column.name] = Histogram(marks.tolist(), counts, min(likeness, 1))
    return histograms


def _design_effect(is_of_kind: np.ndarray, groups: np.ndarray) -> float:
    """Tell how many times the variance of a share exceeds that on independent rows."""
    deviations = is_of_kind - is_of_kind.mean()
    by_group = np.bincount(groups, deviations)
    return max(float(by_group @ by_group / (deviations @ deviations or 1)), 1)


def drifted(table: Table, card: Card, read: Reading, rows_a_group: float) -> list[str]:
    """List the user's columns in which some kind of value has clearly changed its share.

    Each kind gets Fisher's exact test, with Bonferroni's correction for all kinds in all columns.
    Rows that come in groups count as the independent rows that they are worth.
    """
    from scipy.stats import hypergeom

    n_trained = sum(card.class_sizes)
    sources: list[str] = []
    shares = []
    likenesses = []
    for column, values in _features(table):
        marks, counts, likeness = card.histograms[column.name]
        span = read.conventions[column.source].span if column.source in read.conventions else None
        # Dates, counters and entities move on by their nature, so only their blanks are compared.
        moves_on = (
            column.date or (span and span.is_counter) or column.name == card.dependence.entity
        )
        kinds = _kinds(column, values, marks)[: 1 if moves_on else None]
        sources += [column.source] * len(kinds)
        likenesses += [likeness] * len(kinds)
        shares += [
            (count / n_trained, kind.mean()) for count, kind in zip(counts, kinds, strict=False)
        ]
    effects = 1 + np.outer(likenesses, [card.group_size - 1, rows_a_group - 1])
    worth = np.ceil(np.array([n_trained, len(table)]) / effects)
    before, now = np.rint(worth * shares).T
    chance = hypergeom(worth.sum(axis=1), before + now, worth[:, 1])
    p = 2 * np.minimum(chance.cdf(now), chance.sf(now - 1))
    has_drifted = (p * len(p) < FALSE_ALARM) & (np.ptp(shares, axis=1) >= MIN_GAP)
    return list(dict.fromkeys(np.array(sources)[has_drifted].tolist()))


def _features(table: Table) -> Iterator[tuple[Column, np.ndarray]]:
    pairs = zip(table.columns, table.values.T, strict=True)
    return ((column, values) for column, values in pairs if not column.blank_of)


def _kinds(column: Column, values: np.ndarray, marks: list[float]) -> list[np.ndarray]:
    """Mark the blanks, and then the numbers up to each mark, or the rows of each category."""
    if column.categories is None:
        kinds = [values <= mark for mark in marks] + [values < mark for mark in marks]
    else:
        kinds = [values == code for code in ([] if column.is_text else [UNSEEN, *marks])]
    return [np.isnan(values), *kinds]
