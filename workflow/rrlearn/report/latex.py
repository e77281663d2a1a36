"""Tables as LaTeX that fits the page. Users' text stays text."""

import re
from collections.abc import Iterator

from rrlearn.report.blocks import Grid

PACKAGES = "\\usepackage[T1]{fontenc}\n\\usepackage{booktabs,graphicx,longtable}\n"
PAGE_LINES = 36  # that leave room for a caption
CELL_CHARS = 44  # in a line. A table that is still too wide is scaled to fit.
HEADING_CHARS = 14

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


def escape_latex(text: str) -> str:
    """The text, with no character that LaTeX would take for a command."""
    return "".join(map(_latex_char, re.sub(r"\s", " ", text)))


def _latex_char(char: str) -> str:
    if char in _LATEX:
        return _LATEX[char]
    return f"(U+{ord(char):04X})" if re.match(_NO_GLYPH, char) else char


def to_latex(name: str, caption: str, grid: Grid) -> str:
    """A floating table, or for a long one a `longtable` of parts that each fit on a page."""
    sides = "".join("r" if numeric else "l" for numeric in grid.numeric_columns())
    title = f"\\caption{{{escape_latex(caption)}}}\\label{{tab:{name}}}"
    head = [_lines(heading, HEADING_CHARS) for heading in grid.headings]
    rows = [[_lines(cell.text, CELL_CHARS) for cell in row] for row in grid.rows]
    parts = [_tabular(sides, head, part) for part in _pages(head, rows)]
    if len(parts) == 1:
        return f"\\begin{{table}}\\centering\\small\\sloppy\n{title}\n{parts[0]}\n\\end{{table}}\n"
    body = "".join(f"{part} \\\\[2ex]\n" for part in parts)
    opening = "{\\small\\sloppy\\begin{longtable}{@{}c@{}}"
    return f"{opening}\n{title} \\endfirsthead\n{body}\\end{{longtable}}}}\n"


def _lines(text: str, chars: int) -> list[str]:
    return re.findall(rf"\S.{{0,{chars - 1}}}(?=\s|$)|\S{{1,{chars}}}", text)


def _pages(head: Row, rows: list[Row]) -> Iterator[list[Row]]:
    page: list[Row] = []
    for row in rows:
        if page and sum(max(1, *map(len, each)) for each in [head, *page, row]) > PAGE_LINES:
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
    """All the tables, with the packages that they need."""
    inputs = "".join(f"\\input{{{name}}}\\clearpage\n" for name in names)
    return f"\\documentclass{{article}}\n{PACKAGES}\\begin{{document}}\n{inputs}\\end{{document}}\n"
