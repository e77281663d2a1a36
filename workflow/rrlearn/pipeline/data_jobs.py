"""The jobs that fetch a data set's files, and lead from those to its folds.

Planning reads a study's tables. And the suite's data sets lie in other people's repositories, so a
study goes on without one that has vanished.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rrlearn.data.builtin.catalog import About, Records, catalog, collection, table_checksum
from rrlearn.data.builtin.download import RAW, is_at_hand
from rrlearn.data.dataset import Dataset
from rrlearn.data.reader.notes import Dependence, TableSummary
from rrlearn.data.urls import Url
from rrlearn.pipeline.jobs import OUTPUTS, Job, folder_name, handed_over, path_safe
from rrlearn.pipeline.keys import code_key
from rrlearn.study.names import BY_GROUP
from rrlearn.study.remote_tables import fetch_table
from rrlearn.study.request import Request
from rrlearn.study.schema import StudyTable
from rrlearn.study.sources import Repeat, Source, dataset_id
from rrlearn.support import storage
from rrlearn.support.errors import InputError
from rrlearn.support.fingerprint import digest

SUMMARIES = "data/tables"


def summary_path(table: StudyTable) -> str:
    """Return the path of a table's summary, which spares later plans the reading."""
    reading = table.options.model_dump(exclude={"file", "test"})
    code = code_key(["rrlearn.data.reader.read", "rrlearn.data.reader.notes"])
    key = digest(table.checksums(), bool(table.test), reading, code)
    return f"{SUMMARIES}/{path_safe(str(table.name))}-{key}.parquet"


class UserTables:
    """Reads each of a user's tables at most once in a run, and only if its summary is not stored.

    That happens in planning, so that an error in a table stops the run at once.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.summaries: dict[str, TableSummary] = {}  # by the paths to keep them at
        self._cases: dict[str, Dataset] = {}  # that were read, by their checksums

    def summarize(self, table: StudyTable) -> TableSummary:
        """Give a table's summary."""
        path = summary_path(table)
        if path not in self.summaries:
            self.summaries[path] = self._stored(path) or self._read(table)
        return self.summaries[path]

    def keep(self, jobs: list[Job]) -> None:
        """Store the summaries, and each case that one of these jobs will prepare."""
        for path, summary in self.summaries.items():
            storage.write(self._folder / path, {}, summary._asdict())
        for job in jobs:
            if job.rule == "prepare" and not (self._folder / job.output).exists():
                data = self._cases.get(job.settings.get("checksum", ""))
                if data:
                    replace(data, notes={}).save(handed_over(self._folder / job.output))
        self._cases.clear()

    def _stored(self, path: str) -> TableSummary | None:
        with suppress(InputError):
            summary = TableSummary(**storage.read(self._folder / path).record)
            return summary._replace(dependence=Dependence(*summary.dependence))
        return None

    def _read(self, table: StudyTable) -> TableSummary:
        from rrlearn.data.reader.read import read_cases  # late, since it imports pandas

        cases = read_cases(table.options)
        summary = TableSummary.of(*cases)
        self._cases |= dict(zip(summary.checksums, cases.datasets, strict=True))
        return summary


def plan_download(name: str, mirrors: tuple[str, ...]) -> list[Job]:
    """Plan a data set's download. One that is installed needs none, unless a mirror is remote."""
    is_bundled = all(file.bundled for file in catalog()[name].files)
    if is_bundled and all(Url(mirror).local_path for mirror in mirrors):
        return []
    settings = {"name": name, "mirrors": mirrors}
    return [Job(rule="download", subject=name, key=digest(builtin_key(name)), settings=settings)]


def builtin_key(name: str, by_group: bool = False) -> str:
    """Key a built-in data set by its table's checksum, so that no edit to a reader refits it.

    Only an entry without a checksum goes by the code that parses it.
    """
    entry = catalog()[name]
    files = [(file.sha256[0], file.rows_if_unverified) for file in entry.files]
    layout = entry.model_dump(exclude=set(About.model_fields))
    parser = "records" if isinstance(entry, Records) else "prepare"
    content = table_checksum(name, by_group) or code_key([f"rrlearn.data.builtin.{parser}"])
    return digest(name, files, layout, by_group, content, code_key(["rrlearn.data.dataset"]))


def plan_preparation(source: Source, case: int, mirrors: tuple[str, ...]) -> Job:
    """Plan the parsing. A user's table is keyed by its values, and not by its file's format."""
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
    """Plan the folds that all methods share on one repeat."""
    code = code_key(["rrlearn.data.dataset"])
    return Job(
        rule="build_folds",
        subject=f"{folder_name(source.id)}/r{repeat.number}",
        key=digest(source.id, prepared.key, repeat.folding, code),
        inputs={"dataset": [prepared.output]},
        settings={"folding": repeat.folding},
        seconds=0.2,
        mem_mb=source.size.mem_mb,
    )


def plan_fetch(request: Request) -> Job:
    """Plan the job that fetches what is lacking. If its settings name nothing, it is not run."""
    config = request.config
    listed = (dataset_id(entry).name for block in request.study.blocks for entry in block.datasets)
    trains = any(block.methods for block in request.study.blocks)
    datasets = [name for name in dict.fromkeys(listed) if request.wants(name) and trains]
    tables = [table for table in request.study.tables if request.wants(table.name)]
    lacking = [name for name in datasets if _is_lacking(name, request)]
    return Job(
        rule="fetch",
        subject=path_safe(request.report.name),
        key=digest(datasets, [table.model_dump() for table in tables], config.mirror),
        settings={
            "tables": [table for table in tables if not _is_here(table, request)],
            "datasets": [] if config.partial else lacking,
            "mirrors": config.mirror,
            "has_others": bool(tables) or lacking != datasets,
        },
    )


def with_files(request: Request) -> Request:
    """Return the request with the file of each table that will run."""
    tables = tuple(
        fetch_table(table, request.folder / RAW, None) if request.wants(table.name) else table
        for table in request.study.tables
    )
    return replace(request, study=request.study.model_copy(update={"tables": tables}))


def _is_here(table: StudyTable, request: Request) -> bool:
    try:
        fetch_table(table, request.folder / RAW, None)
    except InputError:
        return False
    return True


def _is_lacking(name: str, request: Request) -> bool:
    if name not in catalog() or name in collection("papers"):
        return False
    if is_at_hand(name, request.folder / RAW, request.config.mirror):
        return False
    listed = {dataset_id(entry) for block in request.study.blocks for entry in block.datasets}
    keys = [
        builtin_key(name, dataset.split == BY_GROUP) for dataset in listed if dataset.name == name
    ]
    prepared = (request.folder / OUTPUTS["prepare"].format(f"{name}-{key}") for key in keys)
    return not all(path.exists() for path in prepared)
