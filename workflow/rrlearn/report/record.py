"""The two records in a report's folder: of the report there, and of the latest run."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from rrlearn.support.files import sha256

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
    """There are two only if the replacing of a report was cut short."""
    return [ReportRecord.load(path) for path in folder.glob(PATTERN)]


class LastRun(BaseModel):
    """It tells whose a report's folder is, and which cached results `rrlearn clean` keeps."""

    format: int = 1
    source: str  # the study file, or the user's table
    jobs: list[tuple[str, str]]  # each one's rule and name

    @classmethod
    def load(cls, folder: Path) -> "LastRun | None":
        """None if the record is absent or damaged."""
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
    """They lie in a file of their own. Without it, the listed files count as they are now."""
    if checksums := checksums_in(folder):
        return checksums
    names = stored.get("files", ())
    return {name: sha256(folder / name) for name in names if (folder / name).is_file()} or None


def is_of_a_run(report: Path) -> bool:
    """Whether a run made the folder, so that a cache stands behind it."""
    return (report / LAST_RUN).exists() or any(each.predictions for each in records_in(report))
