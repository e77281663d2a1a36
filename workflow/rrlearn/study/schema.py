"""What the config and a study file may hold. An unknown key is refused, with the nearest one."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from rrlearn.data.reader.options import Names, TableOptions
from rrlearn.methods.tuning.settings import Tuning
from rrlearn.parts import METRICS
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import sha256
from rrlearn.support.messages import Strict, checked

STUDY_FORMAT = 1
MIN_SAMPLE_ROWS = 50


def _metric_name(given: object) -> str:
    name = str(given).lower().replace("-", "_")
    if name not in METRICS:
        raise unknown("metric", given, METRICS)
    return name


def _checksum(given: object) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", str(given)):
        raise InputError("A SHA-256 has 64 hexadecimal digits.")
    return str(given).lower()


def _cap(rows: int) -> int:
    if rows and rows < MIN_SAMPLE_ROWS:
        raise InputError(f"A sample needs {MIN_SAMPLE_ROWS} rows or more. Give 0 to use all rows.")
    return rows


Cap = Annotated[int, AfterValidator(_cap)]
MetricName = Annotated[str, BeforeValidator(_metric_name)]
PartName = Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")]


class Config(Strict, frozen=True):
    """The config's keys for a study."""

    study: str | None = Field(None, description="a bundled study's name, or a study file")
    name: str | None = Field(None, description="the report's folder under reports/")
    mirror: Names = Field((), description="folders or URLs with copies of the data files")
    datasets: Names = Field((), description="run only these data sets")
    exclude: Names = Field((), description="leave out these data sets")
    methods: Names = Field((), description="run only the methods that match, as in 'ripper.*.none'")
    seed: int | None = Field(None, ge=0, description="the seed of folds and learners")
    repeats: int | None = Field(None, ge=1, description="repeats of the cross-validation")
    folds: int | None = Field(None, ge=2, description="folds of the cross-validation")
    metric: MetricName | None = Field(None, description=f"what to optimize: {', '.join(METRICS)}")
    sample_rows: Cap | None = Field(None, description="the most rows of a data set; 0 means all")
    partial: bool = Field(False, description="train nothing, and report on what has finished")


class StudyTable(Strict, TableOptions, frozen=True):  # type: ignore[misc]
    """An entry of a study's `tables`: a user's own data set."""

    name: str | None = None
    file: str = ""  # empty until a table from a URL has been fetched
    target: str = ""  # OpenML may name it
    url: Annotated[str, Field(pattern=r"^(https?|file)://")] | None = None
    sha256: Annotated[str, BeforeValidator(_checksum)] | None = None
    openml: int | None = Field(None, ge=1)
    credit: str | None = None
    licence: str | None = None
    family: str | None = None  # tables that share one count as one data set

    @model_validator(mode="after")
    def _check_source(self) -> "StudyTable":
        if sum(map(bool, (self.file, self.url, self.openml))) != 1:
            raise InputError("A table needs exactly one of 'file', 'url' and 'openml'.")
        if self.url and not self.sha256:
            raise InputError("A 'url' needs its file's 'sha256', which sha256sum prints.")
        if self.file and self.sha256:
            raise InputError("A 'sha256' goes with 'url' or 'openml', and not with 'file'.")
        if not self.target and not self.openml:
            raise InputError("A table needs a 'target': the column with the classes.")
        return self

    @property
    def options(self) -> TableOptions:
        """Those of its fields that say how to read it."""
        return TableOptions(**self.model_dump(include=set(TableOptions.model_fields)))

    def checksums(self) -> dict[str, str]:
        """Compute the SHA-256 of its files. Reading the table refuses one that is absent."""
        paths = {"table": Path(self.file), "test": Path(self.test or "")}
        return {role: sha256(path) for role, path in paths.items() if path.is_file()}


class LearnerSettings(Strict, frozen=True):
    """An entry of a study's `learners`."""

    base: str | None = None
    label: str | None = None
    params: dict[str, Any] = {}
    tune: Tuning | None = None
    scale: bool | None = None  # by default, a plug-in that takes negative numbers gets scaled ones


class EnsembleSettings(Strict, frozen=True):
    """An entry of a study's `ensembles`: of bags, rounds, trees, or the columns of a code."""

    base: str | None = None
    label: str | None = None
    size: Annotated[int, Field(ge=1)] | None = None
    params: dict[str, Any] = {}


class OwnBinarization(Strict, frozen=True):
    """A plug-in binarization. A reference alone stands for its `base`."""

    base: str
    decoder: str | None = None


def _with_base(given: object) -> object:
    return {"base": given} if isinstance(given, str) else given


def as_list(given: object) -> object:
    return [given] if isinstance(given, str) else given


class StudyPlugins(Strict, frozen=True):
    """A study's `plugins`: references, by the names that its methods use."""

    binarizations: dict[PartName, Annotated[OwnBinarization, BeforeValidator(_with_base)]] = {}
    decoders: dict[PartName, str] = {}


class Sweep(Strict, frozen=True):
    """The levels at which each data set runs, in all combinations."""

    classes: tuple[Annotated[int, Field(ge=2)], ...] = ()
    rows: tuple[Annotated[int, Field(ge=MIN_SAMPLE_ROWS)], ...] = ()
    noise: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = ()  # shares of the training rows
    imbalance: tuple[Annotated[int, Field(ge=1)], ...] = ()  # the largest class over the smallest
    draws: int = Field(1, ge=1)
    sample_rows: Cap = 0  # at the highest level of classes

    @model_validator(mode="after")
    def _check_factors(self) -> "Sweep":
        if not (self.classes or self.rows or self.noise or self.imbalance):
            raise InputError("A sweep needs levels of 'classes', 'rows', 'noise' or 'imbalance'.")
        if self.rows and self.sample_rows:
            raise InputError("A sweep takes 'rows' or 'sample_rows', and not both.")
        return self


class Strength(Strict, frozen=True):
    """One comparison at several levels of a learner's strength, such as its boosting rounds."""

    unit: str  # what a level counts, in the plural
    pairs: dict[Annotated[float, Field(gt=0)], tuple[str, str]] = Field(min_length=2)


class ComparisonEntry(NamedTuple):
    """An entry of a study's `comparisons` or `secondary`."""

    first: str
    second: str
    metric: MetricName | None = None  # if it is not the study's


class Block(Strict, frozen=True):
    """Each of these methods runs on each of these data sets, with the decoders that suit it."""

    datasets: tuple[str, ...] = ()
    methods: tuple[str, ...] = Field(min_length=1)
    decoders: tuple[str, ...] = ()
    sweep: Sweep | None = None


class Study(Block, frozen=True):
    """A study file. docs/studies.md explains its keys."""

    format: int = STUDY_FORMAT
    title: str | None = None
    notes: tuple[str, ...] = ()
    see_also: dict[str, str] = {}  # by the name of another study, the sentence that leads to it
    baselines: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    methods: tuple[str, ...] = ()
    tables: tuple[StudyTable, ...] = ()
    learners: dict[PartName, LearnerSettings] = {}
    ensembles: dict[PartName, EnsembleSettings] = {}
    plugins: StudyPlugins = StudyPlugins()
    extra: tuple[Block, ...] = ()
    comparisons: tuple[ComparisonEntry, ...] = ()
    secondary: tuple[ComparisonEntry, ...] = ()
    strength: Strength | None = None
    primary_factors: tuple[Literal["classes", "rows", "noise", "imbalance", "strength"], ...] = ()
    claims: tuple[Literal["F", "R", "Q"], ...] = ()
    probes: tuple[Literal["training_cost", "class_penalty", "parallel_fits"], ...] = ()
    metric: MetricName = "error"
    seed: int = Field(1, ge=0)
    repeats: int = Field(1, ge=1)
    folds: int = Field(10, ge=2)
    sample_rows: Cap | dict[str, Cap] = 0  # for all data sets, or by name
    tested_rows: Cap = 0
    max_minutes: float | None = Field(None, gt=0)  # of one cell's estimated CPU time

    @model_validator(mode="after")
    def _check_methods(self) -> "Study":
        if not self.methods and not self.baselines:
            raise InputError("A study needs 'methods', or 'baselines' whose methods it compares.")
        for first, second, metric in self.secondary:
            if (first, second, metric) in self.comparisons:
                raise InputError(f"[{first}, {second}] is a primary comparison too. Name it once.")
        return self

    @property
    def blocks(self) -> tuple[Block, ...]:
        """The study's own lists, and then the extra ones."""
        return (self, *self.extra)


def read_study(path: Path) -> Study:
    """Read and validate a study file."""
    try:
        given = yaml.load(path.read_bytes(), _Loader)
    except RecursionError:
        raise InputError(
            f"{path} is nested far deeper than a study file. Check its brackets."
        ) from None
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path} cannot be read as a study file: {error}") from None
    if isinstance(given, dict) and given.get("format", STUDY_FORMAT) != STUDY_FORMAT:
        raise InputError(f"{path} has format {given['format']}. This rrlearn reads format 1.")
    return checked(Study, given, path)


class _Loader(yaml.SafeLoader):
    """PyYAML would read 1e-3 as text, and keep only the last of two equal keys."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = []
        for key, _ in node.value:
            if key.value in seen:
                line = key.start_mark.line + 1
                raise yaml.YAMLError(f"'{key.value}' comes twice, on line {line}.")
            seen.append(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)
