"""Compare pairs of methods across the data sets."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis import sensitivity
from rrlearn.analysis.results import Results
from rrlearn.analysis.traits import Datasets, Subset
from rrlearn.metrics.display import load_metric, unit_factor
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
from rrlearn.study.description import NamedPair
from rrlearn.study.names import MethodId


class Effect(NamedTuple):
    """The first method's loss over the second's. docs/reports.md explains the fields."""

    first: MethodId
    second: MethodId
    metric: str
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
    metric: str
    subset: Subset
    n_datasets: int
    typical: float
    typical_low: float
    typical_high: float
    typical_low90: float
    typical_high90: float
    holm_p: float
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

    def __init__(
        self, results: Results, pairs: Sequence[NamedPair], subsets: dict[Subset, Datasets]
    ) -> None:
        self._n_pairs = len(pairs)
        self._subsets = subsets
        self._everything = frozenset(results.units.values())
        self._results: dict[NamedPair, Results] = {}  # under the pair's metric
        self._ratios: dict[NamedPair, pd.Series] = {}
        self._extra_ratios: dict[NamedPair, pd.Series] = {}
        for pair in map(results.study.with_metric, pairs):
            own = results.under(str(pair.metric))
            ratios = own.ratios(pair.first, pair.second)
            if len(ratios):
                self._results[pair] = own
                self._ratios[pair] = own.independent(ratios)
                self._extra_ratios[pair] = own.beyond_main(ratios)
        self._typical_on = cache(partial(self._judge, typical_ratio, typical_p))

    def comparisons(self) -> list[Effect]:
        """One for each pair that ran."""
        typical = self._typical_on(self._everything)
        geometric = self._judge(geometric_mean, geometric_p, self._everything)

        rows = []
        for pair, each in self._ratios.items():
            results = self._results[pair]
            methods = (pair.first, pair.second)
            compared_on = results.on_main(results.ratios(*methods)).index
            first, second = (results.column(each, "loss").loc[compared_on] for each in methods)
            differences = results.by_unit(first - second)
            mean = geometric[pair].estimate
            own = typical[pair]
            row = Effect(
                *methods,
                metric=results.study.metric,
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
                difference=unit_factor(load_metric(results.study.metric)) * differences.mean(),
                geometric_mean=mean.ratio,
                geometric_low=mean.interval.low,
                geometric_high=mean.interval.high,
                geometric_verdict=geometric[pair].verdict,
                sensitivity=self._changes(pair),
                n_constant=results.n_constant(methods, compared_on),
                each=each.tolist(),
            )
            rows.append(row)
        return rows

    def on_subsets(self) -> list[OnSubset]:
        """Each pair on each subset that holds any of its data sets, corrected within the subset."""
        return [
            OnSubset(
                pair.first,
                pair.second,
                metric=str(pair.metric),
                subset=subset,
                n_datasets=judged.n_datasets,
                typical=judged.estimate.ratio,
                typical_low=judged.estimate.interval.low,
                typical_high=judged.estimate.interval.high,
                typical_low90=judged.estimate.interval90.low,
                typical_high90=judged.estimate.interval90.high,
                holm_p=judged.holm_p,
                verdict=judged.verdict,
            )
            for subset, kept in self._subsets.items()
            for pair, judged in self._typical_on(kept, subset == Subset.WITH_EXTRA).items()
        ]

    def _judge(
        self,
        estimate_of: Callable[[np.ndarray], Estimate],
        p_of: Callable[[np.ndarray], float],
        kept: Datasets,
        with_extra: bool = False,
    ) -> dict[NamedPair, _Judged]:
        ratios = {}
        for pair, each in self._ratios.items():
            own = [ratio for dataset, ratio in each.items() if dataset in kept]
            if with_extra:
                own += self._extra_ratios[pair].tolist()
            if own:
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

    def _holm(self, p_values: dict[NamedPair, float]) -> dict[NamedPair, float]:
        if not p_values:
            return {}
        not_run = [1.0] * (self._n_pairs - len(p_values))
        corrected = holm([*p_values.values(), *not_run])
        return dict(zip(p_values, corrected, strict=False))

    def _changes(self, pair: NamedPair) -> str:
        def verdict_on(kept: Datasets) -> Outcome:
            return self._typical_on(kept)[pair].verdict

        with_extra = self._typical_on(self._everything, True)[pair].verdict
        return sensitivity.changes(verdict_on, self._ratios[pair].index, self._subsets, with_extra)
