"""The rendering job: it writes the report into its folder."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from rrlearn.planning.description import StoredPredictions, StudyDescription
from rrlearn.planning.report_record import ReportRecord
from rrlearn.report.findings import Findings
from rrlearn.report.folder import Files, replace_report
from rrlearn.report.page import report_files
from rrlearn.report.sections import answer
from rrlearn.report.words import Words
from rrlearn.support import storage


def render(
    *,
    model: Path | list[Path],
    page: Path,
    record: Path,
    study: StudyDescription,
    stored: Sequence[StoredPredictions] = (),
    **tables: Path | list[Path],
) -> None:
    """Write the report.

    Parameters
    ----------
    model
        The recommended model, or an empty list if the study recommends none.
    page
        Where to write index.html. The report's other files go into the same folder.
    record
        Where to write the `ReportRecord`, once all else is in place.
    study
        The study's description.
    stored
        The files of predictions, which the record lists for `load_predictions`.
    **tables
        The file or files of each table in `Findings`.
    """
    files: Files = {}
    for path in _as_list(model):
        files["model.rrl"] = _whole_archive(path)
    findings = Findings.read(study, {name: _as_list(paths) for name, paths in tables.items()})
    files |= report_files(findings)
    conclusion = answer.in_one_sentence(findings, Words(study))
    summary = ReportRecord(conclusion, tuple(files), tuple(stored))
    replace_report(page.parent, files)
    summary.save(record)


def _as_list(paths: Path | list[Path]) -> list[Path]:
    return [paths] if isinstance(paths, Path) else list(paths)


def _whole_archive(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            broken_member = archive.testzip()
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise storage.damaged(path) from error
    if broken_member is not None:
        raise storage.damaged(path)
    return path.read_bytes()
