"""The files that must be fetched before a study can be planned for good.

Planning reads a study's tables. And the suite's data sets lie in other people's repositories, so a
study goes on without one that has vanished.
"""

from dataclasses import replace

from rrlearn.datasets.catalog import collection
from rrlearn.datasets.download import RAW, is_at_hand
from rrlearn.pipeline.data_jobs import builtin_key
from rrlearn.pipeline.jobs import OUTPUTS, Job, path_safe
from rrlearn.study.names import BY_GROUP
from rrlearn.study.remote_tables import fetch_table
from rrlearn.study.request import Request
from rrlearn.study.schema import StudyTable
from rrlearn.study.sources import dataset_id
from rrlearn.support.errors import InputError
from rrlearn.support.fingerprint import digest


def plan_fetch(request: Request) -> Job:
    """The job that gets all of them. There is nothing to do if its settings name none."""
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
    """The request with the file of each table that will run."""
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
    if name not in collection("suite"):
        return False
    if is_at_hand(name, request.folder / RAW, request.config.mirror):
        return False
    listed = {dataset_id(entry) for block in request.study.blocks for entry in block.datasets}
    keys = [builtin_key(name, each.split == BY_GROUP) for each in listed if each.name == name]
    prepared = (request.folder / OUTPUTS["prepare"].format(f"{name}-{key}") for key in keys)
    return not all(path.exists() for path in prepared)
