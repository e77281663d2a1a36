"""Compare pairs of methods across the data sets, in the study's metric."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis import sensitivity
from rrlearn.analysis.results import Results
from rrlearn.analysis.traits import Datasets, Subset
from rrlearn.metrics.display import load_metric, unit_factor
from rrlearn.scoring.pairs import Pair
from rrlearn.stats import verdicts
from rrlearn.stats.effects import (
    MIN_DATASETS,
    Estimate,
    geometric_mean,
    geometric_p,
    typical_p,
    typical_ratio,
)
from rrlearn.stats.tests import holm, wins_ties_losses
from rrlearn.stats.verdicts import Outcome
from rrlearn.study.names import MethodId


class Effect(NamedTuple):
    """The first method's loss over the second's. docs/reports.md explains the fields."""

    first: MethodId
    second: MethodId
    n_datasets: int
    verdict: Outcome
    typical: float
    typical_low: float
    typical_high: float
    typical_low90: float
    typical_high90: float
    p: float
    holm_p: float
    wins: int
    ties: int
    losses: int
    difference: float
    geometric_mean: float
    geometric_low: float
    geometric_high: float
    geometric_verdict: Outcome
    sensitivity: str
    n_constant: int
    each: list[float]  # the ratio on each data set


class OnSubset(NamedTuple):
    """A comparison on some of its data sets."""

    first: MethodId
    second: MethodId
    subset: Subset
    n_datasets: int
    typical: float
    typical_low: float
    typical_high: float
    verdict: Outcome


class _Judged(NamedTuple):
    """One measure of one pair's effect."""

    n_datasets: int
    estimate: Estimate
    p: float
    holm_p: float
    verdict: Outcome


class PairFamily:
    """Pairs that one Holm correction covers, also if some of them did not run."""

    def __init__(self, results: Results, pairs: Sequence[Pair], subsets: dict[Subset, Datasets]):
        self._results = results
        self._n_pairs = len(pairs)
        self._subsets = subsets
        ratios = {pair: results.on_main(results.ratios(*pair)) for pair in pairs}
        self._compared_on = {pair: each.index for pair, each in ratios.items()}
        self._ratios = {
            pair: results.independent(each) for pair, each in ratios.items() if len(each)
        }
        self._typical_on = cache(lambda kept: self._judge(kept, typical_ratio, typical_p))

    def comparisons(self) -> list[Effect]:
        """One for each pair that ran."""
        everything = frozenset(self._results.units.values())
        typical = self._typical_on(everything)
        geometric = self._judge(everything, geometric_mean, geometric_p)
        in_points = unit_factor(load_metric(self._results.study.metric))

        rows = []
        for pair, each in self._ratios.items():
            differences = self._differences(pair)
            mean = geometric[pair].estimate
            own = typical[pair]
            row = Effect(
                *pair,
                n_datasets=len(each),
                verdict=own.verdict,
                typical=own.estimate.ratio,
                typical_low=own.estimate.interval.low,
                typical_high=own.estimate.interval.high,
                typical_low90=own.estimate.interval90.low,
                typical_high90=own.estimate.interval90.high,
                p=own.p,
                holm_p=own.holm_p,
                **wins_ties_losses(differences)._asdict(),
                difference=in_points * differences.mean(),
                geometric_mean=mean.ratio,
                geometric_low=mean.interval.low,
                geometric_high=mean.interval.high,
                geometric_verdict=geometric[pair].verdict,
                sensitivity=self._changes(pair),
                n_constant=self._results.n_constant(pair, self._compared_on[pair]),
                each=each.tolist(),
            )
            rows.append(row)
        return rows

    def on_subsets(self) -> list[OnSubset]:
        """Each pair on each subset that holds any of its data sets, corrected within the subset."""
        return [
            OnSubset(
                *pair,
                subset=subset,
                n_datasets=judged.n_datasets,
                typical=judged.estimate.ratio,
                typical_low=judged.estimate.interval.low,
                typical_high=judged.estimate.interval.high,
                verdict=judged.verdict,
            )
            for subset, kept in self._subsets.items()
            for pair, judged in self._typical_on(kept).items()
        ]

    def _judge(
        self,
        kept: Datasets,
        estimate_of: Callable[[np.ndarray], Estimate],
        p_of: Callable[[np.ndarray], float],
    ) -> dict[Pair, _Judged]:
        ratios = {}
        for pair, each in self._ratios.items():
            if own := [ratio for dataset, ratio in each.items() if dataset in kept]:
                ratios[pair] = np.array(own)
        p_values = {pair: p_of(each) for pair, each in ratios.items()}
        corrected = self._holm(p_values)
        judged = {}
        for pair, each in ratios.items():
            estimate = estimate_of(each)
            verdict = Outcome.UNDECIDED
            if len(each) >= MIN_DATASETS:
                verdict = verdicts.across_datasets(estimate, corrected[pair])
            judged[pair] = _Judged(len(each), estimate, p_values[pair], corrected[pair], verdict)
        return judged

    def _holm(self, p_values: dict[Pair, float]) -> dict[Pair, float]:
        if not p_values:
            return {}
        not_run = [1.0] * (self._n_pairs - len(p_values))
        corrected = holm([*p_values.values(), *not_run])
        return dict(zip(p_values, corrected, strict=False))

    def _differences(self, pair: Pair) -> pd.Series:
        first, second = (self._results.column(method, "loss") for method in pair)
        datasets = self._compared_on[pair]
        return self._results.by_unit(first.loc[datasets] - second.loc[datasets])

    def _changes(self, pair: Pair) -> str:
        def verdict_on(kept: Datasets) -> Outcome:
            return self._typical_on(kept)[pair].verdict

        return sensitivity.changes(verdict_on, self._ratios[pair].index, self._subsets)
