"""Fetch the tables that a study gives by URL or by OpenML's id."""

import hashlib
import json
import re
import sys
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from rrlearn.data.urls import Unusable, Url, below, fetch_first
from rrlearn.study.schema import StudyTable, as_list
from rrlearn.support.errors import InputError
from rrlearn.support.files import file_name

OPENML = "https://www.openml.org/api/v1/json/data"


# OpenML gives one value alone, and several as a list.
OneOrMore = Annotated[list[str], BeforeValidator(as_list)]


class OpenMLDescription(BaseModel):
    """The part of OpenML's `data_set_description` that says what to fetch and how to use it."""

    name: str
    url: str = Field(pattern=r"^https?://")  # of an ARFF file
    md5_checksum: str
    default_target_attribute: str | None = None
    row_id_attribute: OneOrMore = []
    ignore_attribute: OneOrMore = []
    creator: OneOrMore = []
    licence: str | None = None
    status: str = "active"

    @classmethod
    def read(cls, path: Path) -> "OpenMLDescription":
        """Read the server's answer."""
        try:
            return cls.model_validate(json.loads(path.read_bytes())["data_set_description"])
        except (KeyError, TypeError, ValueError):
            raise Unusable("not OpenML's description of a data set") from None


def fetch_table(table: StudyTable, folder: Path, mirrors: Sequence[str] | None) -> StudyTable:
    """Give a table its file under `folder`, which is fetched unless it is there.

    With None for the mirrors, nothing is fetched or written, and an absent file is an error.
    """
    if table.file:
        return table
    if table.url:
        return _from_url(table, table.url, folder, mirrors)
    return _from_openml(table, folder, mirrors)


def _from_url(
    table: StudyTable, url: str, folder: Path, mirrors: Sequence[str] | None
) -> StudyTable:
    name = file_name(url)
    path = f"tables/{table.sha256}/{name}"
    urls = _urls(mirrors, [path, name], url)
    file = _fetch(table, folder / path, urls, _has_checksums(sha256=table.sha256))
    return table.model_copy(update={"file": str(file)})


def _from_openml(table: StudyTable, folder: Path, mirrors: Sequence[str] | None) -> StudyTable:
    path = f"openml/{table.openml}.json"
    urls = _urls(mirrors, [path], f"{OPENML}/{table.openml}")
    about = OpenMLDescription.read(_fetch(table, folder / path, urls, OpenMLDescription.read))
    if about.status == "deactivated" and mirrors is not None:
        doubt = f"OpenML has deactivated '{table.name}', as it does with a faulty data set."
        print(f"Warning: {doubt} Look for a later version.", file=sys.stderr)
    target = table.target or about.default_target_attribute
    if not target:
        raise InputError(f"OpenML names no target for '{table.name}'. Give the table a 'target'.")

    path = f"openml/{table.openml}.arff"
    # OpenML's own checksum is wrong for some files, and a study's is the better one.
    check = _has_checksums(md5=None if table.sha256 else about.md5_checksum, sha256=table.sha256)
    file = _fetch(table, folder / path, _urls(mirrors, [path], about.url), check)
    # OpenML marks the ids and the columns that give the target away.
    marked = _columns_among([*about.row_id_attribute, *about.ignore_attribute], file)
    used = [target, table.group, table.time, *table.keep, *table.categorical, *table.numeric]
    drop = dict.fromkeys([*table.drop, *(name for name in marked if name not in used)])
    changes = {
        "file": str(file),
        "target": target,
        "drop": tuple(drop),
        "credit": table.credit or ", ".join([about.name, *about.creator]),
        "licence": table.licence or about.licence,
    }
    return table.model_copy(update=changes)


def _columns_among(marked: list[str], arff: Path) -> list[str]:
    """Keep the marked names that the file has. OpenML may list several as one, or a wrong one."""
    with arff.open(encoding="utf-8", errors="replace") as lines:
        header = "".join(takewhile(lambda line: not line.lower().startswith("@data"), lines))
    names = [*marked, *(part.strip(" '\"") for name in marked for part in name.split(","))]
    declaration = r"(?im)^\s*@attribute\s+(['\"]?){}\1\s"
    return [name for name in names if re.search(declaration.format(re.escape(name)), header)]


def _urls(mirrors: Sequence[str] | None, paths: list[str], origin: str) -> list[Url]:
    if mirrors is None:
        return []
    return [*(url for path in paths for url in below(mirrors, path)), Url(origin)]


def _fetch(table: StudyTable, file: Path, urls: list[Url], check: Callable[[Path], object]) -> Path:
    fetch_first(file, urls, check, f"the table '{table.name}'", f"add exclude={table.name}")
    return file


def _has_checksums(**expected: str | None) -> Callable[[Path], None]:
    def check(path: Path) -> None:
        for algorithm, checksum in expected.items():
            if checksum is not None:
                with path.open("rb") as file:
                    found = hashlib.file_digest(file, algorithm).hexdigest()
                if found != checksum:
                    raise Unusable(f"its {algorithm} is {found}, not {checksum}")

    return check
