"""The job that compares methods across the data sets, in the study's metric."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rrlearn.analysis.across import Comparison, OnSubset, PairFamily
from rrlearn.analysis.effects import geometric_mean, ratios, typical_ratio
from rrlearn.analysis.methods import (
    RIPPER_DOUBLE,
    RIPPER_ORDERED,
    RIPPER_STRICT,
    Pair,
    as_trained,
    pair_of_each_learner,
)
from rrlearn.analysis.ranking import friedman
from rrlearn.analysis.results import Results, ratios_on_repeat
from rrlearn.analysis.tables import datasets_of, in_order, read_tables, table_of, write_table
from rrlearn.analysis.traits import subsets, traits_of
from rrlearn.analysis.unlike import differences
from rrlearn.experiment.names import MethodId
from rrlearn.planning.description import StudyDescription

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
    ratio: float  # the geometric mean
    typical: float
    typical_low: float
    typical_high: float


def compare(
    *,
    results: Path,
    sizes: list[Path],
    losses: list[Path],
    tests: list[Path],
    comparisons: Path,
    by_dataset: Path,
    by_repeat: Path,
    by_subset: Path,
    by_learner: Path,
    ordered: Path,
    ranks: Path,
    study: StudyDescription,
) -> None:
    """Test the named pairs, the papers' pairs and all methods at once.

    Parameters
    ----------
    results, sizes, losses, tests
        The gathered results, and three tables of each scoring job.
    comparisons, by_repeat
        Where to write each named pair's `Comparison` with what made it unlike, and its
        `RepeatRatio`s.
    by_dataset, by_subset
        Where to write the `PairedTest`s of the pairs in `comparisons` and `by_learner`, and each
        `OnSubset`.
    by_learner
        Where to write each learner's `Comparison` of round robin with one against all.
    ordered
        Where to write the `Comparison`s of the two readings of ordered binarization.
    ranks
        Where to write the `Ranking` of all methods.
    study
        The study's description.
    """
    gathered = Results.read(results, study)
    named = study.named_pairs
    learner_pairs = pair_of_each_learner(gathered.methods)
    ordered_pairs = ORDERED_PAIRS if RIPPER_STRICT in gathered.methods else []

    # Each pair is judged once, so that it has the same verdict wherever it is shown.
    exploratory = [pair for pair in learner_pairs + ordered_pairs if pair not in named]
    groups = [study.comparisons, study.secondary, *([pair] for pair in exploratory)]
    datasets = subsets(traits_of(read_tables(sizes), study))
    families = [PairFamily(gathered, pairs, datasets) for pairs in groups]
    judged = {(row.first, row.second): row for each in families for row in each.comparisons()}

    def table_for(pairs: list[Pair]) -> pd.DataFrame:
        return table_of([judged[pair] for pair in pairs if pair in judged], Comparison)

    paired_tests = read_tables(tests)
    shown = named if study.recommends else named + learner_pairs
    on_subsets = [row for family in families for row in family.on_subsets()]
    write_table(comparisons, _with_roles(table_for(named), paired_tests, study))
    write_table(by_dataset, _tests_of(shown, paired_tests, gathered))
    write_table(by_repeat, _by_repeat(gathered, read_tables(losses)))
    write_table(by_subset, table_of(on_subsets, OnSubset))
    write_table(by_learner, _weakest_first(table_for(learner_pairs), gathered))
    write_table(ordered, table_for(ordered_pairs))
    write_table(ranks, _ranks(gathered))


def _with_roles(table: pd.DataFrame, tests: pd.DataFrame, study: StudyDescription) -> pd.DataFrame:
    pairs = list(zip(table["first"], table["second"], strict=True))
    return table.assign(
        unlike=[_unlike(*pair, tests, study) for pair in pairs],
        primary=[pair in study.comparisons for pair in pairs],
    )


def _unlike(first: MethodId, second: MethodId, tests: pd.DataFrame, study: StudyDescription) -> str:
    own = tests[(tests["first"] == first) & (tests["second"] == second)]
    recipes = [study.recipes[as_trained(method)] for method in (first, second)]
    return differences(list(own["unlike"]), *recipes)


def _tests_of(pairs: list[Pair], tests: pd.DataFrame, results: Results) -> pd.DataFrame:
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
            each = results.on_main(on_repeat[repeated]).to_numpy()
            mean = geometric_mean(each)
            typical = typical_ratio(each)
            rows.append(RepeatRatio(*pair, number, mean.ratio, typical.ratio, *typical.interval))
    return table_of(rows, RepeatRatio)


def _weakest_first(table: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Sort the learners' comparisons, and add what may explain their order and what they cost."""
    if table.empty:
        return table
    losses = pd.DataFrame({method: results.smoothed(method, "loss") for method in table["second"]})
    lowest = losses.min(axis=1)
    table["weakness"] = [
        geometric_mean(results.on_main(ratios(losses[method], lowest)).to_numpy()).ratio
        for method in table["second"]
    ]
    table["error_correlation"] = [
        results.on_main(results.column(method, "error_correlation")).mean()
        for method in table["first"]
    ]
    times = []
    for pair in zip(table["first"], table["second"], strict=True):
        each = results.on_main(ratios(*(results.column(method, "fit_cpu_s") for method in pair)))
        typical = typical_ratio(each.to_numpy())
        times.append((typical.ratio, *typical.interval))
    table[["time_ratio", "time_low", "time_high"]] = times
    return table.sort_values("weakness", ascending=False, kind="stable")


def _ranks(results: Results) -> pd.DataFrame:
    """Of the methods that ran on all the main data sets. Empty if there are too few of either."""
    methods = [method for method in results.methods if method.has_default_decoder]
    losses = pd.DataFrame({method: results.column(method, "loss") for method in methods})
    losses = losses[losses.index.isin(results.study.main_datasets)].dropna(axis="columns")
    n_datasets, n_methods = losses.shape
    if n_datasets < 2 or n_methods < 3:
        return pd.DataFrame()
    return friedman(losses).to_table()
