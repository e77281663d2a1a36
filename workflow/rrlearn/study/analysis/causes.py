"""What round robin's gain depends on, and whether boosting and bagging gain where it does."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.results import Results, Traits
from rrlearn.study.names import DatasetId, Pair, pair_of_each_learner, round_robins_of
from rrlearn.study.results.frames import DATASET, datasets_of, stacked, table_of
from rrlearn.study.stats.effects import holm
from rrlearn.study.stats.intervals import ALPHA, correlation, squared

MIN_DATASETS = 20  # five for each cause
MIN_VARYING = 3  # data sets that a cause must set apart from the rest

# Columns of `learner_gains`, each scaled so that a step of 1 is what the report speaks of.
CAUSES = ("log2_classes", "weakness", "imbalance", "is_ordinal")
IMBALANCE_STEP = 0.1

BASELINES = ("native", "ordered")
REMEDIES = ("round_robin", "boosting", "bagging")
CORRELATED = [*combinations(REMEDIES, 2), ("round_robin", "classes")]


class Cause(NamedTuple):
    """The factor by which one step in a cause changes the ratio, with the others held still."""

    cause: str
    factor: float
    low: float
    high: float
    p: float
    holm_p: float


def log2_weakness(results: Results, pairs: list[Pair]) -> pd.DataFrame:
    """Compute the logarithm of each learner's loss on each unit, less the learners' mean.

    A column goes by the pair's first method. It takes both binarizations, since the loss of one
    alone is part of their ratio, and would correlate with it.
    """
    levels = {}
    for first, second in pairs:
        both = results.smoothed(first, "loss") * results.smoothed(second, "loss")
        levels[first] = results.by_unit(results.on_main(np.log2(both.dropna()) / 2))
    table = pd.DataFrame(levels)
    return table.sub(table.mean(axis="columns"), axis="index")


def gains_with_causes(results: Results, traits: dict[DatasetId, Traits]) -> pd.DataFrame:
    """Tabulate the gains with their causes, unless the data sets are too few or were swept."""
    if any(dataset.variant for dataset in results.study.main_datasets):
        return pd.DataFrame()
    pairs = pair_of_each_learner(results.methods)
    weakness = log2_weakness(results, pairs)
    tables = []
    for first, second in pairs:
        ratios = results.independent(results.ratios(first, second))
        table = ratios.to_frame("ratio").assign(weakness=weakness[first])
        tables.append(table.reset_index().assign(first=first, second=second))
    if not tables or max(map(len, tables)) < MIN_DATASETS:
        return pd.DataFrame()
    gains = pd.concat(tables, ignore_index=True)
    of_datasets = pd.DataFrame([traits[dataset] for dataset in datasets_of(gains)])
    return gains.assign(
        classes=of_datasets["classes"],
        log2_classes=np.log2(of_datasets["classes"]),
        imbalance=of_datasets["imbalance"] / IMBALANCE_STEP,
        is_ordinal=of_datasets["is_ordinal"].astype(float),
    )


def fit_causes(gains: pd.DataFrame) -> list[Cause]:
    """Fit Huber's regression of the log ratios on all causes that vary.

    The rows of one data set go together. So the errors come from a jackknife over data sets, which
    also holds where a few of them carry a cause, as the ordinal ones do.
    """
    if gains.empty:
        return []
    causes = [cause for cause in CAUSES if _varies(gains, cause)]
    if not causes:
        return []
    from statsmodels.robust.robust_linear_model import RLM  # late, since a table needs none

    design = np.column_stack([gains[causes], np.ones(len(gains))])
    log_ratios = np.log(gains["ratio"].to_numpy())
    dataset_of_row = gains.groupby(DATASET).ngroup().to_numpy()
    n_datasets = dataset_of_row.max() + 1

    def slopes_on(rows: np.ndarray | slice) -> np.ndarray:
        return RLM(log_ratios[rows], design[rows]).fit().params[:-1]

    slopes = slopes_on(slice(None))
    without_each = np.array([slopes_on(dataset_of_row != out) for out in range(n_datasets)])
    errors = np.sqrt((n_datasets - 1) * without_each.var(axis=0))
    null = stats.t(n_datasets - 1)
    half = null.ppf(1 - ALPHA / 2) * errors
    p_values = 2 * null.sf(np.abs(slopes) / errors)
    factors = np.exp([slopes, slopes - half, slopes + half])
    return list(map(Cause, causes, *factors, p_values, holm(p_values)))


def _varies(gains: pd.DataFrame, cause: str) -> bool:
    is_unusual = gains[cause] != gains[cause].mode().iloc[0]
    return len(set(datasets_of(gains[is_unusual]))) >= MIN_VARYING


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
    """Compute each remedy's loss over the baseline's, for each baseline and data set."""
    n_classes = results.by_unit(results.on_main(sizes.set_index(DATASET)["classes"]))
    tables = [
        _gains(results, baseline).join(n_classes).reset_index().assign(baseline=baseline)
        for baseline in _baselines(results.methods)
    ]
    return stacked(tables)


def correlate(gains: pd.DataFrame) -> pd.DataFrame:
    """Correlate the columns of `remedy_gains` across the data sets."""
    rows = []
    for baseline, its_gains in gains.groupby("baseline", sort=False) if len(gains) else ():
        rows += _correlations(its_gains, baseline)
    return table_of(rows, GainCorrelation)


def _baselines(methods: list[MethodId]) -> list[MethodId]:
    """List each learner on its own, if its round robin ran too."""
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
