"""The built-in data sets. config/datasets/README.md explains the keys of an entry."""

import re
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

import pydantic
import yaml
from pydantic import BaseModel, TypeAdapter

from rrlearn.support.files import CONFIG

CATALOG = CONFIG / "datasets"
CHECKSUMS = CATALOG / "checksums.yaml"
LABEL = "CLASS"
IGNORED = "_"

# `name`, then `*count` for several numbered fields, then a colon if they are categorical.
_FIELDS = re.compile(r"(\w+)(?:\*(\d+))?(:?)")


class RecordField(NamedTuple):
    """One field of a record in a raw file."""

    name: str
    is_categorical: bool


class SourceFile(BaseModel, frozen=True, extra="forbid"):
    """One of a data set's raw files."""

    path: str
    sha256: tuple[str, ...]
    bundled: str | None = None
    mirrored: str | None = None
    remote: str | None = None
    rows_if_unverified: int | None = None


class Counts(BaseModel, frozen=True, extra="forbid"):
    """What a reader must find in a data set, beside its rows and classes."""

    columns: int
    categorical: int
    smallest_class: int
    missing: int
    repeated: int


class About(BaseModel, frozen=True, extra="forbid"):
    """What an entry says of a data set, without a bearing on how its files are read."""

    credit: str
    licence: str | None = None
    collection_licence: str | None = None
    doi: str | None = None
    caveat: str | None = None
    family: str | None = None
    groups: str | None = None
    kind: Literal["features", "pixels", "words", "signal", "game", "text"] = "features"
    ordinal: bool = False
    urls: tuple[str, ...] = ()
    files: tuple[SourceFile, ...]


class Records(About, frozen=True):
    """A data set whose files hold bare records, as UCI keeps them."""

    format: Literal["records"]
    rows: int
    classes: int
    columns: str
    n_train: int | None = None
    strip: str | None = None
    sort: bool = False

    @property
    def n_columns(self) -> int:
        """The number of features."""
        return sum(field.name not in (IGNORED, LABEL) for field in self.fields())

    @property
    def has_groups(self) -> bool:
        """Whether its folds can keep groups together."""
        return False

    def fields(self) -> list[RecordField]:
        """List the fields of a record, in their order."""
        fields = []
        for name, count, colon in _FIELDS.findall(self.columns):
            names = [f"{name}{index + 1}" for index in range(int(count))] if count else [name]
            fields += [RecordField(field_name, is_categorical=bool(colon)) for field_name in names]
        return fields


class NamedColumns(About, frozen=True):
    """A data set whose files say for themselves which columns they have."""

    format: Literal["arff", "keel", "csv", "mat", "xlsx", "json", "lines", "paired_lines"]
    rows: int
    classes: int
    counts: Counts
    target: tuple[str, ...]
    label_pattern: str | None = None
    relabel: dict[str, str] = {}
    group_by: tuple[str, ...] | None = None
    group_pattern: str | None = None
    group_rows: int | None = None
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    text: dict[str, int] = {}
    read_csv: dict[str, Any] = {}
    member: str | None = None
    keys: tuple[str, ...] = ()
    encoding: str = "utf-8"
    n_train: int | None = None

    @property
    def has_groups(self) -> bool:
        """Whether its folds can keep groups together."""
        return bool(self.group_by or self.group_rows)

    @property
    def n_columns(self) -> int:
        """The number of features."""
        return self.counts.columns


CatalogEntry = Records | NamedColumns

_ENTRIES = TypeAdapter(dict[str, Annotated[CatalogEntry, pydantic.Field(discriminator="format")]])


@cache
def collection(name: Literal["papers", "suite", "many"]) -> dict[str, CatalogEntry]:
    """Read the entries of one of the catalog's files, by name."""
    content = (CATALOG / f"{name}.yaml").read_bytes()
    return _ENTRIES.validate_python(yaml.load(content, yaml.CSafeLoader))


@cache
def catalog() -> dict[str, CatalogEntry]:
    """Read each built-in data set's entry, by name."""
    return collection("papers") | collection("suite") | collection("many")


def table_checksum(name: str, by_group: bool) -> str | None:
    """Give the start of the checksum that a data set has once it is parsed, if that is known."""
    return _table_checksums().get(f"{name}:groups" if by_group else name)


@cache
def _table_checksums() -> dict[str, str]:
    return yaml.load(CHECKSUMS.read_bytes(), yaml.CBaseLoader)
