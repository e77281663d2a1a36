"""Which columns matter, by permuting each among held-out rows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import Fold, Unit
from rrlearn.ensembles.blend import Blend, Mixture
from rrlearn.metrics.base import Scored
from rrlearn.recommend.members import Member, fit_members
from rrlearn.stats.units import Units

MAX_COLUMNS = 100
PREDICTED_ROWS = 10_000  # for all columns together
BATCH_VALUES = 2**22  # of permuted tables, that are predicted in one call


class Importance(NamedTuple):
    """How much worse the predictions get if a column's values are shuffled among the rows."""

    column: str
    log_loss: float  # the rise, with its 95 % interval
    low: float
    high: float
    error_pct: float  # the rise, in points
    rows: int


def measure_importance(
    data: Dataset, fold: Fold, members: list[Member], mixture: Mixture, seed: int
) -> list[Importance]:
    """Fit a blend on a fold, and list the columns by their importance to it."""
    train = data.take(fold.train)
    blend = Blend([member.classifier for member in fit_members(members, train, seed)], mixture)
    features = _features_by_column(train)
    rng = np.random.default_rng(seed)
    test = data.take(rng.permutation(fold.test)[: PREDICTED_ROWS // len(features)])
    rows = permutation_importances(blend, test, features)
    return sorted(rows, key=lambda row: -row.log_loss)


def permutation_importances(
    blend: Blend, test: Dataset, features: dict[str, list[int]]
) -> Iterator[Importance]:
    """For rows in random order. `features` has the places of those that each column gave."""
    weights = test.table.weights
    # One fold has one period, and so only groups or instants can count as units.
    unit = Unit.ROW if test.splitter.unit is Unit.ROW else Unit.GROUP
    units = Units(unit, test.splitter.together(len(weights)), weights)
    unchanged, *permuted = _predict_permuted(blend, test, [[], *features.values()])
    for column, scored in zip(features, permuted, strict=True):
        rises = scored.log_losses - unchanged.log_losses
        rise = np.average(rises, weights=weights)
        margin = units.margin(units.standard_error(rises))
        lost = scored.wrong.astype(int) - unchanged.wrong
        error_pct = 100 * np.average(lost, weights=weights)
        yield Importance(column, rise, rise - margin, rise + margin, error_pct, len(weights))


def _predict_permuted(blend: Blend, test: Dataset, groups: list[list[int]]) -> Iterator[Scored]:
    """For each group of features, the predictions when each row has its neighbour's values."""
    values = test.table.values
    step = ceil(BATCH_VALUES / values.size)
    for begin in range(0, len(groups), step):
        batch = groups[begin : begin + step]
        copies = np.tile(values, (len(batch), 1, 1))
        for copy, group in zip(copies, batch, strict=True):
            copy[:, group] = np.roll(values[:, group], 1, axis=0)
        predicted = blend.predict(replace(test.table, values=np.concatenate(copies), counts=None))
        labels = np.split(predicted.labels, len(batch))
        probabilities = np.split(predicted.probabilities, len(batch))
        for own in zip(labels, probabilities, strict=True):
            yield Scored(test.labels, *own)


def _features_by_column(train: Dataset) -> dict[str, list[int]]:
    """A date's parts go together. Of a wide table, only the most promising columns are taken."""
    places = defaultdict(list)
    for place, column in enumerate(train.table.columns):
        places[column.source].append(place)
    if len(places) <= MAX_COLUMNS:
        return places
    promise = _variance_between_classes(train)
    promise[train.table.categorical] = np.inf  # their codes are no quantities
    names = sorted(places, key=lambda name: -promise[places[name]].max())
    return {name: places[name] for name in names[:MAX_COLUMNS]}


def _variance_between_classes(train: Dataset) -> np.ndarray:
    """For each feature, as a share of its variance."""
    frame = pd.DataFrame(train.table.values)
    class_means = frame.groupby(train.labels).transform("mean")
    return (class_means.var() / frame.var()).fillna(0).to_numpy(copy=True)
