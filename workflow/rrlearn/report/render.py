"""The rendering jobs, which write a report into its folder."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from rrlearn.planning.description import StoredPredictions, StudyDescription
from rrlearn.planning.report_record import ReportRecord
from rrlearn.report.exports import to_csv
from rrlearn.report.findings import Findings
from rrlearn.report.folder import Files, replace_report
from rrlearn.report.page import report_files
from rrlearn.report.sections import answer
from rrlearn.report.words import Words
from rrlearn.support import storage
from rrlearn.support.files import write_text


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
    model_file = next(map(_whole_archive, _as_list(model)), None)
    findings = _read(study, tables)
    files = report_files(findings, model_file)
    conclusion = answer.in_one_sentence(findings, Words(study))
    summary = ReportRecord(conclusion, tuple(files), tuple(stored))
    replace_report(page.parent, files)
    summary.save(record)


def render_reference(
    *, page: Path, kept: list[Path], study: StudyDescription, **tables: Path | list[Path]
) -> None:
    """Write the `page` for a repository, which links only to the few files that are `kept`."""
    folder = page.parent
    names = [path.relative_to(folder).as_posix() for path in kept]
    findings = _read(study, tables)
    # A study that names no comparison has no such table.
    files: Files = {"tables/comparisons.csv": to_csv(findings.comparisons)}
    for name, content in (files | report_files(findings, only=names)).items():
        write_text(folder / name, str(content))


def _read(study: StudyDescription, tables: dict[str, Path | list[Path]]) -> Findings:
    return Findings.read(study, {name: _as_list(paths) for name, paths in tables.items()})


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
