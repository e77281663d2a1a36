"""A record for each kind of analysis job. Their rules list the tables that they write."""

from dataclasses import dataclass
from typing import Any, ClassVar

from rrlearn.experiment.names import MethodId
from rrlearn.experiment.recipe import Part, Recipe
from rrlearn.planning.description import DatasetDescription, Origin
from rrlearn.planning.jobs import Job


class TablesJob(Job):
    """A job that writes tables into a folder of its own."""

    parent: ClassVar[str] = "data/findings"
    main_table: ClassVar[str]
    shown: ClassVar[tuple[str, ...]]  # its tables that the report reads

    def file(self, table: str) -> str:
        """The file of one of its tables."""
        return f"{self.parent}/{self.name}/{table}.parquet"

    @property
    def outputs(self) -> list[str]:
        return [self.file(self.main_table)]


@dataclass(frozen=True, kw_only=True)
class PredictionsReader(TablesJob):
    """A job that reads all predictions on one data set."""

    table: str
    predictions: list[str]
    origins: list[Origin]  # of each of the predictions
    dataset: DatasetDescription


@dataclass(frozen=True, kw_only=True)
class Score(PredictionsReader):
    """Score and test the methods on one data set."""

    rule = "score"
    function = "rrlearn.analysis.score:score"
    parent = "data/scores"
    main_table = "scores"
    shown = ("sizes", "recall", "tuning", "skipped", "confusion", "calibration", "rules")

    predictions_key: str  # stands for the predictions in other keys
    recipes: dict[MethodId, Recipe]


@dataclass(frozen=True, kw_only=True)
class Recommend(PredictionsReader):
    """Calibrate, blend and choose for a user's table."""

    rule = "recommend"
    function = "rrlearn.analysis.recommend:recommend"
    main_table = "recommendation"
    shown = (
        "candidates",
        "recommendation",
        "expected",
        "members",
        "known_members",
        "contrasts",
        "abstention",
        "confusion",
        "calibration",
        "rules",
    )

    validation: list[str]
    validation_origins: list[Origin]
    case_tables: list[str]  # one for each case but the headline
    case_predictions: list[str]  # on all of those, case by case
    case_origins: list[list[Origin]]
    asked_for: MethodId | None


@dataclass(frozen=True, kw_only=True)
class MeasureImportance(TablesJob):
    """Ask which columns matter to the chosen candidate."""

    rule = "measure_importance"
    function = "rrlearn.analysis.importance:measure_importance"
    main_table = "importance"
    shown = ("importance",)

    table: str
    folds: str
    members: str
    decoders: dict[str, Part]


class StudyWide(TablesJob):
    """A small job that reads the tables of all data sets."""


class GatherResults(StudyWide):
    """Join the data sets' scores."""

    rule = "gather_results"
    function = "rrlearn.analysis.results:gather_results"
    main_table = "results"
    shown = ("results",)


class SummarizeTimings(StudyWide):
    """Join the timing jobs' measurements."""

    rule = "summarize_timings"
    function = "rrlearn.analysis.timings:summarize_timings"
    main_table = "timings"
    shown = ("timings", "penalties")


class Compare(StudyWide):
    """Test the differences across the data sets."""

    rule = "compare"
    function = "rrlearn.analysis.comparisons:compare"
    main_table = "comparisons"
    shown = (
        "comparisons",
        "by_dataset",
        "by_repeat",
        "by_subset",
        "by_learner",
        "ordered",
        "ranks",
    )


class Correlate(StudyWide):
    """Correlate the gains of round robin, boosting and bagging."""

    rule = "correlate"
    function = "rrlearn.analysis.correlations:correlate"
    main_table = "correlations"
    shown = ("gains", "correlations")


class ExplainGains(StudyWide):
    """Ask what round robin's gain over one against all depends on."""

    rule = "explain_gains"
    function = "rrlearn.analysis.causes:explain_gains"
    main_table = "causes"
    shown = ("learner_gains", "causes")


class JudgeClaims(StudyWide):
    """Give each of the papers' claims its verdict."""

    rule = "judge_claims"
    function = "rrlearn.analysis.judge:judge_claims"
    main_table = "claims"
    shown = ("claims", "published", "fidelity")


STUDY_WIDE = (GatherResults, SummarizeTimings, Compare, Correlate, ExplainGains, JudgeClaims)


@dataclass(frozen=True, kw_only=True)
class FitModel(Job):
    """Refit the chosen candidate on all rows."""

    rule = "fit_model"
    function = "rrlearn.analysis.fit_model:fit_model"

    table: str
    members: str
    known_table: str  # that of the last case
    known_members: str
    decoders: dict[str, Part]
    reading: dict[str, Any]

    @property
    def outputs(self) -> list[str]:
        return [f"data/models/{self.name}.rrl"]


@dataclass(frozen=True, kw_only=True)
class Render(Job):
    """Write the report."""

    rule = "render"
    function = "rrlearn.report.render:render"

    report: str  # its folder
    files: tuple[str, ...] = ()  # in that folder, as far as an earlier run with this key tells

    @property
    def record(self) -> str:
        """Beside the report, this says which key it was made under, and lists its files."""
        return f"{self.report}/.report-{self.key}"

    @property
    def outputs(self) -> list[str]:
        return [self.record]
