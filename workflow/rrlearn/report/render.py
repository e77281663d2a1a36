"""The rendering job: index.html, with each table and figure also as files."""

import base64
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rrlearn.analysis.findings import Findings
from rrlearn.report import drawing, exports
from rrlearn.report.blocks import Block, Chart, File, Folded, Table, numeric_columns
from rrlearn.report.sections import (
    answer,
    claims,
    comparisons,
    cost,
    details,
    dispute,
    errors,
    gains,
    making,
    questions,
    reading,
    recommendation,
)
from rrlearn.report.words import Words
from rrlearn.support.files import atomic, write_text

# In the order in which a reader asks.
SECTIONS = {
    "The answer": answer.section,
    "The candidates": recommendation.section,
    "The open questions": questions.section,
    "Where each paper holds": dispute.section,
    "The claims": claims.section,
    "The tests": comparisons.section,
    "Error rates": errors.section,
    "Where round robin helps": gains.section,
    "Cost": cost.section,
    "Errors by class": details.section,
    "How the data was read": reading.section,
    "How this was made": making.section,
}
MAX_PAGE_ROWS = 1000  # of one table; its files hold all


def render(output: Path, *, findings: str, model: str | None) -> None:
    found, folder = Findings.load(findings), output.parent
    words = Words(found.study)
    drawing.use_style()
    files: dict[str, str | bytes] = {
        "tables/results.csv": exports.to_csv(found.results.drop(columns=["arm", "loss"])),
        "tables/claims.csv": exports.to_csv(found.claims),
    }
    sections = [
        {"title": title, "id": re.sub(r"\W+", "-", title.lower()), "blocks": blocks}
        for title, section in SECTIONS.items()
        if (blocks := list(_export(section(found, words), words, files)))
    ]
    tables = [Path(name).name for name in files if name.endswith(".tex")]
    files["tables/all.tex"] = exports.latex_document(tables)
    title = found.study["title"] or f"How to split the classes in “{found.study['name']}”"
    loader = PackageLoader("rrlearn.report")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    files["index.html"] = pages.get_template("report.html").render(title=title, sections=sections)
    if model:
        files["model.rrl"] = Path(model).read_bytes()
    _replace(folder, files)
    write_text(output, "")


def _export(
    blocks: Iterable[Block], words: Words, files: dict[str, str | bytes]
) -> Iterator[dict[str, Any]]:
    """Add each block's files, and give what the template needs of it."""
    for block in blocks:
        shown: dict[str, Any] = {"text": block} if isinstance(block, str) else dict(vars(block))
        if isinstance(block, Table):
            headings, rows = block.cells(words)
            files[f"tables/{block.name}.csv"] = exports.to_csv(block.frame)
            files[f"tables/{block.name}.tex"] = exports.to_latex(
                block.name, block.caption, headings, rows
            )
            shown |= {
                "headings": headings,
                "numeric": numeric_columns(rows),
                "rows": rows[:MAX_PAGE_ROWS],
                "count": len(rows),
            }
        elif isinstance(block, Chart):
            saved = drawing.save(block.figure)
            files |= {f"figures/{block.name}.{kind}": content for kind, content in saved.items()}
            shown = {
                "name": block.name,
                "caption": block.caption,
                "svg": base64.b64encode(saved["svg"]).decode(),
            }
        elif isinstance(block, File):
            files[block.name] = block.content
        elif isinstance(block, Folded):
            shown["blocks"] = list(_export(block.blocks, words, files))
        yield shown | {"kind": type(block).__name__}


def _replace(folder: Path, files: dict[str, str | bytes]) -> None:
    """Leave nothing of an earlier report that could be taken for part of this one."""
    for old in (*folder.glob(".report-*"), folder / "model.rrl"):
        old.unlink(missing_ok=True)
    for name in ("tables", "figures", "rules"):
        shutil.rmtree(folder / name, ignore_errors=True)
    for name, content in files.items():
        with atomic(folder / name) as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)
