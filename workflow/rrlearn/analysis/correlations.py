"""Whether round robin, boosting and bagging help on the same data sets."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis.results import Results
from rrlearn.scoring.frames import DATASET, stacked, table_of
from rrlearn.scoring.pairs import round_robins_of
from rrlearn.stats.correlation import correlation, squared
from rrlearn.study.names import MethodId

BASELINES = ("native", "ordered")
REMEDIES = ("round_robin", "boosting", "bagging")
CORRELATED = [*combinations(REMEDIES, 2), ("round_robin", "classes")]


class GainCorrelation(NamedTuple):
    """How two columns of one baseline's gains go together."""

    baseline: MethodId
    x: str
    y: str
    n_datasets: int
    r: float
    low: float
    high: float
    r2: float
    r2_low: float
    r2_high: float


def remedy_gains(results: Results, sizes: pd.DataFrame) -> pd.DataFrame:
    """For each baseline and data set, each remedy's loss over the baseline's."""
    n_classes = results.by_unit(results.on_main(sizes.set_index(DATASET)["classes"]))
    tables = [
        _gains(results, baseline).join(n_classes).reset_index().assign(baseline=baseline)
        for baseline in _baselines(results.methods)
    ]
    return stacked(tables)


def correlate(gains: pd.DataFrame) -> pd.DataFrame:
    """Each `GainCorrelation` of `remedy_gains`, across the data sets."""
    rows = []
    for baseline, own in gains.groupby("baseline", sort=False) if len(gains) else ():
        rows += _correlations(own, baseline)
    return table_of(rows, GainCorrelation)


def _baselines(methods: list[MethodId]) -> list[MethodId]:
    """Each learner on its own, if its round robin ran too."""
    return [
        method
        for method in methods
        if method.binarization in BASELINES
        and method == MethodId(method.learner, method.binarization)
        and round_robins_of(method, among=methods)
    ]


def _gains(results: Results, baseline: MethodId) -> pd.DataFrame:
    remedies = [
        round_robins_of(baseline, among=results.methods)[0],
        replace(baseline, ensemble="boosting"),
        replace(baseline, ensemble="bagging"),
    ]
    columns = [results.independent(results.ratios(remedy, baseline)) for remedy in remedies]
    return pd.concat(columns, axis="columns", keys=REMEDIES)


def _correlations(gains: pd.DataFrame, baseline: MethodId) -> list[GainCorrelation]:
    rows = []
    for x, y in CORRELATED:
        found = correlation(gains[x], gains[y])
        if np.isnan(found.r):
            continue
        r2_interval = squared(found.interval)
        row = GainCorrelation(
            baseline=baseline,
            x=x,
            y=y,
            n_datasets=found.n_pairs,
            r=found.r,
            low=found.interval.low,
            high=found.interval.high,
            r2=found.r**2,
            r2_low=r2_interval.low,
            r2_high=r2_interval.high,
        )
        rows.append(row)
    return rows
