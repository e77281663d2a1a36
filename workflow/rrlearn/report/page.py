"""A report's files: index.html, with each table and figure also on its own."""

import base64
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rrlearn.analysis.findings import Findings
from rrlearn.report import drawing, exports, latex
from rrlearn.report.blocks import Block, Chart, File, Folded, PairPicker, ReportTable
from rrlearn.report.sections import (
    answer,
    constant,
    details,
    idea,
    overview,
    picker,
    provenance,
    reading,
)
from rrlearn.report.sections.research import (
    claims,
    comparisons,
    cost,
    dispute,
    errors,
    gains,
    guide,
    leaderboard,
    questions,
    sweeps,
)
from rrlearn.report.sections.table import binarizing, budget, candidates, importance, probabilities
from rrlearn.report.words import Words
from rrlearn.study.description import StudyDescription
from rrlearn.study.stored import RESULTS
from rrlearn.support.archives import Files

Section = Callable[[Findings, Words], Iterable[Block]]

PAGE = "index.html"
MODEL = "model.rrl"
OPENING_SECTIONS: dict[str, Section] = {
    "The answer": answer.section,
    "The idea": idea.section,
}
TABLE_SECTIONS: dict[str, Section] = {
    "The candidates": candidates.section,
    "The race": budget.section,
    "Does binarizing help?": binarizing.section,
    "The probabilities": probabilities.section,
    "Which columns matter": importance.section,
}
RESEARCH_SECTIONS: dict[str, Section] = {
    "The sweep": sweeps.section,
    "All methods, ranked": leaderboard.section,
    "The whole experiment": overview.section,
    "The open questions": questions.section,
    "When a round robin is worth it": guide.section,
    "Where each paper holds": dispute.section,
    "The claims": claims.section,
    "The tests": comparisons.section,
    "The results on each data set": errors.section,
    "Where round robin helps": gains.section,
    "Cost": cost.section,
}
CLOSING_SECTIONS: dict[str, Section] = {
    "Compare any two methods": picker.section,
    "Constant binary models": constant.section,
    "Errors by class": details.section,
    "How the data was read": reading.section,
    "How this was made": provenance.section,
}
MAX_PAGE_ROWS = 1000  # of one table; its files hold all


def render(findings: Findings, model: bytes | None = None, alone: bool = False) -> Files:
    """The page with its files, or the page alone, which then links to none."""
    study = findings.study
    drawing.use_style(for_a_paper=study.is_research)
    export = _Export(Words(study))
    files = export.files
    files["tables/results.csv"] = exports.to_csv(exports.results_table(findings.results.table))
    if study.is_research:
        files["tables/claims.csv"] = exports.to_csv(findings.claims)
    sections = []
    for title, section in sections_of(study).items():
        blocks = list(map(export.block, section(findings, export.words)))
        if blocks:
            anchor = re.sub(r"\W+", "-", title.lower()).strip("-")
            sections.append({"title": title, "id": anchor, "blocks": blocks})
    latex_tables = [Path(name).name for name in files if name.endswith(".tex")]
    files["tables/all.tex"] = latex.latex_document(latex_tables)
    if model:
        files[MODEL] = model
    if alone:
        files.clear()
    else:
        files[RESULTS] = findings.stored.to_bytes()
    files[PAGE] = _page(study, sections, linked=set(files))
    return {name: own.encode() if isinstance(own, str) else own for name, own in files.items()}


def sections_of(study: StudyDescription) -> dict[str, Section]:
    """In the order in which a reader asks."""
    return {
        **OPENING_SECTIONS,
        **(TABLE_SECTIONS if study.recommends else {}),
        **(RESEARCH_SECTIONS if study.is_research else {}),
        **CLOSING_SECTIONS,
    }


@dataclass
class _Export:
    """Gathers the blocks' files, and gives what the template needs of each block."""

    words: Words
    files: dict[str, str | bytes] = field(default_factory=dict)

    def block(self, block: Block) -> dict[str, Any]:
        shown: dict[str, Any] = {"kind": type(block).__name__}
        if isinstance(block, str):
            return shown | {"text": block}
        shown |= vars(block)
        if isinstance(block, ReportTable):
            shown |= self._table(block)
        elif isinstance(block, Chart):
            shown |= self._chart(block)
        elif isinstance(block, PairPicker):
            shown["data"] = vars(block)
        elif isinstance(block, File):
            self.files[block.name] = block.content
        elif isinstance(block, Folded):
            shown["blocks"] = list(map(self.block, block.blocks))
        return shown

    def _table(self, table: ReportTable) -> dict[str, Any]:
        grid = table.grid(self.words)
        self.files[f"tables/{table.name}.csv"] = exports.to_csv(table.frame)
        self.files[f"tables/shown/{table.name}.csv"] = exports.as_shown(grid)
        self.files[f"tables/{table.name}.tex"] = latex.to_latex(table.name, table.caption, grid)
        return {
            "headings": grid.headings,
            "numeric": grid.numeric_columns(),
            "rows": grid.rows[:MAX_PAGE_ROWS],
            "count": len(grid.rows),
        }

    def _chart(self, chart: Chart) -> dict[str, Any]:
        figure = chart.draw(drawing.NARROW if chart.is_compact else drawing.WIDE)
        svg = drawing.save(figure, "svg")
        self.files[f"figures/{chart.name}.svg"] = svg
        self.files[f"figures/{chart.name}.pdf"] = drawing.save(figure, "pdf")
        narrow = b"" if chart.is_compact else drawing.save(chart.draw(drawing.NARROW), "svg")
        return {"svg": base64.b64encode(svg).decode(), "narrow": base64.b64encode(narrow).decode()}


def _page(study: StudyDescription, sections: list[dict[str, Any]], linked: set[str]) -> str:
    templates = Environment(
        loader=PackageLoader("rrlearn.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    question = "Which model to use for" if study.recommends else "How to split the classes in"
    return templates.get_template("report.html").render(
        title=study.title or f"{question} “{study.name}”",
        sections=sections,
        linked=linked,
        is_research=study.is_research,
    )
