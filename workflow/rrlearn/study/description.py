"""What the analysis and the report know of a study."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from rrlearn.data.folds import Sample
from rrlearn.study.names import DatasetId, MethodId
from rrlearn.study.recipe import Part, Recipes
from rrlearn.tables.notes import Case, ReadingNotes


class Status(StrEnum):
    """How a method's jobs on a data set ended. Only a partial report holds the last two."""

    DONE = "done"
    FAILED = "failed"
    NOT_RUN = "not run"


class Origin(NamedTuple):
    """Whose predictions these are. They name their decoders themselves."""

    method: MethodId
    repeat: int = 0
    case: int = 0  # of new rows, of which a user's table may have several
    validates: bool = False  # whether they are of a test file's training rows alone

    @property
    def is_headline(self) -> bool:
        """Whether these are the test rows on which methods are compared."""
        return self.case == 0 and not self.validates


class Cell(NamedTuple):
    """One method on one data set, over all repeats."""

    dataset: DatasetId
    method: MethodId
    status: Status = Status.DONE


class NamedPair(NamedTuple):
    """Two methods that the study compares."""

    first: MethodId
    second: MethodId
    metric: str | None = None  # if the study names one for this pair


@dataclass(frozen=True)
class UserTable:
    """How a user's own table was read and split."""

    notes: ReadingNotes
    sha256: dict[str, str]  # of the files "table" and, if there is one, "test"
    credit: str | None = None  # its makers, URL and licence, as far as they are known
    weight: str | None = None  # the column that weighs the rows
    checksum: str = ""  # of all that a learner can see of the headline case
    family: str | None = None  # shared with the tables that count as one with it

    @property
    def headline(self) -> Case:
        """The case of new rows that the table's folds stand for."""
        return self.notes["cases"][0]


@dataclass(frozen=True)
class DatasetDescription:
    """One of a study's data sets."""

    id: DatasetId
    is_main: bool = True  # methods are compared across the main ones, and not the extra ones
    user_table: UserTable | None = None  # None for a built-in data set
    sample: Sample | None = None  # if the study does not use all of its rows

    @property
    def counts_as(self) -> str:
        """Data sets that share this name count once in a comparison across data sets."""
        return (self.user_table and self.user_table.family) or self.id.name


@dataclass(frozen=True, kw_only=True)
class StudyDescription:
    """A study as it runs, once the config has narrowed it."""

    name: str  # of the report's folder
    title: str | None = None
    notes: tuple[str, ...] = ()  # its author's, for the report
    metric: str
    seed: int
    repeats: int
    folds: int
    datasets: tuple[DatasetDescription, ...]  # in the report's order, like the next
    cells: tuple[Cell, ...]
    recipes: Recipes  # by each method as it is trained
    stored: dict[MethodId, str] = field(default_factory=dict)  # those of a baseline, and its name
    decoders: dict[str, Part] = field(default_factory=dict)  # the further ones
    learner_labels: dict[str, str] = field(default_factory=dict)
    ensemble_labels: dict[str, str] = field(default_factory=dict)
    comparisons: tuple[NamedPair, ...] = ()
    secondary: tuple[NamedPair, ...] = ()
    strength: dict[float, NamedPair] = field(default_factory=dict)  # by each level
    strength_unit: str = ""
    primary_factors: tuple[str, ...] = ()  # whose slopes share one correction
    claim_families: tuple[str, ...] = ()  # those that the report shows, of "F", "R" and "Q"
    excluded: tuple[DatasetId, ...] = ()  # by the config
    unfetched: tuple[str, ...] = ()  # the data sets that no URL gave
    unreached: tuple[DatasetId, ...] = ()  # the variants for which a data set is too small

    def trained(self, method: MethodId) -> MethodId:
        """The method whose binary models it uses, which is itself unless it only decodes them."""
        return method if method in self.recipes else method.as_trained

    @property
    def named_pairs(self) -> list[tuple[MethodId, MethodId]]:
        """The primary comparisons and then the secondary ones, as far as its metric judges them."""
        named = map(self.with_metric, (*self.comparisons, *self.secondary))
        return [(pair.first, pair.second) for pair in named if pair.metric == self.metric]

    def with_metric(self, pair: NamedPair) -> NamedPair:
        """The pair with the metric that judges it."""
        return pair._replace(metric=pair.metric or self.metric)

    @property
    def main_datasets(self) -> list[DatasetId]:
        """The data sets across which methods are compared."""
        return [dataset.id for dataset in self.datasets if dataset.is_main]

    @property
    def user_tables(self) -> dict[DatasetId, UserTable]:
        """The data sets that are the user's own."""
        return {dataset.id: dataset.user_table for dataset in self.datasets if dataset.user_table}
