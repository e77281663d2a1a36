"""The findings in the docs are those of the reference reports."""

import re
import runpy

import pytest

from workdir import ROOT, text_of

TABLES = runpy.run_path(ROOT / "docs" / "tables.py")
REFERENCE = ROOT / "reports" / "reference"


def test_the_tables_and_the_figure_are_up_to_date():
    """If this fails, run docs/tables.py."""
    for path, content in TABLES["written_files"]().items():
        assert path.read_bytes() == content, path


@pytest.mark.parametrize(
    ("path", "part"), [("README.md", r"## What we found.*?\n## "), ("docs/findings.md", ".*")]
)
def test_each_figure_in_the_text_stands_in_a_report(path, part):
    text = TABLES["MARKED"].sub("", re.search(part, (ROOT / path).read_text(), re.DOTALL)[0])
    pages = " ".join(TABLES["report"](study.name) for study in REFERENCE.glob("*/"))
    shown = text_of(pages.replace("<td", " <td"))
    figures = re.findall(r"\b\d+\.\d+(?: \[[^]]*\])?", " ".join(text.split()))
    assert figures
    assert [figure for figure in figures if figure not in shown] == []
