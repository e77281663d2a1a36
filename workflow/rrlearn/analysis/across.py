"""Compare pairs of methods across the data sets, in the study's metric."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis import sensitivity, statistics, verdicts
from rrlearn.analysis.effects import (
    MIN_DATASETS,
    Estimate,
    geometric_mean,
    geometric_p,
    typical_p,
    typical_ratio,
)
from rrlearn.analysis.methods import Pair
from rrlearn.analysis.metrics import load_metric
from rrlearn.analysis.results import Results
from rrlearn.analysis.traits import Datasets, Subset
from rrlearn.analysis.verdicts import Outcome
from rrlearn.experiment.names import MethodId


class Comparison(NamedTuple):
    """The first method's loss over the second's. docs/reports.md explains the fields."""

    first: MethodId
    second: MethodId
    n_datasets: int
    ratio: float  # the geometric mean, with its intervals
    low: float
    high: float
    low90: float
    high90: float
    wins: int
    ties: int
    losses: int
    outcome: Outcome
    left_out: str  # a released column, which is always empty
    wilcoxon_p: float  # of the differences
    holm_p: float
    typical: float
    typical_low: float
    typical_high: float
    typical_low90: float
    typical_high90: float
    typical_p: float
    typical_holm_p: float
    difference: float
    verdict: Outcome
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
        self._ratios = {pair: each for pair, each in ratios.items() if len(each)}
        self._typical_on = cache(lambda kept: self._judge(kept, typical_ratio, typical_p))

    def comparisons(self) -> list[Comparison]:
        """One for each pair that ran."""
        everything = frozenset(self._results.datasets)
        typical = self._typical_on(everything)
        geometric = self._judge(everything, geometric_mean, geometric_p)
        differences = {pair: self._differences(pair) for pair in self._ratios}
        p_values = {pair: statistics.wilcoxon(own) for pair, own in differences.items()}
        corrected = self._holm(p_values)
        in_points = 100 if load_metric(self._results.study.metric).is_share else 1

        rows = []
        for pair, each in self._ratios.items():
            tally = statistics.wins_ties_losses(differences[pair])
            mean = geometric[pair].estimate
            own = typical[pair]
            row = Comparison(
                *pair,
                n_datasets=len(each),
                ratio=mean.ratio,
                low=mean.interval.low,
                high=mean.interval.high,
                low90=mean.interval90.low,
                high90=mean.interval90.high,
                wins=tally.wins,
                ties=tally.ties,
                losses=tally.losses,
                outcome=own.verdict.size_first(),
                left_out="",
                wilcoxon_p=p_values[pair],
                holm_p=corrected[pair],
                typical=own.estimate.ratio,
                typical_low=own.estimate.interval.low,
                typical_high=own.estimate.interval.high,
                typical_low90=own.estimate.interval90.low,
                typical_high90=own.estimate.interval90.high,
                typical_p=own.p,
                typical_holm_p=own.holm_p,
                difference=in_points * differences[pair].mean(),
                verdict=own.verdict,
                geometric_verdict=geometric[pair].verdict,
                sensitivity=self._changes(pair),
                n_constant=self._results.n_constant(pair, each.index),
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
        corrected = statistics.holm([*p_values.values(), *not_run])
        return dict(zip(p_values, corrected, strict=False))

    def _differences(self, pair: Pair) -> pd.Series:
        first, second = (self._results.column(method, "loss") for method in pair)
        datasets = self._ratios[pair].index
        return first.loc[datasets] - second.loc[datasets]

    def _changes(self, pair: Pair) -> str:
        def verdict_on(kept: Datasets) -> Outcome:
            return self._typical_on(kept)[pair].verdict

        return sensitivity.changes(verdict_on, self._ratios[pair].index, self._subsets)
