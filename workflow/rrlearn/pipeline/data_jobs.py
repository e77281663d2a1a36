"""The jobs that lead from a data set's files to its folds."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from rrlearn.datasets.catalog import About, catalog
from rrlearn.datasets.urls import Url
from rrlearn.evaluation.keys import code_key
from rrlearn.pipeline.jobs import Job, folder_name, path_safe
from rrlearn.study.names import BY_GROUP
from rrlearn.study.schema import StudyTable
from rrlearn.study.sources import Repeat, Source
from rrlearn.support import storage
from rrlearn.support.errors import InputError
from rrlearn.support.fingerprint import digest
from rrlearn.tables.notes import Dependence
from rrlearn.tables.summary import TableSummary

SUMMARIES = "data/tables"


def summary_path(table: StudyTable) -> str:
    """Where a run keeps a table's summary, which spares later plans the reading."""
    reading = table.options.model_dump(exclude={"file", "test"})
    code = code_key(["rrlearn.tables.read", "rrlearn.tables.summary"])
    key = digest(table.checksums(), bool(table.test), reading, code)
    return f"{SUMMARIES}/{path_safe(str(table.name))}-{key}.parquet"


def summarize(table: StudyTable, stored: Path) -> TableSummary:
    """A table is read now, so that an error in it stops the run at once."""
    with suppress(InputError):
        summary = TableSummary(**storage.read(stored).record)
        return summary._replace(dependence=Dependence(*summary.dependence))
    from rrlearn.tables.read import read_cases  # late, since it imports pandas

    return TableSummary.of(*read_cases(table.options))


def plan_download(name: str, mirrors: tuple[str, ...]) -> list[Job]:
    """No job for a data set that is installed with the package, unless a mirror is remote."""
    is_bundled = all(file.bundled for file in catalog()[name].files)
    if is_bundled and all(Url(mirror).local_path for mirror in mirrors):
        return []
    settings = {"name": name, "mirrors": mirrors}
    return [Job(rule="download", subject=name, key=digest(builtin_key(name)), settings=settings)]


def builtin_key(name: str, by_group: bool = False) -> str:
    """All known forms of a file give the same table, from whatever URL."""
    entry = catalog()[name]
    files = [(file.sha256[0], file.rows_if_unverified) for file in entry.files]
    layout = entry.model_dump(exclude=set(About.model_fields))
    return digest(name, files, layout, by_group, code_key(["rrlearn.datasets.prepare"]))


def plan_preparation(source: Source, case: int, mirrors: tuple[str, ...]) -> Job:
    """A user's table goes by its values, so that saving it in another format refits nothing."""
    name = source.id.name
    downloads = []
    settings: dict[str, Any] = {"name": name}
    if summary := source.summary:
        checksum = summary.checksums[case]
        key = digest(name, checksum, code_key(["rrlearn.data.dataset"]))
        settings |= {"options": source.options, "dependence": summary.dependence}
        settings |= {"case": case, "checksum": checksum}
    else:
        by_group = source.id.split == BY_GROUP
        key = builtin_key(name, by_group)
        downloads = [job.output for job in plan_download(name, mirrors)]
        settings |= {"mirrors": mirrors, "by_group": by_group}
    return Job(
        rule="prepare",
        subject=path_safe(name),
        key=key,
        inputs={"downloaded": downloads},
        settings=settings,
        seconds=source.seconds_to_prepare,
        mem_mb=2 * source.size.mem_mb,
    )


def plan_folds(source: Source, repeat: Repeat, prepared: Job) -> Job:
    """The folds that all methods share on one repeat."""
    code = code_key(["rrlearn.data.folds"])
    return Job(
        rule="build_folds",
        subject=f"{folder_name(source.id)}/r{repeat.number}",
        key=digest(source.id, prepared.key, repeat.folding, code),
        inputs={"dataset": prepared.output},
        settings={"folding": repeat.folding},
        seconds=0.2,
        mem_mb=source.size.mem_mb,
    )
