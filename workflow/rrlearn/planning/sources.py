"""A study's data sets: their sizes, and the jobs that fetch and prepare them."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rrlearn.data.catalog import IGNORED, catalog
from rrlearn.planning.job import Job, make_job
from rrlearn.planning.request import Request
from rrlearn.planning.schema import Table
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import sha256, write_text
from rrlearn.support.fingerprint import code_digest, digest
from rrlearn.support.references import resolve

READER = "rrlearn.data.user.prepare"


@dataclass(frozen=True)
class Source:
    """A data set under one protocol."""

    name: str
    protocol: str
    rows: int
    train_rows: int
    columns: int
    classes: int
    jobs: list[Job] = field(compare=False)  # the last one writes the prepared table
    table: Table | None = None  # of a user's own
    notes: dict[str, Any] | None = field(default=None, compare=False)

    @property
    def label(self) -> str:
        return f"{self.name.replace('/', '_')}-{self.protocol}"

    @property
    def prepared(self) -> str:
        return self.jobs[-1].output

    @property
    def mem_mb(self) -> float:
        """For a few copies of the table, and the probabilities of all rows."""
        return 500 + self.rows * (40 * self.columns + 24 * self.classes) / 2**20


def builtin_source(entry_name: str, request: Request) -> Source:
    """From `name`, or from `name:holdout` for the given split."""
    name, _, protocol = entry_name.partition(":")
    if name not in catalog():
        raise unknown("data set", name, catalog())
    entry, protocol = catalog()[name], protocol or "cv"
    if protocol not in (valid := ["cv", "holdout"] if entry.n_train else ["cv"]):
        raise unknown(f"protocol for {name}", protocol, valid)
    content = entry.model_dump(exclude={"credit", "doi", "family"})
    download = make_job(
        "download",
        name,
        "rrlearn.data.download:download",
        {"name": name, "mirror": request.config.mirror},
        key=digest(content["files"]),  # the source makes no difference to the data
    )
    arguments = {"name": name, "manifest": download.output}
    prepare = make_job("prepare", name, "rrlearn.data.uci:prepare", arguments, content=content)
    columns = sum(field != IGNORED for field, _ in entry.fields()) - 1
    n_train = entry.n_train if protocol == "holdout" else None
    prepare.inputs = [download.output]
    return _sized(name, request, entry.rows, n_train, columns, entry.classes, [download, prepare])


def own_source(table: Table, request: Request) -> Source:
    """Reads the table now, so that a fault stops the run at once. The summary is kept."""
    options = table.model_dump(mode="json", exclude={"name"})
    files = [sha256(path) for x in (table.file, table.test) if x and (path := Path(x)).is_file()]
    memo = Path(f"data/prepared/{digest(options, files, code_digest(READER))}.json")
    try:
        summary = json.loads(memo.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        summary = resolve(f"{READER}:summarize")(options)
        write_text(memo, json.dumps(summary))
    assert table.name is not None
    arguments = {"options": options, "checksum": summary["checksum"]}
    label, key = table.name.replace("/", "_"), summary["checksum"][:16]
    prepare = make_job("prepare", label, f"{READER}:prepare", arguments, key=key)
    notes = summary["notes"] | {"sha256": dict(zip(("table", "test"), files, strict=False))}
    return _sized(table.name, request, *summary["size"], [prepare], table, notes)


def _sized(
    name: str,
    request: Request,
    rows: int,
    n_train: int | None,
    columns: int,
    classes: int,
    *rest: Any,
) -> Source:
    protocol, train_rows = (
        ("holdout", n_train) if n_train else ("cv", rows - rows // request.study.folds)
    )
    source = Source(name, protocol, rows, train_rows, columns, classes, *rest)
    source.jobs[-1].seconds, source.jobs[-1].mem_mb = 2 + rows * columns * 2e-6, 2 * source.mem_mb
    return source


def check_names(request: Request, names: list[str]) -> None:
    """Refuse two tables of one name, and a data set in the config that the study lacks."""
    own = [str(table.name) for table in request.study.tables]
    builtin = names[: len(names) - len(own)]
    for name in own:
        if own.count(name) > 1 or name in builtin:
            raise InputError(
                f"{request.source}: two data sets are called '{name}'. Give one a name."
            )
    for name in request.config.datasets:
        if name not in names:
            raise unknown("data set in this study", name, dict.fromkeys(names))
    for name in request.config.exclude:
        if name not in names and name not in catalog():
            raise unknown("data set", name, dict.fromkeys([*names, *catalog()]))
