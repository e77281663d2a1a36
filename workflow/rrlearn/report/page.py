"""A report's files: index.html, with each table and figure also on its own."""

import base64
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rrlearn.analysis.judge import Judgement
from rrlearn.analysis.tables import table_of
from rrlearn.planning.description import StudyDescription
from rrlearn.report import drawing, exports
from rrlearn.report.blocks import Block, Chart, File, Folded, ReportTable
from rrlearn.report.findings import Findings
from rrlearn.report.folder import Files
from rrlearn.report.sections import (
    answer,
    binarizing,
    candidates,
    claims,
    comparisons,
    cost,
    details,
    dispute,
    errors,
    gains,
    guide,
    importance,
    probabilities,
    provenance,
    questions,
    reading,
)
from rrlearn.report.words import Words

Section = Callable[[Findings, Words], Iterable[Block]]

PAGE = "index.html"
TABLE_SECTIONS: dict[str, Section] = {
    "The candidates": candidates.section,
    "Does binarizing help?": binarizing.section,
    "The probabilities": probabilities.section,
    "Which columns matter": importance.section,
}
RESEARCH_SECTIONS: dict[str, Section] = {
    "The open questions": questions.section,
    "When a round robin is worth it": guide.section,
    "Where each paper holds": dispute.section,
    "The claims": claims.section,
    "The tests": comparisons.section,
    "Error rates": errors.section,
    "Where round robin helps": gains.section,
    "Cost": cost.section,
}
CLOSING_SECTIONS: dict[str, Section] = {
    "Errors by class": details.section,
    "How the data was read": reading.section,
    "How this was made": provenance.section,
}
MAX_PAGE_ROWS = 1000  # of one table; its files hold all


def report_files(findings: Findings, with_downloads: bool = True) -> Files:
    """All but the model. A page without downloads links to no other file."""
    study = findings.study
    words = Words(study)
    drawing.use_style()
    results = findings.results.table.drop(columns=["method", "loss", "small_class_rows"])
    judged = findings.claims if study.is_research else table_of([], Judgement)
    files: Files = {
        "tables/results.csv": exports.to_csv(results),
        "tables/claims.csv": exports.to_csv(judged),
    }
    sections = []
    for title, section in sections_of(study).items():
        blocks = [_export(block, words, files) for block in section(findings, words)]
        if blocks:
            anchor = re.sub(r"\W+", "-", title.lower()).strip("-")
            sections.append({"title": title, "id": anchor, "blocks": blocks})
    latex_tables = [Path(name).name for name in files if name.endswith(".tex")]
    files["tables/all.tex"] = exports.latex_document(latex_tables)
    files[PAGE] = _page(study, sections, with_downloads)
    return files


def sections_of(study: StudyDescription) -> dict[str, Section]:
    """In the order in which a reader asks."""
    return {
        "The answer": answer.section,
        **(TABLE_SECTIONS if study.recommends else {}),
        **(RESEARCH_SECTIONS if study.is_research else {}),
        **CLOSING_SECTIONS,
    }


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


def _page(study: StudyDescription, sections: list[dict[str, Any]], with_downloads: bool) -> str:
    templates = Environment(
        loader=PackageLoader("rrlearn.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    title = study.title or f"How to split the classes in “{study.name}”"
    return templates.get_template("report.html").render(
        title=title, sections=sections, downloads=with_downloads, has_claims=study.is_research
    )
