"""How the effect of each comparison changes with the factors of a sweep, within data sets."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.results import Results
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import FACTORS, DatasetId, Pair, pair_of_each_learner
from rrlearn.study.results.frames import no_table, table_of
from rrlearn.study.stats.effects import holm, typical_p, typical_ratio

NOISE_STEP = 0.1
STRENGTH = "strength"  # the factor that changes the methods, and not the data


class AtLevel(NamedTuple):
    """The first method's loss over the second's, at one level of a factor."""

    first: MethodId
    second: MethodId
    factor: str
    level: float
    n_datasets: int
    typical: float
    typical_low: float
    typical_high: float


class Slope(NamedTuple):
    """By what a doubling, or a step in noise, multiplies that ratio within a data set."""

    first: MethodId
    second: MethodId
    factor: str
    n_datasets: int
    typical: float
    typical_low: float
    typical_high: float
    p: float
    each: list[float]  # the factor on each data set
    holm_p: float = np.nan  # among the slopes of all primary factors, or else of one factor


@dataclass(frozen=True, kw_only=True)
class Sweeps:
    """The tables of a study with a sweep."""

    levels: pd.DataFrame = no_table()  # of `AtLevel`
    slopes: pd.DataFrame = no_table()  # of `Slope`


def metric_of(factor: str, study: StudyDescription) -> str:
    """Give the metric that judges a factor. The error would hide what small classes suffer."""
    is_hidden = factor == "imbalance" and study.metric == "error"
    return "balanced_accuracy" if is_hidden else study.metric


def follow_sweeps(results: Results) -> Sweeps:
    """Follow each factor. A data set counts once, so its draws and other factors are averaged."""
    tables = {
        (pair, factor): _by_level(table, factor)
        for factor in FACTORS
        for pair, table in _log_ratios(results.under(metric_of(factor, results.study))).items()
    }
    if strength := results.study.strength:
        weakest = strength[min(strength)]
        tables[(weakest.first, weakest.second), STRENGTH] = _by_strength(results)
    levels = []
    families = defaultdict(list)
    for (pair, factor), by_level in tables.items():
        if not by_level.empty:
            levels += [_at_level(pair, factor, *level) for level in by_level.items()]
            is_primary = factor in results.study.primary_factors
            families["primary" if is_primary else factor].append(_slope(pair, factor, by_level))
    slopes = [
        slope._replace(holm_p=p)
        for family in families.values()
        for slope, p in zip(family, holm([slope.p for slope in family]), strict=True)
    ]
    return Sweeps(levels=table_of(levels, AtLevel), slopes=table_of(slopes, Slope))


def _by_strength(results: Results) -> pd.DataFrame:
    """Do as `_by_level` does, on the data sets on which the methods of all levels ran."""
    by_level = {
        level: np.log(results.ratios(pair.first, pair.second))
        for level, pair in sorted(results.study.strength.items())
    }
    table = pd.DataFrame(by_level).dropna()
    return table.groupby([results.units[dataset].name for dataset in table.index]).mean()


def _log_ratios(results: Results) -> dict[Pair, pd.DataFrame]:
    """Take the named pairs, or else each learner's, or else each method against the first."""
    study = results.study
    counts_as = {dataset.id: dataset.counts_as for dataset in study.datasets}
    swept = dict.fromkeys(cell.method for cell in study.cells if cell.dataset.variant)
    methods = list(swept)
    against_first = [(method, methods[0]) for method in methods[1:]]
    for pairs in (study.named_pairs, pair_of_each_learner(methods), against_first):
        tables = {}
        for pair in pairs:
            rows = [
                variant._asdict() | {"unit": counts_as[dataset], "log_ratio": np.log(ratio)}
                for names, ratio in results.ratios(*pair).items()
                if (variant := (dataset := DatasetId(*names)).variant)
            ]
            if rows:
                tables[pair] = pd.DataFrame(rows)
        if tables:
            return tables
    return {}


def _by_level(table: pd.DataFrame, factor: str) -> pd.DataFrame:
    """Average the log ratios, with a row for each data set and a column for each level.

    A series is a data set's variants that differ only in this factor and in their draws. A data
    set's series count only if they have as many levels as its longest, so that no level is
    averaged over other conditions than the next.
    """
    table = table.dropna(subset=factor)
    series = table.groupby(["unit", *(other for other in FACTORS if other != factor)], dropna=False)
    n_levels = series[factor].transform("nunique")
    is_longest = n_levels == n_levels.groupby(table["unit"]).transform("max")
    kept = table[is_longest & (n_levels > 1)]
    return kept.groupby(["unit", factor])["log_ratio"].mean().unstack()


def _at_level(pair: Pair, factor: str, level: float, log_ratios: pd.Series) -> AtLevel:
    ratios = np.exp(log_ratios.dropna())
    typical = typical_ratio(ratios.to_numpy())
    return AtLevel(*pair, factor, level, len(ratios), typical.ratio, *typical.interval)


def _slope(pair: Pair, factor: str, by_level: pd.DataFrame) -> Slope:
    def least_squares(log_ratios: pd.Series) -> float:
        known = log_ratios.dropna()
        levels = known.index.to_numpy(float)
        steps = levels / NOISE_STEP if factor == "noise" else np.log2(levels)
        return np.polyfit(steps, known, deg=1)[0]

    slopes = np.exp(by_level.apply(least_squares, axis="columns").to_numpy())
    typical = typical_ratio(slopes)
    estimate = (typical.ratio, *typical.interval)
    return Slope(*pair, factor, len(slopes), *estimate, typical_p(slopes), slopes.tolist())
