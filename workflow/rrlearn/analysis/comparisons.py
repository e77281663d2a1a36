"""The pairs of methods that a report compares across the data sets."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from rrlearn.analysis.across import Effect, OnSubset, PairFamily
from rrlearn.analysis.causes import log2_weakness
from rrlearn.analysis.results import Results, ratios_on_repeat
from rrlearn.analysis.traits import Datasets, Subset
from rrlearn.scoring.confounds import differences
from rrlearn.scoring.frames import datasets_of, in_order, no_table, table_of
from rrlearn.scoring.paired import tests_of
from rrlearn.scoring.pairs import (
    RIPPER_DOUBLE,
    RIPPER_ORDERED,
    RIPPER_STRICT,
    Pair,
    pair_of_each_learner,
)
from rrlearn.scoring.score import Scores
from rrlearn.stats.effects import typical_ratio
from rrlearn.study.description import NamedPair, StudyDescription
from rrlearn.study.names import MethodId

ORDERED_PAIRS = [
    (RIPPER_STRICT, RIPPER_ORDERED),
    (RIPPER_DOUBLE, RIPPER_ORDERED),
    (RIPPER_DOUBLE, RIPPER_STRICT),
]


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
    own = tests_of(tests, first, second)
    recipes = [study.recipes[study.trained(method)] for method in (first, second)]
    return differences(list(own["unlike"]), *recipes)


def _tests_in_order(pairs: list[Pair], tests: pd.DataFrame, results: Results) -> pd.DataFrame:
    tests = in_order(tests, datasets_of(tests), results.datasets)
    return in_order(tests, zip(tests["first"], tests["second"], strict=True), pairs)


def _by_repeat(results: Results, losses: pd.DataFrame) -> pd.DataFrame:
    """Over the data sets that have all repeats."""
    n_repeats = results.study.repeats
    if n_repeats == 1:
        return table_of([], RepeatRatio)
    rows = []
    for pair in results.study.named_pairs:
        on_each_repeat = [
            ratios_on_repeat(losses, pair, repeat, "loss") for repeat in range(n_repeats)
        ]
        repeated = on_each_repeat[-1].index
        if repeated.empty:
            continue
        for number, on_repeat in enumerate(on_each_repeat, 1):
            each = results.independent(on_repeat[repeated]).to_numpy()
            typical = typical_ratio(each)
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
