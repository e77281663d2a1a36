"""Tables as LaTeX that fits the page. Users' text stays text."""

import textwrap
from collections.abc import Iterator

from rrlearn.report.blocks import Grid

PACKAGES = "\\usepackage[T1]{fontenc}\n\\usepackage{booktabs,graphicx,longtable}\n"
PAGE_LINES = 36  # that leave room for a caption
PAGE_CHARS = 80  # a wider table has its long texts broken into lines, and is then scaled to fit
CELL_CHARS = 44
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
_BEYOND_T1 = "ĦħĸĿŀŉŦŧ"

Cell = list[str]  # its lines
Row = list[Cell]


def escape_latex(text: str) -> str:
    """pdflatex has no glyphs beyond the Latin alphabets, so others appear as their code points."""
    return "".join(map(_latex_char, text))


def _latex_char(char: str) -> str:
    if char in _LATEX:
        return _LATEX[char]
    if char.isspace():
        return " "
    is_plain = char.isascii() and char.isprintable()
    is_latin = "À" <= char <= "ž" and char not in _BEYOND_T1
    if is_plain or is_latin:
        return char
    return f"(U+{ord(char):04X})"


def to_latex(name: str, caption: str, grid: Grid) -> str:
    """A floating table, or for a long one a `longtable` of parts that each fit on a page."""
    sides = "".join("r" if numeric else "l" for numeric in grid.numeric_columns())
    title = f"\\caption{{{escape_latex(caption)}}}\\label{{tab:{name}}}"
    head, *rows = _in_lines(grid)
    parts = list(_pages(rows, PAGE_LINES - _height(head)))
    if len(parts) == 1:
        tabular = _tabular(sides, head, rows)
        return f"\\begin{{table}}\\centering\\small\\sloppy\n{title}\n{tabular}\n\\end{{table}}\n"
    strut = _strut(rows)
    tabulars = "".join(f"{_tabular(sides, head, part, strut)} \\\\[2ex]\n" for part in parts)
    return (
        "{\\small\\sloppy\\begin{longtable}{@{}c@{}}\n"
        f"{title} \\endfirsthead\n"
        f"{tabulars}\\end{{longtable}}}}\n"
    )


def _in_lines(grid: Grid) -> list[Row]:
    """The headings, and then the rows."""
    texts = [grid.headings, *([cell.text for cell in row] for row in grid.rows)]
    width = sum(max(map(len, column)) for column in zip(*texts, strict=True))
    if width <= PAGE_CHARS:
        return [[[text] for text in row] for row in texts]
    head = [textwrap.wrap(text, HEADING_CHARS) for text in grid.headings]
    return [head, *([textwrap.wrap(text, CELL_CHARS) for text in row] for row in texts[1:])]


def _height(row: Row) -> int:
    return max(1, *map(len, row))


def _pages(rows: list[Row], most_lines: int) -> Iterator[list[Row]]:
    page: list[Row] = []
    for row in rows:
        if page and sum(map(_height, [*page, row])) > most_lines:
            yield page
            page = []
        page.append(row)
    yield page


def _strut(rows: list[Row]) -> str:
    """An invisible row of each column's longest line, which gives all parts the same widths."""
    longest = [
        max((line for cell in column for line in cell), key=len, default="")
        for column in zip(*rows, strict=True)
    ]
    cells = [f"\\hphantom{{{escape_latex(line)}}}" for line in longest]
    return " & ".join(cells) + " \\\\[-\\normalbaselineskip]\n"


def _tabular(sides: str, head: Row, rows: list[Row], strut: str = "") -> str:
    body = "".join(_row(row, sides, "t") for row in rows)
    return (
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
        f"\\begin{{tabular}}{{{sides}}}\n"
        f"\\toprule\n{_row(head, sides, 'b')}\\midrule\n"
        f"{strut}{body}\\bottomrule\n"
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
