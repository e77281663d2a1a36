"""From a study's results to all that its report shows."""

from dataclasses import dataclass
from functools import cached_property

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
from rrlearn.data.splitters import Unit
from rrlearn.recommend.recommend import Advice, Recommendation
from rrlearn.scoring.classes import Confusion
from rrlearn.scoring.frames import (
    datasets_of,
    in_order,
    no_table,
    on_datasets,
    rows_of,
    table_of,
)
from rrlearn.scoring.score import Scores, score
from rrlearn.study.description import Status, StudyDescription
from rrlearn.study.names import BLEND


@dataclass(frozen=True, kw_only=True)
class Findings(Advice, Comparisons, Leaderboard, Scores, Sweeps):
    """A table is empty if the study lacks it. Where `Advice` has one of the scores', it wins."""

    stored: StoredResults
    results: Results
    environments: pd.DataFrame  # of `Environment`
    timings: pd.DataFrame = no_table()
    penalties: pd.DataFrame = no_table()
    gains: pd.DataFrame = no_table()  # of round robin, boosting and bagging
    correlations: pd.DataFrame = no_table()  # of `GainCorrelation`
    learner_gains: pd.DataFrame = no_table()  # of round robin over one against all
    causes: pd.DataFrame = no_table()  # of `Cause`
    claims: pd.DataFrame = no_table()  # of `Judgement`
    published: pd.DataFrame = no_table()  # our errors beside the papers'
    fidelity: pd.DataFrame = no_table()  # of `Fidelity`

    @property
    def study(self) -> StudyDescription:
        """As it ran."""
        return self.stored.study

    @cached_property
    def recommended(self) -> Recommendation:
        """Only a study that recommends has it."""
        return rows_of(self.recommendation, Recommendation)[0]

    @property
    def unit(self) -> Unit:
        """What is independent in the one table of a study that recommends."""
        return Unit(self.sizes["unit"].iloc[0])

    @cached_property
    def mistakes(self) -> Confusion:
        """Those of the saved model, in a study that recommends."""
        own = self.confusion[self.confusion["method"] == self.recommended.method]
        return Confusion.from_table(own)

    @cached_property
    def all_results(self) -> pd.DataFrame:
        """The table of the results, with a table's blend as one more method."""
        if self.blend.empty:
            return self.results.table
        blend = self.blend.assign(**vars(BLEND), status=Status.DONE)
        return pd.concat([self.results.table, blend], ignore_index=True)

    def on_whole(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table's rows on the data sets that are no variants in a sweep."""
        return on_datasets(table, (each for each in self.results.datasets if not each.variant))

    def on_main(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table's rows on the main data sets, in the study's order of those."""
        return in_order(table, datasets_of(table), self.study.main_datasets)


def analyze(stored: StoredResults) -> Findings:
    """Score the methods, compare them across the data sets, and judge the papers' claims."""
    study = stored.study
    pairs = [*study.named_pairs, *pairs_of_claims()] if study.is_research else []
    scores = Scores.stack([score(record, study, pairs) for record in stored.records])
    environments = environments_of(stored.records, study)
    results = Results.of(without_foreign_times(scores.measures, environments), study)
    tables = vars(scores) | (vars(stored.advice) if stored.advice else {})
    tables |= {"stored": stored, "results": results, "environments": environments}
    if not study.is_research:
        return Findings(**tables)

    traits = traits_of(scores.sizes, results)
    datasets = subsets(traits)
    timings = mean_timings(stored.timed)
    penalties = class_penalties(stored.timed)
    gains = remedy_gains(results, scores.sizes)
    learner_gains = gains_with_causes(results, traits)
    published = beside_published(results)
    return Findings(
        **tables,
        **vars(follow_sweeps(results)),
        **vars(compare(results, scores, datasets)),
        **vars(rank_methods(results, traits)),
        timings=timings,
        penalties=penalties,
        gains=gains,
        correlations=correlate(gains),
        learner_gains=learner_gains,
        causes=table_of(fit_causes(learner_gains), Cause),
        claims=judge_claims(results, scores, timings, penalties, datasets),
        published=published,
        fidelity=fidelity_by_method(published, results),
    )
