"""The built-in data sets, as config/datasets.yaml describes them."""

import re
from functools import cache

import yaml
from pydantic import BaseModel

from rrlearn.support.files import CONFIG

LABEL, IGNORED = "CLASS", "_"


class SourceFile(BaseModel, frozen=True, extra="forbid"):
    path: str
    sha256: tuple[str, ...]
    bundled: str | None = None
    mirrored: str | None = None
    unverified: bool = False


class CatalogEntry(BaseModel, frozen=True, extra="forbid"):
    credit: str
    doi: str
    rows: int
    classes: int
    columns: str
    files: tuple[SourceFile, ...]
    n_train: int | None = None
    family: str | None = None
    strip: str | None = None
    sort: bool = False

    def fields(self) -> list[tuple[str, bool]]:
        """The name of each field of a record, and whether it is categorical."""
        fields = []
        for name, count, colon in re.findall(r"(\w+)(?:\*(\d+))?(:?)", self.columns):
            names = [f"{name}{index + 1}" for index in range(int(count))] if count else [name]
            fields += [(each, bool(colon)) for each in names]
        return fields


@cache
def catalog() -> dict[str, CatalogEntry]:
    entries = yaml.safe_load((CONFIG / "datasets.yaml").read_text(encoding="utf-8"))
    return {name: CatalogEntry(**entry) for name, entry in entries.items()}
