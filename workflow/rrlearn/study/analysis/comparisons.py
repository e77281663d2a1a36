"""Compare pairs of methods across the data sets, and see if a verdict hangs on their choice."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.methods.metrics.display import load_metric, unit_factor
from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.causes import log2_weakness
from rrlearn.study.analysis.results import Datasets, Results, Subset, ratios_on_repeat
from rrlearn.study.description import NamedPair, StudyDescription
from rrlearn.study.names import (
    RIPPER_DOUBLE,
    RIPPER_ORDERED,
    RIPPER_STRICT,
    DatasetId,
    Pair,
    pair_of_each_learner,
)
from rrlearn.study.results.frames import datasets_of, in_order, no_table, table_of
from rrlearn.study.results.paired import differences, tests_of
from rrlearn.study.results.scores import Scores
from rrlearn.study.stats import verdicts
from rrlearn.study.stats.effects import (
    MIN_DATASETS,
    Estimate,
    geometric_mean,
    geometric_p,
    holm,
    typical_p,
    typical_ratio,
    wins_ties_losses,
)
from rrlearn.study.stats.verdicts import Outcome

CHECKED = (Subset.INDEPENDENT_ROWS, Subset.FEATURES, Subset.ONE_PER_FAMILY)
MAX_NAMED = 2  # of the data sets that each change a verdict by their absence

ORDERED_PAIRS = [
    (RIPPER_STRICT, RIPPER_ORDERED),
    (RIPPER_DOUBLE, RIPPER_ORDERED),
    (RIPPER_DOUBLE, RIPPER_STRICT),
]


def verdict_changes(
    verdict_on: Callable[[Datasets], str],
    datasets: Iterable[DatasetId],
    subsets: dict[Subset, Datasets],
    with_extra: str | None = None,
) -> str:
    """Judge again on each checked subset, and without each data set in turn.

    It gives any other verdicts with their causes, as in "undecided without the data set car". A
    check is skipped if it leaves too few data sets for any verdict. `with_extra` is the verdict
    once the extra data sets count too.
    """
    everything = frozenset(map(DatasetId._make, datasets))
    original = verdict_on(everything)

    def other_verdict(kept: Datasets) -> str | None:
        if len(kept) < MIN_DATASETS or verdict_on(kept) == original:
            return None
        return verdict_on(kept)

    causes = defaultdict(list)
    for subset in CHECKED:
        if verdict := other_verdict(everything & subsets[subset]):
            causes[verdict].append(str(subset))
    if with_extra not in (None, original):
        causes[with_extra].append(str(Subset.WITH_EXTRA))
    decisive = defaultdict(list)
    for dataset in sorted(everything):
        if verdict := other_verdict(everything - {dataset}):
            decisive[verdict].append(dataset.name)
    for verdict, names in decisive.items():
        which = f"the data set {' or '.join(names)}"
        if len(names) > MAX_NAMED:
            which = f"any one of {len(names)} data sets"
        causes[verdict].append(f"without {which}")
    return "; ".join(f"“{verdict}” {', or '.join(changes)}" for verdict, changes in causes.items())


class Effect(NamedTuple):
    """The first method's loss over the second's. docs/reports.md explains the fields."""

    first: MethodId
    second: MethodId
    metric: str
    n_datasets: int
    fewest_classes: int
    most_classes: int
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
            rescored = results.under(str(pair.metric))
            ratios = rescored.ratios(pair.first, pair.second)
            if len(ratios):
                self._results[pair] = rescored
                self._ratios[pair] = rescored.independent(ratios)
                self._extra_ratios[pair] = rescored.beyond_main(ratios)
        self._typical_on = cache(partial(self._judge, typical_ratio, typical_p))

    def comparisons(self) -> list[Effect]:
        """Compare each pair that ran."""
        typical = self._typical_on(self._everything)
        geometric = self._judge(geometric_mean, geometric_p, self._everything)

        rows = []
        for pair, ratios in self._ratios.items():
            results = self._results[pair]
            methods = (pair.first, pair.second)
            compared_on = results.on_main(results.ratios(*methods)).index
            first, second = (results.column(method, "loss").loc[compared_on] for method in methods)
            differences = results.by_unit(first - second)
            classes = results.column(pair.first, "n_classes").loc[compared_on]
            mean = geometric[pair].estimate
            effect = typical[pair]
            row = Effect(
                *methods,
                metric=results.study.metric,
                n_datasets=len(ratios),
                fewest_classes=int(classes.min()),
                most_classes=int(classes.max()),
                verdict=effect.verdict,
                typical=effect.estimate.ratio,
                typical_low=effect.estimate.interval.low,
                typical_high=effect.estimate.interval.high,
                typical_low90=effect.estimate.interval90.low,
                typical_high90=effect.estimate.interval90.high,
                p=effect.p,
                holm_p=effect.holm_p,
                **wins_ties_losses(differences)._asdict(),
                difference=unit_factor(load_metric(results.study.metric)) * differences.mean(),
                geometric_mean=mean.ratio,
                geometric_low=mean.interval.low,
                geometric_high=mean.interval.high,
                geometric_verdict=geometric[pair].verdict,
                sensitivity=self._changes(pair),
                n_constant=results.n_constant(methods, compared_on),
                each=ratios.tolist(),
            )
            rows.append(row)
        return rows

    def on_subsets(self) -> list[OnSubset]:
        """Compare each pair on each subset of the data sets, corrected within the subset."""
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
        for pair, on_all in self._ratios.items():
            kept_ratios = [ratio for dataset, ratio in on_all.items() if dataset in kept]
            if with_extra:
                kept_ratios += self._extra_ratios[pair].tolist()
            if kept_ratios:
                ratios[pair] = np.array(kept_ratios)
        p_values = {pair: p_of(of_pair) for pair, of_pair in ratios.items()}
        corrected = self._holm(p_values)
        judged = {}
        for pair, of_pair in ratios.items():
            estimate = estimate_of(of_pair)
            verdict = Outcome.UNDECIDED
            if len(of_pair) >= MIN_DATASETS:
                verdict = verdicts.across_datasets(estimate, corrected[pair])
            judged[pair] = _Judged(len(of_pair), estimate, p_values[pair], corrected[pair], verdict)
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
        return verdict_changes(verdict_on, self._ratios[pair].index, self._subsets, with_extra)


class RepeatRatio(NamedTuple):
    """A comparison on one repeat alone."""

    first: MethodId
    second: MethodId
    repeat: int  # from 1
    typical: float
    typical_low: float
    typical_high: float


@dataclass(frozen=True, kw_only=True)
class Comparisons:
    """The tables that compare methods."""

    named: pd.DataFrame = no_table()  # the `Effect` of each pair that the study names
    in_other_metrics: pd.DataFrame = no_table()  # the same, where it names another metric
    by_repeat: pd.DataFrame = no_table()  # the former's `RepeatRatio`s
    by_learner: pd.DataFrame = no_table()  # the `Effect` of round robin against one against all
    ordered: pd.DataFrame = no_table()  # that of the two readings of ordered binarization
    by_dataset: pd.DataFrame = no_table()  # the `PairedTest`s of the named pairs and the learners'
    loss_by_dataset: pd.DataFrame = no_table()  # their `LossTest`s
    by_subset: pd.DataFrame = no_table()  # of `OnSubset`


def compare(results: Results, scores: Scores, datasets: dict[Subset, Datasets]) -> Comparisons:
    """Test the named pairs and the papers' pairs."""
    study = results.study
    named = study.named_pairs
    learner_pairs = pair_of_each_learner(results.methods)
    ordered_pairs = ORDERED_PAIRS if RIPPER_STRICT in results.methods else []

    # Each pair is judged once, so that it has the same verdict wherever it is shown.
    exploratory = [pair for pair in learner_pairs + ordered_pairs if pair not in named]
    groups = [study.comparisons, study.secondary, *([NamedPair(*pair)] for pair in exploratory)]
    families = [PairFamily(results, pairs, datasets) for pairs in groups]
    effects = [row for family in families for row in family.comparisons()]
    judged = {(row.first, row.second): row for row in effects if row.metric == study.metric}
    in_other_metrics = table_of([row for row in effects if row.metric != study.metric], Effect)

    def table_for(pairs: list[Pair]) -> pd.DataFrame:
        return table_of([judged[pair] for pair in pairs if pair in judged], Effect)

    shown = named + learner_pairs
    on_subsets = [
        row for family in families for row in family.on_subsets() if row.metric == study.metric
    ]
    return Comparisons(
        named=_with_roles(table_for(named), scores.tests, study),
        in_other_metrics=_with_roles(in_other_metrics, scores.tests, study),
        by_repeat=_by_repeat(results, scores.losses),
        by_learner=_weakest_first(table_for(learner_pairs), results),
        ordered=table_for(ordered_pairs),
        by_dataset=_tests_in_order(shown, scores.tests, results),
        loss_by_dataset=_tests_in_order(shown, scores.loss_tests, results),
        by_subset=table_of(on_subsets, OnSubset),
    )


def _with_roles(table: pd.DataFrame, tests: pd.DataFrame, study: StudyDescription) -> pd.DataFrame:
    pairs = list(map(NamedPair, table["first"], table["second"], table["metric"]))
    primary = list(map(study.with_metric, study.comparisons))
    return table.assign(
        unlike=[_unlike(pair.first, pair.second, tests, study) for pair in pairs],
        primary=[pair in primary for pair in pairs],
    )


def _unlike(first: MethodId, second: MethodId, tests: pd.DataFrame, study: StudyDescription) -> str:
    of_pair = tests_of(tests, first, second)
    recipes = [study.recipes[study.trained(method)] for method in (first, second)]
    return differences(list(of_pair["unlike"]), *recipes)


def _tests_in_order(pairs: list[Pair], tests: pd.DataFrame, results: Results) -> pd.DataFrame:
    tests = in_order(tests, datasets_of(tests), results.datasets)
    return in_order(tests, zip(tests["first"], tests["second"], strict=True), pairs)


def _by_repeat(results: Results, losses: pd.DataFrame) -> pd.DataFrame:
    """Compare each pair on each repeat alone, over the data sets that have all repeats."""
    n_repeats = results.study.repeats
    if n_repeats == 1:
        return table_of([], RepeatRatio)
    rows = []
    for pair in results.study.named_pairs:
        on_each_repeat = [
            ratios_on_repeat(losses, pair, repeat, "loss") for repeat in range(n_repeats)
        ]
        repeated = on_each_repeat[-1].index
        if repeated.empty or results.ratios(*pair).empty:
            continue
        for number, on_repeat in enumerate(on_each_repeat, 1):
            ratios = results.independent(on_repeat[repeated]).to_numpy()
            typical = typical_ratio(ratios)
            rows.append(RepeatRatio(*pair, number, typical.ratio, *typical.interval))
    return table_of(rows, RepeatRatio)


def _weakest_first(table: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Sort the learners' comparisons, and add what may explain their order."""
    if table.empty:
        return table
    pairs = list(zip(table["first"], table["second"], strict=True))
    on_shared_datasets = log2_weakness(results, pairs).dropna()
    table["weakness"] = 2 ** on_shared_datasets.mean().to_numpy()
    table["error_correlation"] = [
        results.by_unit(results.on_main(results.column(method, "error_correlation"))).mean()
        for method in table["first"]
    ]
    return table.sort_values("weakness", ascending=False, kind="stable", ignore_index=True)
