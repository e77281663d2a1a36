"""The job that asks whether round robin, boosting and bagging help on the same data sets."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis.methods import round_robins_of
from rrlearn.analysis.results import Results
from rrlearn.analysis.statistics import correlation, squared
from rrlearn.analysis.tables import DATASET, read_tables, table_of, write_table
from rrlearn.experiment.names import MethodId
from rrlearn.planning.description import StudyDescription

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


def correlate(
    *, results: Path, sizes: list[Path], gains: Path, correlations: Path, study: StudyDescription
) -> None:
    """Correlate the gains across the data sets.

    Parameters
    ----------
    results, sizes
        The gathered results, and each data set's sizes.
    gains
        Where to write, for each baseline and data set, each remedy's loss over the baseline's.
    correlations
        Where to write each `GainCorrelation`.
    study
        The study's description.
    """
    gathered = Results.read(results, study)
    n_classes = read_tables(sizes).set_index(DATASET)["classes"]
    tables = []
    rows = []
    for baseline in _baselines(gathered.methods):
        table = _gains(gathered, baseline).join(n_classes)
        tables.append(table.reset_index().assign(baseline=baseline))
        rows += _correlations(table, baseline)
    write_table(gains, pd.concat(tables) if tables else pd.DataFrame())
    write_table(correlations, table_of(rows, GainCorrelation))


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
    columns = [results.on_main(results.ratios(remedy, baseline)) for remedy in remedies]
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
