"""The jobs that lead from a data set's files to its folds."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rrlearn.data.dataset import Dataset
from rrlearn.datasets.catalog import About, catalog, table_checksum
from rrlearn.datasets.urls import Url
from rrlearn.evaluation.keys import code_key
from rrlearn.pipeline.jobs import Job, folder_name, handed_over, path_safe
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
        from rrlearn.tables.read import read_cases  # late, since it imports pandas

        cases = read_cases(table.options)
        summary = TableSummary.of(*cases)
        self._cases |= dict(zip(summary.checksums, cases.datasets, strict=True))
        return summary


def plan_download(name: str, mirrors: tuple[str, ...]) -> list[Job]:
    """No job for a data set that is installed with the package, unless a mirror is remote."""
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
    content = table_checksum(name, by_group) or code_key(["rrlearn.datasets.prepare"])
    return digest(name, files, layout, by_group, content, code_key(["rrlearn.data.dataset"]))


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
        inputs={"dataset": [prepared.output]},
        settings={"folding": repeat.folding},
        seconds=0.2,
        mem_mb=source.size.mem_mb,
    )
