"""From a study's results to all that its report shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from rrlearn.analysis.causes import Cause, fit_causes, gains_with_causes
from rrlearn.analysis.claims.definitions import pairs_of_claims
from rrlearn.analysis.claims.judge import judge_claims
from rrlearn.analysis.claims.published import beside_published, fidelity_by_method
from rrlearn.analysis.comparisons import Comparisons, compare
from rrlearn.analysis.correlations import correlate, remedy_gains
from rrlearn.analysis.leaderboard import Leaderboard, rank_methods
from rrlearn.analysis.machines import environments_of, without_foreign_times
from rrlearn.analysis.results import Results
from rrlearn.analysis.stored import StoredResults
from rrlearn.analysis.sweeps import Sweeps, follow_sweeps
from rrlearn.analysis.timings import class_penalties, mean_timings
from rrlearn.analysis.traits import subsets, traits_of
from rrlearn.scoring.frames import (
    datasets_of,
    in_order,
    no_table,
    on_datasets,
    table_of,
)
from rrlearn.scoring.pairs import Pair
from rrlearn.scoring.score import Scores, score
from rrlearn.study.description import StudyDescription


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
        """A table's rows on the data sets that are no variants in a sweep."""
        return on_datasets(table, (each for each in self.results.datasets if not each.variant))

    def on_main(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table's rows on the main data sets, in the study's order of those."""
        return in_order(table, datasets_of(table), self.study.main_datasets)


def measure(stored: StoredResults, pairs: Sequence[Pair] = ()) -> Findings:
    """Score the methods on each data set, and test these pairs there, but compare no further."""
    study = stored.study
    scores = Scores.stack([score(record, study, list(pairs)) for record in stored.records])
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
