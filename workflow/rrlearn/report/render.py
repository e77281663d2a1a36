"""The rendering job: index.html, with each table and figure also as files."""

import base64
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rrlearn.planning.description import StoredPredictions, StudyDescription
from rrlearn.planning.report_record import ReportRecord
from rrlearn.report import drawing, exports
from rrlearn.report.blocks import Block, Chart, File, Folded, ReportTable
from rrlearn.report.findings import Findings
from rrlearn.report.folder import Files, replace_report
from rrlearn.report.sections import (
    answer,
    claims,
    comparisons,
    cost,
    details,
    dispute,
    errors,
    gains,
    guide,
    provenance,
    questions,
    reading,
    recommendation,
)
from rrlearn.report.words import Words
from rrlearn.support import storage

# In the order in which a reader asks.
SECTIONS = {
    "The answer": answer.section,
    "The candidates": recommendation.section,
    "The open questions": questions.section,
    "When a round robin is worth it": guide.section,
    "Where each paper holds": dispute.section,
    "The claims": claims.section,
    "The tests": comparisons.section,
    "Error rates": errors.section,
    "Where round robin helps": gains.section,
    "Cost": cost.section,
    "Errors by class": details.section,
    "How the data was read": reading.section,
    "How this was made": provenance.section,
}
MAX_PAGE_ROWS = 1000  # of one table; its files hold all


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
    words = Words(study)
    drawing.use_style()

    results = findings.results.table.drop(columns=["method", "loss", "small_class_rows"])
    files["tables/results.csv"] = exports.to_csv(results)
    files["tables/claims.csv"] = exports.to_csv(findings.claims)
    sections = []
    for title, section in SECTIONS.items():
        blocks = [_export(block, words, files) for block in section(findings, words)]
        if blocks:
            anchor = re.sub(r"\W+", "-", title.lower())
            sections.append({"title": title, "id": anchor, "blocks": blocks})
    latex_tables = [Path(name).name for name in files if name.endswith(".tex")]
    files["tables/all.tex"] = exports.latex_document(latex_tables)
    files[page.name] = _page(study, sections)

    summary = ReportRecord(answer.in_one_sentence(findings, words), tuple(files), tuple(stored))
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


def _export(block: Block, words: Words, files: Files) -> dict[str, Any]:
    """Add a block's files, and give what the template needs of it."""
    shown: dict[str, Any] = {"kind": type(block).__name__}
    if isinstance(block, str):
        return shown | {"text": block}
    shown |= vars(block)
    if isinstance(block, ReportTable):
        grid = block.grid(words)
        files[f"tables/{block.name}.csv"] = exports.to_csv(block.frame)
        files[f"tables/{block.name}.tex"] = exports.to_latex(block.name, block.caption, grid)
        shown["headings"] = grid.headings
        shown["numeric"] = grid.numeric_columns()
        shown["rows"] = grid.rows[:MAX_PAGE_ROWS]
        shown["count"] = len(grid.rows)
    elif isinstance(block, Chart):
        saved = drawing.save(shown.pop("figure"))
        for kind, content in saved.items():
            files[f"figures/{block.name}.{kind}"] = content
        shown["svg"] = base64.b64encode(saved["svg"]).decode()
    elif isinstance(block, File):
        files[block.name] = block.content
    elif isinstance(block, Folded):
        shown["blocks"] = [_export(inner, words, files) for inner in block.blocks]
    return shown


def _page(study: StudyDescription, sections: list[dict[str, Any]]) -> str:
    templates = Environment(
        loader=PackageLoader("rrlearn.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    title = study.title or f"How to split the classes in “{study.name}”"
    return templates.get_template("report.html").render(title=title, sections=sections)
