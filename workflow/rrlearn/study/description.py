"""What the analysis and the report know of a study, and how stored results hold that."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import yaml
from pydantic import TypeAdapter

from rrlearn.data.dataset import Sample
from rrlearn.data.reader.notes import Case, ReadingNotes
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Part, Recipes
from rrlearn.parts import DECODERS
from rrlearn.study.names import DatasetId
from rrlearn.study.plain import plain
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import ARCHIVE_DAMAGE, WORKFLOW, unpack_archive

FORMAT = 2
RESULTS = "results.zip"  # in a report's folder
STUDY = "study.yaml"  # in that archive
SOURCES = "sources/"  # the folder of the texts there, in which STUDY is the study file
REFERENCE = WORKFLOW / "reports" / "reference"


class Status(StrEnum):
    """How a method's jobs on a data set ended. Only a partial report holds the last two."""

    DONE = "done"
    TOO_COSTLY = "too costly"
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
    see_also: dict[str, str] = field(default_factory=dict)  # as in the study file
    metric: str
    seed: int
    repeats: int
    folds: int
    tested_rows: int = 0  # of a larger data set, only some folds are tested
    max_minutes: float | None = None  # of one cell's estimated CPU time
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
    sources: dict[str, str] = field(default_factory=dict)  # the study file and its plug-ins' files
    chosen_from: tuple[int, int] | None = (
        None  # methods and data sets, if a reader chose among them
    )

    def trained(self, method: MethodId) -> MethodId:
        """Find the method whose binary models this one uses. That is itself, unless it decodes."""
        return method if method in self.recipes else method.as_trained

    @property
    def named_pairs(self) -> list[tuple[MethodId, MethodId]]:
        """The primary comparisons and then the secondary ones, as far as its metric judges them."""
        named = map(self.with_metric, (*self.comparisons, *self.secondary))
        return [(pair.first, pair.second) for pair in named if pair.metric == self.metric]

    def with_metric(self, pair: NamedPair) -> NamedPair:
        """Give a pair the metric that judges it."""
        return pair._replace(metric=pair.metric or self.metric)

    @property
    def main_datasets(self) -> list[DatasetId]:
        """The data sets across which methods are compared."""
        return [dataset.id for dataset in self.datasets if dataset.is_main]

    @property
    def user_tables(self) -> dict[DatasetId, UserTable]:
        """The data sets that are the user's own."""
        return {dataset.id: dataset.user_table for dataset in self.datasets if dataset.user_table}


def bundled_results() -> dict[str, Path]:
    """Find the stored results that come with the package, by their studies' names."""
    return {path.parent.name: path for path in sorted(REFERENCE.glob(f"*/{RESULTS}"))}


def own_or_bundled(path: Path, name: str) -> Path:
    """Give the bundled results of this name, unless the user has results at the path."""
    is_own = path.is_file() or (path / RESULTS).is_file()
    return path if is_own else bundled_results().get(name, path)


def find_results(name: str, start: Path = Path()) -> Path:
    """Find stored results by a bundled study's name, a report's folder, or the archive's path."""
    path = own_or_bundled(start / Path(name).expanduser(), name)
    if not path.exists():
        raise unknown("report's folder, or study with stored results,", name, bundled_results())
    if path.is_dir() and not (path / RESULTS).is_file():
        raise InputError(
            f"{path} holds no {RESULTS}. Give a report's folder. If an earlier rrlearn wrote it, "
            "run its study again."
        )
    return path / RESULTS if path.is_dir() else path


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report whatever is wrong with stored results in one sentence."""
    try:
        yield
    except InputError:
        raise
    except (*ARCHIVE_DAMAGE, yaml.YAMLError, IndexError, TypeError) as error:
        raise InputError(
            f"{path} is damaged, or holds no results of rrlearn. Copy it again, or run its study."
        ) from error


def write_description(study: StudyDescription) -> bytes:
    """Write a study as YAML, with no path, no inner module's name and none of a table's values."""
    portable = replace(
        study,
        datasets=tuple(map(_without_values, study.datasets)),
        sources={},
        recipes={method: recipe.portable() for method, recipe in study.recipes.items()},
        decoders={name: part.portable() for name, part in study.decoders.items()},
    )
    stored = {"format": FORMAT} | plain(portable)
    return yaml.dump(stored, Dumper=yaml.CSafeDumper, sort_keys=False, encoding="utf-8")


def read_description(path: Path) -> StudyDescription:
    """Read the study of stored results. Its plug-ins are only names, and are never loaded."""
    with reading(path):
        stored = yaml.load(unpack_archive(path, STUDY)[STUDY], yaml.CSafeLoader)
        if stored["format"] > FORMAT:
            raise InputError(
                f"{path} has format {stored['format']}, from a newer rrlearn. Upgrade to read it."
            )
        study = TypeAdapter(StudyDescription).validate_python(stored)
    return replace(
        study,
        recipes={method: recipe.restored() for method, recipe in study.recipes.items()},
        decoders={name: part.restored(DECODERS) for name, part in study.decoders.items()},
    )


def _without_values(dataset: DatasetDescription) -> DatasetDescription:
    table = dataset.user_table
    if table is None:
        return dataset
    return replace(dataset, user_table=replace(table, notes=table.notes | {"reading": {}}))
