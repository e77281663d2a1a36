"""Write the findings' tables and their figure from the reference reports.

Each table stands in its page between `<!-- NAME -->` and `<!-- end -->`, where NAME is a function
of this file. Run it after a reference report has changed.
"""

import re
from base64 import b64decode
from functools import cache
from html import unescape
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "reports" / "reference"
PAGES = [ROOT / "README.md", ROOT / "docs" / "findings.md"]
MARKED = re.compile(r"(?s)<!-- (\w+) -->\n.*?<!-- end -->")
N_BEST = 6


@cache
def report(study: str) -> str:
    """Read a reference report's page."""
    html = (REFERENCE / study / "index.html").read_text(encoding="utf-8")
    return html.replace("\N{NO-BREAK SPACE}", " ")


def shown(study: str, name: str) -> pd.DataFrame:
    """Read one of a report's tables, as its page shows it."""
    html = re.findall(rf'(?s)id="table-{name}".*?</table>', report(study))[0]
    headings, *rows = (
        list(map(unescape, re.findall(r"<t[dh]\b[^>]*>(.*?)</t[dh]>", line)))
        for line in re.findall(r"<tr>(.*?)</tr>", html)
    )
    return pd.DataFrame(rows, columns=headings)


def verdicts(study: str) -> pd.Series:
    """Give a study's ratio and verdict on round robin against one against all, by learner."""
    table = shown(study, "comparisons")
    table = table[
        table["Comparison"].str.fullmatch(r"[^:]*: (double )?round robin / one against all")
    ]
    texts = table["Typical ratio"] + " " + table["95 % interval"] + ", " + table["The first is"]
    return texts.set_axis(table["Comparison"].str.partition(":")[0].rename("Learner"))


def round_robin_by_learner() -> pd.DataFrame:
    """Set the two studies' named comparisons side by side."""
    columns = {f"`{study}`": verdicts(study).sort_values() for study in ("many", "benchmark")}
    return pd.concat(columns, axis="columns").fillna("–").reset_index()


def best_methods() -> pd.DataFrame:
    """List the first methods of each study."""
    tables = []
    for study in ("benchmark", "many"):
        table = shown(study, "ranks")[:N_BEST].assign(Study=f"`{study}`")
        table["Mean rank"] += " " + table["Its 95 % interval"]
        tables.append(table[["Study", "Method", "Mean rank", "Mean error, %", "Seconds to fit"]])
    return pd.concat(tables)


def best_schemes() -> pd.DataFrame:
    """Name the best scheme of each learner of `many`. Below 20 classes, it is the benchmark's."""
    few, many = (
        shown(study, "best-schemes").set_index("Learner") for study in ("benchmark", "many")
    )
    few = few.filter(regex="^(2–9|10–19) classes")
    return few.join(many, how="right").reset_index()


def markdown(table: pd.DataFrame) -> str:
    """Write a table of texts. Columns of numbers are aligned on the right."""
    is_numeric = [table[name].str.fullmatch(r"[\d., \[\]]+").all() for name in table]
    rule = "|".join("--:" if numeric else "---" for numeric in is_numeric)
    headings, *rows = (f"| {' | '.join(row)} |" for row in [table.columns, *table.to_numpy()])
    return "\n".join([headings, f"|{rule}|", *rows])


def written_files() -> dict[Path, bytes]:
    """Give the content that each file should have."""

    def filled(mark: re.Match[str]) -> str:
        return f"<!-- {mark[1]} -->\n{markdown(globals()[mark[1]]())}\n<!-- end -->"

    files = {page: MARKED.sub(filled, page.read_text(encoding="utf-8")).encode() for page in PAGES}
    figure = re.findall(r'(?s)id="figure-answer".*?<img src="[^,]*,([^"]*)"', report("causes"))[0]
    return files | {ROOT / "docs" / "causes.svg": b64decode(figure)}


if __name__ == "__main__":
    for path, content in written_files().items():
        path.write_bytes(content)
