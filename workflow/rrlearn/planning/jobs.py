"""A record for each kind of job up to the predictions: its files and its parameters.

The rules in workflow/rules/ look these up by their wildcards. Paths are relative to the working
folder, and each holds its job's key.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from rrlearn.data.folds import Sample
from rrlearn.data.notes import Dependence
from rrlearn.data.user.options import TableOptions
from rrlearn.experiment.names import DatasetId, MethodId
from rrlearn.experiment.provenance import Provenance
from rrlearn.experiment.recipe import Part, Recipe
from rrlearn.support.files import MAX_NAME_LENGTH


def path_safe(name: str) -> str:
    """A user's name for something, as one harmless part of a path."""
    return re.sub(r"[^A-Za-z0-9_.-]|^\.", "_", name)[:MAX_NAME_LENGTH]


def folder_name(dataset: DatasetId) -> str:
    """The value of the wildcard `dataset`."""
    return f"{path_safe(dataset.name)}-{dataset.protocol}"


@dataclass(frozen=True, kw_only=True)
class Job(ABC):
    """What all jobs have.

    Attributes
    ----------
    rule, function
        The rule that runs it, and the function that this calls.
    subject
        What it works on, as the start of its files' names.
    only_fold
        The one fold that it works on, if its work is split by fold.
    key
        The digest of all that its result depends on.
    seconds, mem_mb
        Estimates of its CPU time and its memory.
    """

    rule: ClassVar[str]
    function: ClassVar[str]

    subject: str
    only_fold: int | None = None
    key: str
    seconds: float = 1.0
    mem_mb: float = 500.0

    @property
    def fold_suffix(self) -> str:
        """The value of the wildcard `fold`."""
        return "" if self.only_fold is None else f"-f{self.only_fold}"

    @property
    def name(self) -> str:
        """The stem of its files."""
        return f"{self.subject}{self.fold_suffix}-{self.key}"

    @property
    def log(self) -> str:
        """Where its output and errors go."""
        return f"logs/{self.rule}/{self.name}.log"

    @property
    @abstractmethod
    def outputs(self) -> list[str]:
        """The files whose existence shows that it has run."""

    def is_done(self, folder: Path) -> bool:
        """Whether its outputs exist in a working folder."""
        return all((folder / path).exists() for path in self.outputs)


@dataclass(frozen=True, kw_only=True)
class Download(Job):
    """Fetch a built-in data set's files."""

    rule = "download"
    function = "rrlearn.data.download:download"

    mirrors: tuple[str, ...]

    @property
    def manifest(self) -> str:
        """The list of the fetched files, with their checksums."""
        return f"data/raw/{self.name}.json"

    @property
    def outputs(self) -> list[str]:
        return [self.manifest]


@dataclass(frozen=True, kw_only=True)
class Prepare(Job):
    """Parse a built-in data set's files."""

    rule = "prepare"
    function = "rrlearn.data.prepare:prepare"

    download: Download

    @property
    def table(self) -> str:
        """The prepared data set."""
        return f"data/prepared/{self.name}.parquet"

    @property
    def outputs(self) -> list[str]:
        return [self.table]


@dataclass(frozen=True, kw_only=True)
class ReadTable(Job):
    """Read a user's own table, for one case of new rows."""

    rule = "read_table"
    function = "rrlearn.data.user.prepare:read_table"

    options: TableOptions
    case: int = 0
    dependence: Dependence | None = None  # as planning found it
    checksum: str = ""  # of the data set that planning read from the file

    @property
    def table(self) -> str:
        """The prepared data set."""
        return f"data/tables/{self.name}.parquet"

    @property
    def summary(self) -> str:
        """Its size and notes, which spare later plans the reading."""
        return f"data/tables/{self.name}.json"

    @property
    def outputs(self) -> list[str]:
        return [self.table, self.summary]


@dataclass(frozen=True, kw_only=True)
class BuildFolds(Job):
    """Write one repeat's folds."""

    rule = "build_folds"
    function = "rrlearn.data.folds:build_folds"

    table: str
    n_folds: int | None  # None for a hold-out split, like the next
    seed: int | None
    sample: Sample | None
    validates: bool = False

    @property
    def folds(self) -> str:
        """The fold of each row."""
        return f"data/folds/{self.name}.parquet"

    @property
    def outputs(self) -> list[str]:
        return [self.folds]


@dataclass(frozen=True, kw_only=True)
class Compile(Job):
    """Compile the kernels of one learner's methods."""

    rule = "compile"
    function = "rrlearn.experiment.warm_up:compile_kernels"

    recipes: list[Recipe]

    @property
    def stamp(self) -> str:
        """An empty file. The machine code itself lies in the user's cache folder."""
        return f"data/compiled/{self.name}.done"

    @property
    def outputs(self) -> list[str]:
        return [self.stamp]


@dataclass(frozen=True, kw_only=True)
class Train(Job):
    """Fit and test one method on one repeat of one data set, or on one fold of that."""

    rule = "train"
    function = "rrlearn.experiment.train:train"

    table: str
    folds: str
    kernels: str | None  # the stamp of the learner's compile job, if it has one
    recipe: Recipe
    seed: int
    provenance: Provenance
    n_models: int = 0  # an estimate

    @property
    def predictions(self) -> str:
        """The predictions for the test rows."""
        return f"data/predictions/{self.name}.parquet"

    @property
    def models(self) -> str:
        """Each fold's binary models."""
        return f"data/predictions/{self.name}.models"

    @property
    def outputs(self) -> list[str]:
        return [self.predictions, self.models]


@dataclass(frozen=True, kw_only=True)
class Decode(Job):
    """Apply other decoders to a training job's models."""

    rule = "decode"
    function = "rrlearn.experiment.decode:decode"

    training: Train
    decoders: dict[str, Part]
    provenance: Provenance

    @property
    def table(self) -> str:
        """The prepared data set."""
        return self.training.table

    @property
    def folds(self) -> str:
        """The folds of the training job."""
        return self.training.folds

    @property
    def predictions(self) -> str:
        """The predictions of these decoders."""
        return f"data/decoded/{self.name}.parquet"

    @property
    def outputs(self) -> list[str]:
        return [self.predictions]


@dataclass(frozen=True, kw_only=True)
class Timing(Job):
    """Time several methods within one process."""

    kernels: str | None
    recipes: dict[MethodId, Recipe]
    seed: int

    @property
    def timings(self) -> str:
        """The measurements."""
        return f"data/timings/{self.rule}/{self.name}.csv"

    @property
    def outputs(self) -> list[str]:
        return [self.timings]


@dataclass(frozen=True, kw_only=True)
class TimeClassPenalty(Timing):
    """Time the binarizations on more and more synthetic classes."""

    rule = "time_class_penalty"
    function = "rrlearn.experiment.timings:time_class_penalty"


@dataclass(frozen=True, kw_only=True)
class DatasetTiming(Timing):
    """A timing on the first repeat of a data set."""

    dataset: DatasetId
    table: str
    folds: str


class TimeTraining(DatasetTiming):
    """Time the training of each fold."""

    rule = "time_training"
    function = "rrlearn.experiment.timings:time_training"


class TimeThreads(DatasetTiming):
    """Time the first fold on one thread and on two."""

    rule = "time_threads"
    function = "rrlearn.experiment.timings:time_threads"
