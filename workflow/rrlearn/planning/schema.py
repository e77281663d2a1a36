"""What the config and a study file may hold. An unknown key is refused, with the nearest one."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from rrlearn.data.user.options import Names, TableOptions
from rrlearn.support.errors import InputError, unknown

STUDY_FORMAT = 1

Metric = Literal["error", "balanced_accuracy", "macro_f1", "log_loss"]
MetricName = Annotated[Metric, BeforeValidator(lambda x: str(x).lower().replace("-", "_"))]
Name = Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")]
Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel, frozen=True, coerce_numbers_to_str=True):
    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return given


class Config(Strict, frozen=True):
    """With `data`, the fields of `TableOptions` are keys too."""

    study: str | None = Field(None, description="a bundled study's name, or a study file")
    data: str | None = Field(None, description="a table to study, in place of a study")
    name: str | None = Field(None, description="the report's folder under reports/")
    mirror: str | None = Field(None, description="a folder or URL with a copy of the UCI tree")
    datasets: Names = Field((), description="run only these data sets")
    exclude: Names = Field((), description="leave out these data sets")
    methods: Names = Field((), description="run only the methods that match, as in 'ripper.*.none'")
    seed: int | None = Field(None, ge=0, description="the seed of folds and learners")
    repeats: int | None = Field(None, ge=1, description="repeats of the cross-validation")
    folds: int | None = Field(None, ge=2, description="folds of the cross-validation")
    metric: MetricName | None = Field(
        None, description="what to optimize: error, balanced_accuracy, macro_f1 or log_loss"
    )
    partial: bool = Field(False, description="train nothing, and report on what has finished")


class Table(Strict, TableOptions, frozen=True):  # type: ignore[misc]
    name: str | None = None


class Tune(Strict, frozen=True):
    search: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(min_length=1)
    strategy: Literal["grid", "line"] = "grid"
    folds: Annotated[int, Field(ge=2)] | Literal["leave_one_out"] = 3
    rows: int | None = Field(None, ge=10)


class LearnerSettings(Strict, frozen=True):
    base: str | None = None
    label: str | None = None
    params: dict[str, Any] = {}
    tune: Tune | None = None


class Plugins(Strict, frozen=True):
    binarizations: dict[Name, str] = {}
    decoders: dict[Name, str] = {}


class Block(Strict, frozen=True):
    """Each of these methods runs on each of these data sets, with the decoders that suit it."""

    datasets: tuple[str, ...] = ()
    methods: tuple[str, ...] = Field(min_length=1)
    decoders: tuple[str, ...] = ()


class Study(Block, frozen=True):
    format: int = STUDY_FORMAT
    title: str | None = None
    tables: tuple[Table, ...] = ()
    learners: dict[Name, LearnerSettings] = {}
    plugins: Plugins = Plugins()
    extra: tuple[Block, ...] = ()
    comparisons: tuple[tuple[str, str], ...] = ()
    claims: tuple[Literal["F", "R", "Q"], ...] = ()
    probes: tuple[Literal["training_cost", "class_penalty", "parallel_fits"], ...] = ()
    metric: MetricName = "error"
    seed: int = Field(1, ge=0)
    repeats: int = Field(1, ge=1)
    folds: int = Field(10, ge=2)


def checked(model: type[Model], given: Any, where: object) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        message = fault["msg"].removeprefix("Value error, ").rstrip(".")
        if isinstance(fault["input"], str | int | float) and fault["type"] != "value_error":
            message += f", not '{fault['input']}'"
        raise InputError(f"{where}{f', at {place}' if place else ''}: {message}.") from None


def read_study(path: Path) -> Study:
    try:
        given = yaml.load(path.read_bytes(), _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path} cannot be read as a study file: {error}") from None
    if isinstance(given, dict) and given.get("format", STUDY_FORMAT) != STUDY_FORMAT:
        raise InputError(f"{path} has format {given['format']}. This rrlearn reads format 1.")
    return checked(Study, given, path)


class _Loader(yaml.SafeLoader):
    """PyYAML would read 1e-3 as text, and keep only the last of two equal keys."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.YAMLError(
                    f"'{key.value}' comes twice, on line {key.start_mark.line + 1}."
                )
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)
