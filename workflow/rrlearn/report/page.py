"""A report's files: index.html in its layers, with each table and figure also on its own."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rrlearn.analysis.findings import Findings
from rrlearn.report import drawing, explorer, exports, latex
from rrlearn.report.blocks import Block, Chart, File, Folded, ReportTable
from rrlearn.report.record import MODEL
from rrlearn.report.sections import provenance
from rrlearn.report.sections.research import (
    answer,
    claims,
    classes,
    comparisons,
    cost,
    leaderboard,
    sweeps,
)
from rrlearn.report.sections.table import (
    binarizing,
    candidates,
    importance,
    mistakes,
    probabilities,
    recommendation,
)
from rrlearn.report.terms import Glossary
from rrlearn.report.words import Words
from rrlearn.study.description import StudyDescription
from rrlearn.study.stored import RESULTS
from rrlearn.support.archives import Files

Section = Callable[[Findings, Words], Iterable[Block]]

PAGE = "index.html"
GENERATOR = b'<meta name="generator" content="rrlearn">'
TABLE_EVIDENCE: dict[str, Section] = {
    "The model and its rivals": candidates.section,
    "Where the model fails": mistakes.section,
    "The probabilities": probabilities.section,
    "Which columns matter": importance.section,
    "Does splitting the classes help?": binarizing.section,
}
RESEARCH_EVIDENCE: dict[str, Section] = {
    "The experiments": sweeps.section,
    "The comparisons": comparisons.section,
    "All methods, ranked": leaderboard.section,
    "By the number of classes": classes.section,
    "The papers": claims.section,
    "Cost": cost.section,
}


def layers_of(study: StudyDescription) -> dict[str, dict[str, Section]]:
    """The sections of each layer, by their titles."""
    evidence = TABLE_EVIDENCE if study.recommends else {}
    return {
        "The answer": {"": recommendation.section if study.recommends else answer.section},
        "The evidence": evidence | (RESEARCH_EVIDENCE if study.is_research else {}),
        "Explorer": {"": explorer.section},
        "How this was made": {"": provenance.section},
    }


def is_page(path: Path) -> bool:
    """Tell whether a file is a report's page, or is empty. Only then may a page replace it."""
    content = path.read_bytes()
    return not content or GENERATOR in content


def in_one_sentence(findings: Findings) -> str:
    """The answer for a terminal."""
    module = recommendation if findings.study.recommends else answer
    return module.in_one_sentence(findings, Words(findings.study))


def render(findings: Findings, model: bytes | None = None) -> Files:
    """The page and the files beside it. The page links to none, so that it can be sent alone."""
    drawing.use_style(for_a_paper=findings.study.is_research)
    words = Words(findings.study)
    files = dict(exports.of_results(findings, words))
    files[PAGE] = _page(findings, _Export(words, files))
    latex_tables = [Path(name).name for name in files if name.endswith(".tex")]
    files["tables/all.tex"] = latex.latex_document(latex_tables)
    files[RESULTS] = findings.stored.to_bytes()
    if model:
        files[MODEL] = model
    return {name: own.encode() if isinstance(own, str) else own for name, own in files.items()}


@dataclass
class _Export:
    """Gathers the blocks' files, and gives what the template needs of each block."""

    words: Words
    files: dict[str, str | bytes]

    def block(self, block: Block) -> dict[str, Any]:
        shown: dict[str, Any] = {"kind": type(block).__name__}
        shown |= {"text": block} if isinstance(block, str) else vars(block)
        if isinstance(block, ReportTable):
            shown["grid"] = grid = block.grid(self.words)
            name = block.name
            self.files[f"tables/{name}.csv"] = exports.to_csv(block.frame)
            self.files[f"tables/shown/{name}-shown.csv"] = exports.as_shown(grid)
            self.files[f"tables/{name}.tex"] = latex.to_latex(name, block.caption, grid)
        elif isinstance(block, Chart):
            shown |= self._chart(block)
        elif isinstance(block, File):
            self.files[block.name] = block.content
        elif isinstance(block, Folded):
            shown["blocks"] = list(map(self.block, block.blocks))
        return shown

    def _chart(self, chart: Chart) -> dict[str, Any]:
        figure = chart.draw(drawing.NARROW if chart.is_compact else drawing.WIDE)
        svg = drawing.save(figure, "svg")
        self.files[f"figures/{chart.name}.svg"] = svg
        self.files[f"figures/{chart.name}.pdf"] = drawing.save(figure, "pdf")
        narrow = b"" if chart.is_compact else drawing.save(chart.draw(drawing.NARROW), "svg")
        return {"svg": b64encode(svg).decode(), "narrow": b64encode(narrow).decode()}


def _page(findings: Findings, export: _Export) -> str:
    study = findings.study
    layers: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for layer, sections in layers_of(study).items():
        for title, section in sections.items():
            if blocks := list(map(export.block, section(findings, export.words))):
                layers.setdefault(layer, {})[title] = blocks
    loader = PackageLoader("rrlearn.report")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["anchor"] = lambda title: "-".join(re.findall(r"\w+", title.lower()))
    question = "A model for" if study.recommends else "How to split the classes in"
    glossary = Glossary()
    page = templates.get_template("report.html").render(
        title=study.title or f"{question} “{study.name}”",
        layers=layers,
        new_terms=lambda html: glossary.new_in(Markup(html).striptags()),
        source=lambda name: loader.get_source(templates, name)[0],
        latex=latex.SETTINGS,
    )
    return re.sub(r"(?<=[\d,]) %", "\N{NO-BREAK SPACE}%", page)
