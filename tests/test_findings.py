"""The findings in the docs are those of the reference reports, and the code still gives those."""

import re
from decimal import Decimal
from html import unescape

import pandas as pd
import pytest
import xgboost

from workdir import ROOT, Workdir

REFERENCE = ROOT / "reports" / "reference"
PAGES = ["README.md", "docs/findings.md"]
# An estimate with its interval. § marks a verdict that a sensitivity check changes.
QUOTED = re.compile(r"([\d.]+)\s\[([\d.]+),\s([\d.]+)\](\s§)?")
RECORD = re.compile(r"(?P<wins>\d+)/(?P<ties>\d+)/(?P<losses>\d+)")
NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
ESTIMATES = [
    ("typical", "typical_low", "typical_high"),
    ("geometric_mean", "geometric_low", "geometric_high"),
    ("measured", "low", "high"),
]
TABLES = ["comparisons", "claims"]
ON_THE_PAGE = ["ladder", "guide", "causes", "sensitivity"]  # tables that have no committed file
HEADLINE = {
    "RIPPER": "ripper.double_round_robin.none",
    "C4.5": "c45.round_robin.none",
    "Boosted C4.5": "c45.round_robin.boosting",
    "Tuned linear SVM": "linear_svm.round_robin.none",
    "Tuned RBF SVM": "svm.round_robin.none",
    "Tuned RLSC": "rlsc.round_robin.none",
    "xgboost": "xgboost.round_robin.none",
}


def read(study, table):
    return pd.read_csv(REFERENCE / study / "tables" / f"{table}.csv")


def rows_on_page(page, name):
    """Each estimate of a table, with the verdict, the record and the mark of its row."""
    for table in re.findall(rf'id="table-{name}".*?</table>', page, re.DOTALL):
        for line in re.findall(r"<tr>(.*?)</tr>", table):
            cells = [unescape(cell) for cell in re.findall(r"<td[^>]*>(.*?)</td>", line)]
            rest = {"sensitivity": "§"} if "§" in line else {}
            if record := RECORD.search(line):
                rest |= {name: int(count) for name, count in record.groupdict().items()}
            for cell in cells:
                if found := QUOTED.match(cell):
                    verdict = cell[found.end() :].strip(", ").partition(" (")[0]
                    values = zip(ESTIMATES[0], map(Decimal, found.groups()[:3]), strict=False)
                    yield pd.Series(dict(values, verdict=verdict or cells[1].strip(" §")) | rest)


@pytest.fixture(scope="module")
def committed():
    paths = [path for name in TABLES for path in REFERENCE.glob(f"*/tables/{name}.csv")]
    rows = [row.dropna() for path in paths for _, row in pd.read_csv(path).iterrows()]
    for path in REFERENCE.glob("*/index.html"):
        rows += [row for name in ON_THE_PAGE for row in rows_on_page(path.read_text(), name)]
    return rows


def rounds_to(value, text):
    places = -Decimal(text).as_tuple().exponent
    if isinstance(value, Decimal):  # rounded already, so a last 5 may go either way
        return abs(value - Decimal(text)) <= Decimal(5).scaleb(-places - 1)
    return isinstance(value, int | float) and f"{value:.{places}f}" == text


def sources(quote, committed):
    """The rows that hold a quoted estimate with its interval."""
    return [
        row
        for row in committed
        for columns in ESTIMATES
        if all(map(rounds_to, map(row.get, columns), quote.groups()))
    ]


@pytest.mark.parametrize("page", PAGES)
def test_each_estimate_is_in_a_table_and_has_its_mark(page, committed):
    quotes = list(QUOTED.finditer((ROOT / page).read_text()))
    assert quotes
    for quote in quotes:
        marks = {"sensitivity" in row for row in sources(quote, committed)}
        assert (quote[4] is not None) in marks, quote[0]


@pytest.mark.parametrize("page", PAGES)
def test_the_rest_of_a_tables_line_belongs_to_its_estimates(page, committed):
    lines = re.findall(r"^\|.*?\|(.*\[.*)\|$", (ROOT / page).read_text(), re.MULTILINE)
    verdicts = {row["verdict"] for row in committed if "verdict" in row}
    for line in filter(QUOTED.search, lines):
        rows = [row for quote in QUOTED.finditer(line) for row in sources(quote, committed)]
        values = [value for row in rows for value in row]
        for number in NUMBER.findall(line):
            assert any(rounds_to(value, number) for value in values), (number, line)
        for cell in line.split("|"):
            words = QUOTED.sub("", cell).strip(", ")
            assert words not in verdicts or words in values, line


@pytest.mark.parametrize("study", ["suite", "paper", "questions", "rifkin"])
def test_a_reference_report_is_its_page_and_the_three_tables_that_it_links_to(study):
    folder = REFERENCE / study
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    links = re.findall(r'href="(?!#|data:)([^"]*)"', (folder / "index.html").read_text())
    assert set(links) == {f"tables/{name}.csv" for name in ("results", *TABLES)}
    assert files == {"index.html", *links}


def test_the_readmes_first_finding_is_the_suites_answer():
    finding = (ROOT / "README.md").read_text().partition("## What we found")[2]
    lines = re.findall(r"^\|.*", finding, re.MULTILINE)[2:]
    primary = read("suite", "comparisons").query("primary").set_index("first")
    assert sorted(primary.index) == sorted(HEADLINE.values())
    for label, method in HEADLINE.items():
        row = primary.loc[method]
        mark = "" if pd.isna(row.sensitivity) else " §"
        ratio = f"{row.typical:.2f} [{row.typical_low:.2f}, {row.typical_high:.2f}]{mark}"
        record = f"{row.wins}, {row.ties}, {row.losses}"
        assert f"| {label} | {ratio} | {record} | {row.verdict} |" in lines[: len(HEADLINE)]


def test_cells_of_the_suite_give_the_committed_errors_again(tmp_path):
    datasets = ["automobile", "new-thyroid"]  # installed, and one has categories
    Workdir(tmp_path).steps(study="suite", datasets=",".join(datasets))
    cell = ["dataset", "learner", "binarization", "ensemble", "decoder"]
    again = pd.read_csv(tmp_path / "reports" / "suite" / "tables" / "results.csv")
    before = read("suite", "results").query("dataset in @datasets")
    if f"xgboost=={xgboost.__version__}" not in (ROOT / "envs" / "requirements.txt").read_text():
        # Another version grows other trees.
        again, before = (each.query("learner != 'xgboost'") for each in (again, before))
    assert again.set_index(cell)["errors"].to_dict() == before.set_index(cell)["errors"].to_dict()
