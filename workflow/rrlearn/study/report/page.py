"""A report's files: index.html in its layers, with each table and figure also on its own."""

import gzip
import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from rrlearn.study.report import drawing, exports
from rrlearn.study.report.blocks import Block, Chart, File, Folded, ReportTable
from rrlearn.study.report.words import Glossary, Words
from rrlearn.support.files import Files

PAGE = "index.html"
GENERATOR = b'<meta name="generator" content="rrlearn">'
Sections = dict[str, Iterable[Block]]  # by their titles


class Page(NamedTuple):
    """What a report says, in its layers."""

    title: str  # its question
    summary: str  # the answer in one sentence, for a terminal
    words: Words
    answer: Iterable[Block]
    evidence: Sections
    explorer: Iterable[Block]
    making: Iterable[Block]
    files: dict[str, str | bytes]  # those that no block gives
    best: Iterable[Block] = ()
    is_for_a_paper: bool = True


def is_page(path: Path) -> bool:
    """Tell whether a file is a report's page, or is empty. Only then may a page replace it."""
    content = path.read_bytes()
    return not content or GENERATOR in content


def render(page: Page) -> Files:
    """Write the page and the files beside it. It links to none, so that it can be sent alone."""
    drawing.use_style(for_a_paper=page.is_for_a_paper)
    files = dict(page.files)
    files[PAGE] = _html(page, _Export(page.words, files))
    latex_tables = [Path(name).name for name in files if name.endswith(".tex")]
    files["tables/all.tex"] = exports.latex_document(latex_tables)
    return {
        name: content.encode() if isinstance(content, str) else content
        for name, content in files.items()
    }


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
            self.files[f"tables/{name}.tex"] = tex = exports.to_latex(block, self.words)
            shown["latex"] = b64encode(gzip.compress(tex.encode(), mtime=0)).decode()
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


def _html(page: Page, export: _Export) -> str:
    content = {
        "The answer": {"": page.answer},
        "Best methods": {"": page.best},
        "The evidence": page.evidence,
        "Explorer": {"": page.explorer},
        "Method and data": {"": page.making},
    }
    layers: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for layer, sections in content.items():
        for title, section in sections.items():
            if blocks := list(map(export.block, section)):
                layers.setdefault(layer, {})[title] = blocks

    loader = PackageLoader("rrlearn.study.report")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["anchor"] = lambda title: "-".join(re.findall(r"\w+", title.lower()))
    html = templates.get_template("report.html").render(
        title=page.title,
        name=page.words.study.name,
        layers=layers,
        glossary=Glossary(),
        palette=drawing.PALETTE,
        tone=drawing.tone,
        source=lambda name: loader.get_source(templates, name)[0],
    )
    return re.sub(r"(?<=[\d,]) %", "\N{NO-BREAK SPACE}%", html)
