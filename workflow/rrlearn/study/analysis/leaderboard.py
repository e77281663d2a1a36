"""All methods ranked, on all main data sets and by their number of classes."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.results import Results, Traits
from rrlearn.study.description import Status
from rrlearn.study.names import DatasetId
from rrlearn.study.results.frames import no_table, table_of
from rrlearn.study.stats.effects import (
    HALF_A_ROW,
    MIN_DATASETS,
    Ranking,
    friedman,
    mean_ranks,
    typical_ratio,
)

ALL_CLASSES = "any number of classes"
# Each with the data sets that it needs. Those of over 100 classes are rare, so one will do.
CLASS_RANGES = {
    "2–9 classes": (0, 9, MIN_DATASETS),
    "10–19 classes": (10, 19, MIN_DATASETS),
    "20–100 classes": (20, 100, MIN_DATASETS),
    "101–500 classes": (101, 500, 1),
    "over 500 classes": (501, np.inf, 1),
}
TIMES = ("cpu_s", "fit_cpu_s", "predict_cpu_s")
SHORTEST_SECONDS = 1e-3  # so that each time has a logarithm


class Place(NamedTuple):
    """One method among all, on the data sets with some number of classes."""

    classes: str
    n_datasets: int
    place: int  # from 1
    method: MethodId
    mean_rank: float
    rank_low: float
    rank_high: float
    typical: float  # its loss over that of the method in first place
    typical_low: float
    typical_high: float
    loss: float  # its mean over the data sets
    cpu_s: float  # to train and to test on a data set, in geometric mean
    fit_cpu_s: float
    predict_cpu_s: float


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    """It is empty unless there are three methods and two data sets."""

    ranking: Ranking | None = None
    places: pd.DataFrame = no_table()  # a `Place` for each method, the best first
    places_by_classes: pd.DataFrame = no_table()  # the same in each range with enough data sets
    schemes: pd.DataFrame = no_table()  # each method's `Place` among those of its own learner


def rank_methods(results: Results, traits: dict[DatasetId, Traits]) -> Leaderboard:
    """Rank the methods that ran on all main data sets.

    In a range of classes, and among a learner's schemes, one that was too costly for some data
    sets takes part too.
    """
    methods = [method for method in results.methods if method in results.study.recipes]
    all_losses = results.main_table(methods, "loss")
    losses = all_losses.dropna(axis="columns")
    n_datasets, n_methods = losses.shape
    if n_datasets < 2 or n_methods < 3:
        return Leaderboard()
    classes = pd.Series([traits[unit].classes for unit in losses.index], losses.index)
    is_swept = any(dataset.variant for dataset in results.study.main_datasets)
    everywhere = {ALL_CLASSES: all_losses}
    ranges = {
        name: in_range
        for name, (fewest, most, needed) in CLASS_RANGES.items()
        if needed <= len(in_range := all_losses[classes.between(fewest, most)]) < n_datasets
        and not is_swept
    }

    def table_for(groups: list[list[MethodId]], ranges: dict[str, pd.DataFrame]) -> pd.DataFrame:
        places = []
        for group, (name, in_range) in product(groups, ranges.items()):
            places += _places(name, _fullest(in_range[group]), results)
        return table_of(places, Place)

    ranked = list(losses.columns)
    costly = {cell.method for cell in results.study.cells if cell.status == Status.TOO_COSTLY}
    in_ranges = [method for method in methods if method in ranked or method in costly]
    half_rows = HALF_A_ROW / results.main_table(ranked[:1], "n_test")[ranked[0]]
    return Leaderboard(
        ranking=friedman(losses.add(half_rows, axis="index")),
        places=table_for([ranked], everywhere),
        places_by_classes=table_for([in_ranges], ranges),
        schemes=table_for(_by_learner(in_ranges), ranges if len(ranges) > 1 else everywhere),
    )


def _fullest(losses: pd.DataFrame) -> pd.DataFrame:
    """Keep the data sets on which the most methods ran, and the methods that ran on those."""
    n_methods = losses.count(axis="columns")
    return losses[n_methods == n_methods.max()].dropna(axis="columns")


def _by_learner(methods: list[MethodId]) -> list[list[MethodId]]:
    """List the methods of each learner and ensemble that ran under several schemes."""
    groups = defaultdict(list)
    for method in methods:
        groups[method.as_native].append(method)
    return [group for group in groups.values() if len(group) > 1]


def _places(classes: str, losses: pd.DataFrame, results: Results) -> list[Place]:
    if losses.empty:
        return []
    ranks = mean_ranks(losses)
    best = ranks.index[0]
    times = [_typical_seconds(name, losses, results) for name in TIMES]
    places = []
    for place, (method, *rank) in enumerate(ranks.itertuples(), 1):
        ratios = results.independent(results.ratios(method, best)).loc[losses.index]
        to_best = typical_ratio(ratios.to_numpy())
        figures = (*rank, to_best.ratio, *to_best.interval)
        means = (losses[method].mean(), *(seconds[method] for seconds in times))
        places.append(Place._make((classes, len(losses), place, method, *figures, *means)))
    return places


def _typical_seconds(name: str, losses: pd.DataFrame, results: Results) -> pd.Series:
    seconds = results.main_table(list(losses.columns), name).loc[losses.index]
    return np.exp(np.log(seconds.clip(lower=SHORTEST_SECONDS)).mean(skipna=False))
