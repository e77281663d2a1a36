"""The report's folder, which may also hold files of the user's."""

from pathlib import Path

from rrlearn.planning.report_files import own_files, record_files
from rrlearn.planning.report_record import PATTERN
from rrlearn.support.files import atomic

Files = dict[str, str | bytes]  # by their paths within the folder


def replace_report(folder: Path, files: Files) -> None:
    """Write a report's files, and leave nothing of an earlier one that could be taken for them."""
    for name in own_files(folder, replaced=files):
        (folder / name).unlink()
    for record in folder.glob(PATTERN):
        record.unlink()
    contents = {name: _as_bytes(content) for name, content in files.items()}
    record_files(folder, contents)
    for name, content in contents.items():
        with atomic(folder / name) as scratch:
            scratch.write_bytes(content)


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
