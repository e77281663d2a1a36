"""The report's folder, which may also hold files of the user's."""

import hashlib
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from rrlearn.report.record import PATTERN, ReportRecord, records_in
from rrlearn.support.archives import Files
from rrlearn.support.errors import InputError
from rrlearn.support.files import atomic, sha256


def with_record(files: Files, record: ReportRecord, key: str = 16 * "0") -> Files:
    """The files of a report, and the record that lists them."""
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    listing = record.model_copy(update={"sha256": checksums})
    return {f".report-{key}": listing.model_dump_json(indent=1).encode(), **files}


def replace_report(folder: Path, files: Files) -> None:
    """Write what `with_record` gave. The earlier report stays whole until all is on the disk."""
    earlier = _own_files(folder, files)
    for name, content in files.items():
        path = folder / name
        if path.exists() and name not in earlier and path.read_bytes() != content:
            raise InputError(
                f"The report would replace {path}, which rrlearn did not write, or which has been "
                "changed since. Move or delete it, or set the option 'name'."
            )
    with ExitStack() as renamings:  # which happen in reverse, and so the record's last
        for name, content in files.items():
            renamings.enter_context(atomic(folder / name)).write_bytes(content)
    for name in sorted(earlier - files.keys(), reverse=True):
        (folder / name).unlink()


def _own_files(folder: Path, replaced: Iterable[str]) -> set[str]:
    """The files that rrlearn wrote, and that nobody has changed since."""
    own = {path.name for path in folder.glob(PATTERN)}
    for record in records_in(folder):
        if record.sha256 is None:
            own.update(replaced)
        for name, checksum in (record.sha256 or {}).items():
            path = folder / name
            # A record may come with a folder from elsewhere, so it is trusted only within that.
            is_inside = path.parent.resolve().is_relative_to(folder.resolve())
            if is_inside and path.is_file() and sha256(path) == checksum:
                own.add(name)
    return own
