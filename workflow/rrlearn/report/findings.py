"""All that a report shows, read from the analysis jobs' tables."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import pandas as pd

from rrlearn.analysis.classes import Confusion
from rrlearn.analysis.ranking import Ranking
from rrlearn.analysis.recommendation import Recommendation
from rrlearn.analysis.results import Results
from rrlearn.analysis.tables import datasets_of, in_order, on_datasets, read_tables, rows_of
from rrlearn.data.splitters import Unit
from rrlearn.experiment.names import DatasetId
from rrlearn.planning.description import StudyDescription


@dataclass(frozen=True, kw_only=True)
class Findings:
    """Each table has the name of the output that holds it, and is empty if the study lacks it."""

    study: StudyDescription
    results: Results
    # From each data set's `score`. For one user's table, the last three come from `recommend`.
    sizes: pd.DataFrame
    recall: pd.DataFrame
    tuning: pd.DataFrame
    skipped: pd.DataFrame
    confusion: pd.DataFrame
    calibration: pd.DataFrame
    rules: pd.DataFrame
    # From `summarize_timings`.
    timings: pd.DataFrame
    penalties: pd.DataFrame
    # From `compare`.
    comparisons: pd.DataFrame
    by_dataset: pd.DataFrame
    by_repeat: pd.DataFrame
    by_subset: pd.DataFrame
    by_learner: pd.DataFrame
    ordered: pd.DataFrame
    ranks: pd.DataFrame
    # From `correlate`.
    gains: pd.DataFrame
    correlations: pd.DataFrame
    # From `explain_gains`.
    learner_gains: pd.DataFrame
    causes: pd.DataFrame
    # From `judge_claims`.
    claims: pd.DataFrame
    published: pd.DataFrame
    fidelity: pd.DataFrame
    # From `recommend`.
    candidates: pd.DataFrame
    recommendation: pd.DataFrame
    expected: pd.DataFrame
    members: pd.DataFrame
    known_members: pd.DataFrame
    contrasts: pd.DataFrame
    abstention: pd.DataFrame
    # From `measure_importance`.
    importance: pd.DataFrame

    @classmethod
    def read(cls, study: StudyDescription, files: dict[str, list[Path]]) -> "Findings":
        """Read each table from its files."""
        names = [field.name for field in fields(cls) if field.name != "study"]
        tables = {name: read_tables(files.get(name, [])) for name in names}
        results = Results(tables.pop("results"), study)
        return cls(study=study, results=results, **tables)

    @cached_property
    def recommended(self) -> Recommendation:
        """Only a study that recommends has it."""
        return rows_of(self.recommendation, Recommendation)[0]

    @property
    def unit(self) -> Unit:
        """What is independent in the one table of a study that recommends."""
        return Unit(self.sizes["unit"].iloc[0])

    @cached_property
    def ranking(self) -> Ranking | None:
        """None if the methods or the data sets are too few."""
        return Ranking.from_table(self.ranks) if len(self.ranks) else None

    @cached_property
    def confusions(self) -> dict[DatasetId, Confusion]:
        """On each data set, that of the best method or the recommended one."""
        datasets = dict.fromkeys(datasets_of(self.results.finished))
        return {
            dataset: Confusion.from_table(on_datasets(self.confusion, [dataset]))
            for dataset in datasets
        }

    def on_main(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table's rows on the main data sets, in the study's order of those."""
        return in_order(table, datasets_of(table), self.study.main_datasets)
