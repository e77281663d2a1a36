"""Tables as CSV and LaTeX, in which users' text stays text, and the other files beside the page."""

import re
from collections.abc import Iterator
from itertools import chain, groupby

import pandas as pd

from rrlearn.methods.metrics.display import column_of
from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.names import Variant
from rrlearn.study.report.blocks import DATASET_NAME, Grid, ReportTable, TableCell
from rrlearn.study.report.effects import Scale
from rrlearn.study.report.words import Words
from rrlearn.study.results.frames import DATASET, datasets_of
from rrlearn.support.files import as_text

PACKAGES = "\\usepackage[T1]{fontenc}\n\\usepackage{booktabs,graphicx}\n"
PAGE_LINES = 36  # that leave room for a caption
CELL_CHARS = 32  # in a line. A table that is still too wide is scaled to fit.
HEADING_CHARS = 9
COLUMN_CHARS = 56  # that fit one of a page's two columns

_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # else an argument of the \\ before it, like the next
    "*": "{*}",
    "–": "--",
    "−": "$-$",
    "×": r"$\times$",
    "±": r"$\pm$",
    "²": "$^2$",
    "χ": r"$\chi$",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "§": r"\S{}",
    "“": "``",
    "”": "''",
    "…": r"\dots{}",
}
# pdflatex has no glyphs beyond the Latin alphabets, so others appear as their code points.
_NO_GLYPH = "[^ -~À-ž]|[ĦħĸĿŀŉŦŧ]"
Row = list[list[str]]  # the lines of each cell

NOT_EXPORTED = ["each", "family", "footnote", "label", "is_own", "dropped"]


def escape_latex(text: str) -> str:
    """Escape each character that LaTeX would take for a command."""
    return "".join(map(_latex_char, re.sub(r"\s", " ", text)))


def _latex_char(char: str) -> str:
    if char in _LATEX:
        return _LATEX[char]
    return f"(U+{ord(char):04X})" if re.match(_NO_GLYPH, char) else char


def to_latex(table: ReportTable, words: Words) -> str:
    """Write a floating table with its footnotes, or several if one would not fit a page.

    In an article of two columns, a wide table takes both.
    """
    grid = table.grid(words)
    sides = "".join("r" if numeric else "l" for numeric in grid.numeric_columns())
    head = [_lines(heading, HEADING_CHARS) for heading in grid.headings]
    rows = [[_lines(cell.text, CELL_CHARS) for cell in row] for row in grid.rows]
    widths = [
        max(map(len, chain(*cells)), default=0) + 2 for cells in zip(head, *rows, strict=True)
    ]
    kind = "table*" if sum(widths) > COLUMN_CHARS else "table"
    parts = [_tabular(sides, head, part) for part in _pages(head, rows)]
    parts[0] = f"\\caption{{{escape_latex(table.caption)}}}\\label{{tab:{table.name}}}\n{parts[0]}"
    for opening, text in table.footnotes.items():
        parts[-1] += f"\n\\par\\raggedright\\footnotesize {escape_latex(f'{opening} {text}')}"
    floats = [
        f"\\begin{{{kind}}}\\centering\\small\\sloppy\\tabcolsep=4pt\n{part}\n\\end{{{kind}}}\n"
        for part in parts
    ]
    needs = "".join(f"% {line}\n" for line in ["This table needs:", *PACKAGES.splitlines()])
    return needs + "\\clearpage\n".join(floats)


def _lines(text: str, chars: int) -> list[str]:
    return re.findall(rf"\S.{{0,{chars - 1}}}(?=\s|$)|\S{{1,{chars}}}", text)


def _pages(head: Row, rows: list[Row]) -> Iterator[list[Row]]:
    page: list[Row] = []
    for row in rows:
        if page and sum(max(1, *map(len, cells)) for cells in [head, *page, row]) > PAGE_LINES:
            yield page
            page = []
        page.append(row)
    yield page


def _tabular(sides: str, head: Row, rows: list[Row]) -> str:
    body = "".join(_row(row, sides, "t") for row in rows)
    return (
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
        f"\\begin{{tabular}}{{{sides}}}\n"
        f"\\toprule\n{_row(head, sides, 'b')}\\midrule\n{body}\\bottomrule\n"
        "\\end{tabular}}"
    )


def _row(row: Row, sides: str, baseline: str) -> str:
    cells = []
    for lines, side in zip(row, sides, strict=False):
        text = "\\\\".join(map(escape_latex, lines))
        if len(lines) > 1:
            text = f"\\begin{{tabular}}[{baseline}]{{@{{}}{side}@{{}}}}{text}\\end{{tabular}}"
        cells.append(text)
    return " & ".join(cells) + " \\\\\n"


def latex_document(names: list[str]) -> str:
    """Write a document of all the tables, with the packages that they need."""
    inputs = "".join(f"\\input{{{name}}}\\clearpage\n" for name in names)
    return f"\\documentclass{{article}}\n{PACKAGES}\\begin{{document}}\n{inputs}\\end{{document}}\n"


def to_csv(frame: pd.DataFrame) -> str:
    """Write a table for programs, with its numbers unrounded."""
    table = frame.drop(columns=NOT_EXPORTED, errors="ignore")
    for name in table:
        if not pd.api.types.is_numeric_dtype(table[name]):
            table[name] = table[name].map(_inert)
    return table.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def _inert(value: object) -> object:
    return as_text(str(value) if isinstance(value, MethodId) else value)


def as_shown(grid: Grid) -> bytes:
    """Write a table for people, as downloads.js does. Excel needs the mark to read UTF-8."""
    rows = [list(map(_for_a_spreadsheet, row)) for row in grid.rows]
    table = pd.DataFrame(rows, columns=list(map(as_text, grid.headings)))
    return table.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")


def _for_a_spreadsheet(cell: TableCell) -> object:
    if cell.number is None:
        return as_text(cell.text)
    return re.sub(r",(?=\d)", "", cell.text.replace("−", "-"))


def of_results(results: pd.DataFrame, findings: Findings) -> Iterator[tuple[str, str]]:
    """Yield the name and the content of results.csv, and of the file of tuned values."""
    yield "tables/results.csv", to_csv(_with_levels(results))
    if len(findings.scores.tuning):
        yield "tables/chosen.csv", to_csv(findings.scores.tuning)


def of_research(findings: Findings, words: Words) -> Iterator[tuple[str, str]]:
    """Yield each file on the claims, the tests and the scores that has no table on the page."""
    yield "tables/claims.csv", to_csv(findings.papers.claims)
    by_loss = words.metric.needs_probabilities
    yield (
        "tables/tests.csv",
        to_csv(
            findings.comparisons.loss_by_dataset if by_loss else findings.comparisons.by_dataset
        ),
    )
    for table in _scores_by_learner(findings, words):
        yield f"tables/{table.name}.tex", to_latex(table, words)


def _with_levels(results: pd.DataFrame) -> pd.DataFrame:
    """Give a sweep's levels and draws columns of their own, after the protocol."""
    datasets = datasets_of(results)
    levels = pd.DataFrame(
        [dataset.variant.levels if dataset.variant else {} for dataset in datasets]
    )
    levels = levels[[name for name in Variant._fields if name in levels]]
    names = results[DATASET].assign(protocol=[dataset.split for dataset in datasets])
    others = results.drop(columns=[*DATASET, "loss", "small_class_rows", "zeros"])
    return pd.concat([names, levels, others], axis="columns")


def _scores_by_learner(findings: Findings, words: Words) -> Iterator[ReportTable]:
    """Tabulate each learner's methods on each data set, for a paper's appendix."""
    scale = Scale(words.metric)
    study = findings.study
    methods = sorted(set(findings.results.methods) & set(study.recipes))
    for number, (_, group) in enumerate(groupby(methods, lambda method: method.learner), 1):
        scores = {}
        columns = {"Data set": DATASET_NAME}
        for place, method in enumerate(group):
            scores[f"score{place}"] = findings.results.column(method, column_of(study.metric))
            columns[words.method(method)] = f"{{score{place}:.{scale.digits + 1}f}}"
        table = findings.on_whole(pd.DataFrame(scores).reset_index())
        if len(table):
            caption = f"{scale.heading}, averaged over the repeats."
            yield ReportTable(f"scores-{number}", caption, table, columns)


def of_rules(rules: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Yield a file with the pairwise rules of each data set that has any."""
    for number, ((dataset, _), models) in enumerate(rules.groupby(DATASET, sort=False), 1):
        lines = []
        for model in models.itertuples():
            lines.append(f"{model.positive} against {model.negative}:")
            lines += [f"  {line}" for line in model.lines]
        safe_name = re.sub("[^A-Za-z0-9]+", "-", dataset)[:40].strip("-")
        yield f"rules/{number}-{safe_name}.txt", "\n".join(lines)
