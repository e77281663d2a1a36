"""The report's folder, which may also hold files of the user's."""

from pathlib import Path

from rrlearn.planning.report_record import PATTERN, ReportRecord
from rrlearn.support.files import atomic

Files = dict[str, str | bytes]  # by their paths within the folder


def replace_report(folder: Path, files: Files) -> None:
    """Write a report's files, and leave nothing of an earlier one that could be taken for them."""
    _delete_earlier_reports(folder.resolve())
    for name, content in files.items():
        with atomic(folder / name) as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def _delete_earlier_reports(folder: Path) -> None:
    records = [path for path in folder.glob(PATTERN) if path.is_file()]
    for record in records:
        for name in ReportRecord.load(record).files:
            path = folder / name
            # A record may come with a folder from elsewhere, so it is trusted only within that.
            if path.is_file() and path.parent.resolve().is_relative_to(folder):
                path.unlink()
    for record in records:
        record.unlink(missing_ok=True)
