"""The record of the files that rrlearn wrote into a report's folder. All others are the user's."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from rrlearn.planning.report_record import PATTERN, ReportRecord
from rrlearn.support.errors import InputError
from rrlearn.support.files import sha256, write_text

FILE_NAME = ".files.json"
FORMAT = 1


def record_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Note these files before they are written, so that an interrupted job leaves no stranger."""
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    write_text(folder / FILE_NAME, json.dumps({"format": FORMAT, "sha256": checksums}, indent=1))


def own_files(folder: Path, replaced: Iterable[str]) -> set[str]:
    """The files that rrlearn wrote, and that nobody has changed since.

    Parameters
    ----------
    folder
        The report's folder.
    replaced
        The files that are about to be written or deleted, relative to that folder.

    Raises
    ------
    InputError
        If one of `replaced` exists, and is not among those files.
    """
    existing = [name for name in replaced if (folder / name).exists()]
    if (folder / FILE_NAME).exists():
        checksums = _read_checksums(folder / FILE_NAME)
        inside = _inside(folder, checksums)
        own = {name for name in inside if sha256(folder / name) == checksums[name]}
    else:
        own = _inside(folder, _of_earlier_releases(folder, existing))
    for name in existing:
        if name not in own:
            raise InputError(
                f"The report would replace {folder / name}, which rrlearn did not write, or which "
                "has been changed since. Move or delete it, or set the option 'name'."
            )
    return own


def _read_checksums(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8"))["sha256"])
    except (ValueError, KeyError, TypeError):
        return {}


def _of_earlier_releases(folder: Path, existing: list[str]) -> list[str]:
    """Their reports have no checksums. Version 1.0.0 marked the folder, and listed no files."""
    records = [ReportRecord.load(path) for path in folder.glob(PATTERN)]
    return [name for record in records for name in record.files or existing]


def _inside(folder: Path, names: Iterable[str]) -> set[str]:
    """A record may come with a folder from elsewhere, so it is trusted only within that."""
    files = {name: folder / name for name in names if (folder / name).is_file()}
    root = folder.resolve()
    return {name for name, path in files.items() if path.parent.resolve().is_relative_to(root)}
