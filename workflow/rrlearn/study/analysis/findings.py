"""From a study's results to all that its report shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.causes import (
    Cause,
    correlate,
    fit_causes,
    gains_with_causes,
    remedy_gains,
)
from rrlearn.study.analysis.claims.judge import judge_claims
from rrlearn.study.analysis.claims.papers import (
    beside_published,
    fidelity_by_method,
    pairs_of_claims,
)
from rrlearn.study.analysis.comparisons import Comparisons, compare
from rrlearn.study.analysis.leaderboard import Leaderboard, rank_methods
from rrlearn.study.analysis.results import (
    Results,
    environments_of,
    subsets,
    traits_of,
    without_foreign_times,
)
from rrlearn.study.analysis.sweeps import Sweeps, follow_sweeps
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import Pair
from rrlearn.study.results.frames import (
    DATASET,
    datasets_of,
    in_order,
    no_table,
    on_datasets,
    stacked,
    table_of,
)
from rrlearn.study.results.scores import Scores, score
from rrlearn.study.results.stored import StoredResults


@dataclass(frozen=True, kw_only=True)
class PaperEvidence:
    """The tables on the two papers' claims, and on why a round robin gains."""

    timings: pd.DataFrame = no_table()
    penalties: pd.DataFrame = no_table()
    correlations: pd.DataFrame = no_table()  # of `GainCorrelation`
    learner_gains: pd.DataFrame = no_table()  # of round robin over one against all
    causes: pd.DataFrame = no_table()  # of `Cause`
    claims: pd.DataFrame = no_table()  # of `Judgement`
    published: pd.DataFrame = no_table()  # our errors beside the papers'
    fidelity: pd.DataFrame = no_table()  # of `Fidelity`


@dataclass(frozen=True)
class Findings:
    """All that a study's report shows. A table is empty if the study lacks it."""

    stored: StoredResults
    scores: Scores
    results: Results
    environments: pd.DataFrame  # of `Environment`
    # These compare the methods across the data sets.
    comparisons: Comparisons = field(default_factory=Comparisons)
    leaderboard: Leaderboard = field(default_factory=Leaderboard)
    sweeps: Sweeps = field(default_factory=Sweeps)
    papers: PaperEvidence = field(default_factory=PaperEvidence)

    @property
    def study(self) -> StudyDescription:
        """The study as it ran."""
        return self.stored.study

    def on_whole(self, table: pd.DataFrame) -> pd.DataFrame:
        """Keep a table's rows on the data sets that are no variants in a sweep."""
        return on_datasets(
            table, (dataset for dataset in self.results.datasets if not dataset.variant)
        )

    def on_main(self, table: pd.DataFrame) -> pd.DataFrame:
        """Keep a table's rows on the main data sets, in the study's order."""
        return in_order(table, datasets_of(table), self.study.main_datasets)


def measure(stored: StoredResults, pairs: Sequence[Pair] = ()) -> Findings:
    """Score the methods on each data set, and test these pairs there, but compare no further."""
    study = stored.study
    scores = Scores.stack(
        [score(record, study, list(pairs), stored.is_calibrated) for record in stored.records]
    )
    environments = environments_of(stored.records, study)
    results = Results.of(without_foreign_times(scores.measures, environments), study)
    return Findings(stored, scores, results, environments)


def analyze(stored: StoredResults) -> Findings:
    """Score the methods, compare them across the data sets, and judge the papers' claims."""
    findings = measure(stored, [*stored.study.named_pairs, *pairs_of_claims()])
    scores = findings.scores
    results = findings.results
    traits = traits_of(scores.sizes, results)
    datasets = subsets(traits)
    timings = mean_timings(stored.timed)
    penalties = class_penalties(stored.timed)
    learner_gains = gains_with_causes(results, traits)
    published = beside_published(results)
    papers = PaperEvidence(
        timings=timings,
        penalties=penalties,
        correlations=correlate(remedy_gains(results, scores.sizes)),
        learner_gains=learner_gains,
        causes=table_of(fit_causes(learner_gains), Cause),
        claims=judge_claims(results, scores, timings, penalties, datasets),
        published=published,
        fidelity=fidelity_by_method(published, results),
    )
    return replace(
        findings,
        comparisons=compare(results, scores, datasets),
        leaderboard=rank_methods(results, traits),
        sweeps=follow_sweeps(results),
        papers=papers,
    )


def mean_timings(measured: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Average whatever was timed, for each data set and method."""
    lines = stacked([lines for lines in measured if "dataset" in lines])
    if lines.empty:
        return lines
    return lines.groupby([*DATASET, "method"], sort=False).mean().reset_index()


def class_penalties(measured: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Compute each method's class penalty, by the number of classes."""
    return stacked([_class_penalties(lines) for lines in measured if "classes" in lines])


def _class_penalties(lines: pd.DataFrame) -> pd.DataFrame:
    """Divide each scheme's time by that of one binary fit on all rows, and add the theory's."""
    binary_fits = lines[lines["method"].isna()]
    on_all_rows = binary_fits[binary_fits["rows"] == binary_fits["rows"].max()]
    reference_seconds = on_all_rows.set_index("classes")["seconds"]
    exponent = _exponent(binary_fits)
    table = lines.dropna(subset="method")
    return table.assign(
        penalty=table["seconds"] / table["classes"].map(reference_seconds),
        theory=[_theory(line.method, line.classes, exponent) for line in table.itertuples()],
        learner=[method.learner for method in table["method"]],
        exponent=exponent,
    )


def _exponent(binary_fits: pd.DataFrame) -> float:
    """Fit the power of the number of rows with which a fit's time grows."""
    # The slope within each number of classes, since that number sets a fit's difficulty.
    logs = np.log(binary_fits[["rows", "seconds"]])
    centred = logs - logs.groupby(binary_fits["classes"]).transform("mean")
    return (centred["rows"] * centred["seconds"]).sum() / (centred["rows"] ** 2).sum()


def _theory(method: MethodId, n_classes: int, exponent: float) -> float:
    """Give the penalty for equal classes, and a learner that takes n^exponent for n rows."""
    round_robin = (n_classes - 1) * (2 / n_classes) ** (exponent - 1)
    ordered_shares = np.arange(2, n_classes + 1) / n_classes
    penalties = {
        "one_vs_all": n_classes,
        "ordered_strict": np.sum(ordered_shares**exponent),
        "round_robin": round_robin,
        "double_round_robin": 2 * round_robin,
    }
    return penalties.get(method.binarization, np.nan)
