"""What the analysis and the report know of a study: the plan's side of that seam."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from rrlearn.data.folds import Sample
from rrlearn.data.notes import Case, ReadingNotes
from rrlearn.experiment.names import DatasetId, MethodId
from rrlearn.experiment.recipe import Recipe


class Status(StrEnum):
    """How a method's jobs on a data set ended. Only a partial report holds the last two."""

    DONE = "done"
    FAILED = "failed"
    NOT_RUN = "not run"


class Origin(NamedTuple):
    """Whose predictions a stored file holds. The file itself names the decoders."""

    method: MethodId
    repeat: int


class StoredPredictions(NamedTuple):
    """A file of predictions, with the names that one study gives to what it holds."""

    file: str  # relative to the working folder
    dataset: str
    method: str
    repeat: int


class Cell(NamedTuple):
    """One method on one data set, over all repeats."""

    dataset: DatasetId
    method: MethodId
    status: Status = Status.DONE


@dataclass(frozen=True)
class UserTable:
    """How a user's own table was read and split."""

    notes: ReadingNotes
    sha256: dict[str, str]  # of the files "table" and, if there is one, "test"
    credit: str | None = None  # its makers, address and licence, as far as they are known
    weight: str | None = None  # the column that weighs the rows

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


@dataclass(frozen=True)
class LearnerDescription:
    """What a learner's name means in a study."""

    base: str  # the built-in learner's name, or a plug-in's reference
    label: str  # its name in the report
    is_tuned: bool = False


@dataclass(frozen=True, kw_only=True)
class StudyDescription:
    """A study as it runs, once the config has narrowed it.

    Attributes
    ----------
    name, title
        The name of the report's folder, and the title that the study file gives.
    metric
        A name in `parts.METRICS`.
    seed, repeats, folds
        Of the cross-validation.
    datasets, cells
        What ran, in the order in which the report lists it.
    recipes
        How each method was fitted. The keys have the default decoder.
    learners
        Each learner that the methods use or the study file sets, by its name in the study.
    ensembles
        The label of each entry in the study file's `ensembles`.
    comparisons, secondary
        The pairs of methods that the study named beforehand. Each list has its own correction.
    claim_families
        Those that the report shows, of "F", "R" and "Q".
    recommends
        Whether this is a study of one user's table, which ends in a recommendation and a model.
    excluded, unfetched
        The study's data sets that the config left out, and those that no address gave.
    too_costly
        The default methods that were left out for the table's size.
    budget
        The CPU seconds that the config allows, if it says.
    """

    name: str
    title: str | None = None
    metric: str
    seed: int
    repeats: int
    folds: int
    datasets: tuple[DatasetDescription, ...]
    cells: tuple[Cell, ...]
    recipes: dict[MethodId, Recipe]
    learners: dict[str, LearnerDescription] = field(default_factory=dict)
    ensembles: dict[str, str] = field(default_factory=dict)
    comparisons: tuple[tuple[MethodId, MethodId], ...] = ()
    secondary: tuple[tuple[MethodId, MethodId], ...] = ()
    claim_families: tuple[str, ...] = ()
    recommends: bool = False
    excluded: tuple[DatasetId, ...] = ()
    unfetched: tuple[str, ...] = ()
    too_costly: tuple[MethodId, ...] = ()
    budget: float | None = None

    @property
    def named_pairs(self) -> list[tuple[MethodId, MethodId]]:
        """The primary comparisons, and then the secondary ones."""
        return [*self.comparisons, *self.secondary]

    @property
    def is_research(self) -> bool:
        """Whether it asks for more than a recommendation."""
        return not self.recommends or bool(self.named_pairs or self.claim_families)

    @property
    def main_datasets(self) -> list[DatasetId]:
        """The data sets across which methods are compared."""
        return [dataset.id for dataset in self.datasets if dataset.is_main]

    @property
    def table(self) -> UserTable:
        """The one table of a study that recommends."""
        (table,) = self.user_tables.values()
        return table

    @property
    def user_tables(self) -> dict[DatasetId, UserTable]:
        """The data sets that are the user's own."""
        return {dataset.id: dataset.user_table for dataset in self.datasets if dataset.user_table}
