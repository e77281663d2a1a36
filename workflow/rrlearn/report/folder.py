"""The report's folder, which may also hold files of the user's."""

import hashlib
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from rrlearn.automl.run import MODEL
from rrlearn.report.record import CHECKSUMS, PATTERN, ReportRecord, checksums_in, records_in
from rrlearn.study.description import StudyDescription, UserTable
from rrlearn.study.stored import RESULTS, read_description
from rrlearn.support.archives import Files
from rrlearn.support.callers import fix
from rrlearn.support.errors import InputError
from rrlearn.support.files import atomic, sha256


def with_record(files: Files, record: ReportRecord, key: str = 16 * "0") -> Files:
    """The files of a report, and the record that lists them."""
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
    """A target may have been renamed. It then has a class of the earlier one, which is gone."""
    name = earlier.notes["options"]["target"].casefold()
    if name == table.notes["options"]["target"].casefold():
        return True
    other_columns = [*table.notes["columns"], *table.notes["left_out"]]
    shares_a_class = not table.notes["classes"].keys().isdisjoint(earlier.notes["classes"])
    return shares_a_class and name not in map(str.casefold, other_columns)


def _elsewhere() -> str:
    return fix("set the option 'name'", otherwise="write to another folder")


def _own_files(folder: Path, replaced: Iterable[str]) -> set[str]:
    """The files that rrlearn wrote, and that nobody has changed since."""
    own = {path.name for path in (*folder.glob(PATTERN), *folder.glob(CHECKSUMS))}
    for checksums in (checksums_in(folder), *(record.sha256 for record in records_in(folder))):
        if checksums is None:
            own.update(replaced)
        for name, checksum in (checksums or {}).items():
            path = folder / name
            # A record may come with a folder from elsewhere, so it is trusted only within that.
            is_inside = path.parent.resolve().is_relative_to(folder.resolve())
            if is_inside and path.is_file() and sha256(path) == checksum:
                own.add(name)
    return own
