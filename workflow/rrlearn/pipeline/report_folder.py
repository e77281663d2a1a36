"""A report's folder, which may also hold files of the user's, and the records of what is ours."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from rrlearn.automl.run import MODEL
from rrlearn.study.description import RESULTS, StudyDescription, UserTable, read_description
from rrlearn.support.errors import InputError
from rrlearn.support.files import Files, atomic, sha256
from rrlearn.support.messages import fix

FORMAT = 2
PATTERN = ".report-" + 16 * "[0-9a-f]"  # the name ends in the key of the report's job
# A copy of the record's checksums. Snakemake may delete the record, which is one of its outputs.
CHECKSUMS = ".files.json"
LAST_RUN = ".plan.json"


class StoredPredictions(NamedTuple):
    """A file of predictions, with the names that one study gives to what it holds."""

    file: str  # relative to the working folder
    dataset: str
    method: str
    repeat: int


class ReportRecord(BaseModel):
    """What a report says in short, and what belongs to it."""

    format: int = FORMAT
    answer: str = ""
    # Of each of its files, by their paths within the folder. The first reports listed none.
    sha256: dict[str, str] | None = {}
    predictions: list[StoredPredictions] = []
    keys: list[str] = []  # of all jobs that it stands on

    @classmethod
    def load(cls, path: Path) -> "ReportRecord":
        """Read a record. One that is absent or damaged counts as empty."""
        stored = _read_json(path)
        if path.exists() and stored.get("format") != FORMAT:
            stored |= {"format": FORMAT, "sha256": _checksums_of_format_1(path.parent, stored)}
        try:
            return cls.model_validate(stored)
        except ValidationError:
            return cls()


def records_in(folder: Path) -> list[ReportRecord]:
    """Read a folder's records. There are two only if the replacing of a report was cut short."""
    return [ReportRecord.load(path) for path in folder.glob(PATTERN)]


class LastRun(BaseModel):
    """It tells whose a report's folder is, and which cached results `rrlearn clean` keeps."""

    format: int = 1
    source: str  # the study file, or the user's table
    jobs: list[tuple[str, str]]  # each one's rule and name

    @classmethod
    def load(cls, folder: Path) -> "LastRun | None":
        """Read the record, or return None if it is absent or damaged."""
        try:
            return cls.model_validate(_read_json(folder / LAST_RUN))
        except ValidationError:
            return None


def checksums_in(folder: Path) -> dict[str, str]:
    """Read the copy of the checksums of a report's files."""
    checksums = _read_json(folder / CHECKSUMS).get("sha256")
    return checksums if isinstance(checksums, dict) else {}


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def _checksums_of_format_1(folder: Path, stored: dict[str, Any]) -> dict[str, str] | None:
    """Read the checksums from their own file. Without it, the listed files count as they are."""
    if checksums := checksums_in(folder):
        return checksums
    names = stored.get("files", ())
    return {name: sha256(folder / name) for name in names if (folder / name).is_file()} or None


def is_of_a_run(report: Path) -> bool:
    """Tell whether a run made the folder, so that a cache stands behind it."""
    return (report / LAST_RUN).exists() or any(record.predictions for record in records_in(report))


def with_record(files: Files, record: ReportRecord, key: str = 16 * "0") -> Files:
    """Add to a report's files the record that lists them."""
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    listing = record.model_copy(update={"sha256": checksums})
    return {
        f".report-{key}": listing.model_dump_json(indent=1).encode(),
        CHECKSUMS: listing.model_dump_json(include={"sha256"}, indent=1).encode(),
        **files,
    }


def replace_report(folder: Path, files: Files) -> None:
    """Write what `with_record` gave. The earlier report stays whole until all is on the disk."""
    earlier = _own_files(folder, files)
    for name, content in files.items():
        path = folder / name
        if path.exists() and name not in earlier and path.read_bytes() != content:
            raise InputError(
                f"The report would replace {path}, which rrlearn did not write, or which has been "
                f"changed since. Move or delete it, or {_elsewhere()}."
            )
    with ExitStack() as renamings:  # which happen in reverse, and so the record's last
        for name, content in files.items():
            renamings.enter_context(atomic(folder / name)).write_bytes(content)
    for name in sorted(earlier - files.keys(), reverse=True):
        (folder / name).unlink()


def check_model_is_tested(folder: Path) -> None:
    """Refuse a report's folder whose model is not the one that its report is about."""
    path = folder / MODEL
    written = {(record.sha256 or {}).get(MODEL) for record in records_in(folder)} - {None}
    if written and path.is_file() and sha256(path) not in written:
        raise InputError(
            f"{path} has been changed or replaced since its report was written, so the report's "
            "figures do not hold for it. Move or delete it, and then try again."
        )


def check_purpose(folder: Path, study: StudyDescription) -> None:
    """Refuse to replace a report whose model predicts something that this study does not."""
    if not ((folder / MODEL).is_file() and (folder / RESULTS).is_file()):
        return
    for earlier in read_description(folder / RESULTS).user_tables.values():
        if not any(_has_same_target(table, earlier) for table in study.user_tables.values()):
            raise InputError(
                f"{folder} holds a model of '{earlier.notes['options']['target']}', which would "
                f"be lost. Move or delete that folder, or {_elsewhere()}."
            )


def _has_same_target(table: UserTable, earlier: UserTable) -> bool:
    """Tell whether the target is the earlier one. If renamed, it keeps one of the classes."""
    name = earlier.notes["options"]["target"].casefold()
    if name == table.notes["options"]["target"].casefold():
        return True
    other_columns = [*table.notes["columns"], *table.notes["left_out"]]
    shares_a_class = not table.notes["classes"].keys().isdisjoint(earlier.notes["classes"])
    return shares_a_class and name not in map(str.casefold, other_columns)


def _elsewhere() -> str:
    return fix("set the option 'name'", otherwise="write to another folder")


def _own_files(folder: Path, replaced: Iterable[str]) -> set[str]:
    """List the files that rrlearn wrote, and that nobody has changed since."""
    ours = {path.name for path in (*folder.glob(PATTERN), *folder.glob(CHECKSUMS))}
    for checksums in (checksums_in(folder), *(record.sha256 for record in records_in(folder))):
        if checksums is None:
            ours.update(replaced)
        for name, checksum in (checksums or {}).items():
            path = folder / name
            # A record may come with a folder from elsewhere, so it is trusted only within that.
            is_inside = path.parent.resolve().is_relative_to(folder.resolve())
            if is_inside and path.is_file() and sha256(path) == checksum:
                ours.add(name)
    return ours
