"""Tables as CSV and as LaTeX. In both, users' text stays text."""

import re

import pandas as pd

from rrlearn.experiment.names import MethodId
from rrlearn.report.blocks import Grid

MAX_FLOAT_ROWS = 40  # a longer table may break across pages
PACKAGES = "\\usepackage[T1]{fontenc}\n\\usepackage{booktabs,graphicx,longtable}\n"

# The CSV files are a released interface, and keep their first spellings of these columns.
RELEASED_NAMES = {
    "method": "arm",
    "n_datasets": "sets",
    "n_published": "published_sets",
    "is_main": "main",
    "is_user_table": "own",
    "rules_per_model": "rules_each",
    "conditions_per_model": "conditions_each",
}
NOT_EXPORTED = ["each", "family"]

_FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?$)\s*[=+\-@\t\r]")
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


def to_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    table = frame.drop(columns=NOT_EXPORTED, errors="ignore").rename(columns=RELEASED_NAMES)
    for name in table:
        if not pd.api.types.is_numeric_dtype(table[name]):
            table[name] = table[name].map(_inert)
    return table.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def _inert(value: object) -> object:
    if isinstance(value, MethodId):
        value = str(value)
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"
    return value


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
    """A table that fits the page's width, or a long one that breaks across pages."""
    sides = "".join("r" if numeric else "l" for numeric in grid.numeric_columns())
    title = f"\\caption{{{escape_latex(caption)}}}\\label{{tab:{name}}}"
    head = f"\\toprule\n{_latex_row(grid.headings)}\\midrule\n"
    rows = [_latex_row([cell.text for cell in row]) for row in grid.rows]
    body = "".join(rows) + "\\bottomrule\n"
    if len(rows) > MAX_FLOAT_ROWS:
        return (
            f"{{\\scriptsize\\begin{{longtable}}{{{sides}}}\n"
            f"{title} \\\\\n"
            f"{head}\\endfirsthead\n"
            f"{head}\\endhead\n"
            f"{body}\\end{{longtable}}}}\n"
        )
    return (
        "\\begin{table}\\centering\\small\n"
        f"{title}\n"
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
        f"\\begin{{tabular}}{{{sides}}}\n"
        f"{head}{body}\\end{{tabular}}}}\n"
        "\\end{table}\n"
    )


def _latex_row(texts: list[str]) -> str:
    return " & ".join(map(escape_latex, texts)) + " \\\\\n"


def latex_document(names: list[str]) -> str:
    """All the tables, with the packages that they need."""
    inputs = "".join(f"\\input{{{name}}}\\clearpage\n" for name in names)
    return f"\\documentclass{{article}}\n{PACKAGES}\\begin{{document}}\n{inputs}\\end{{document}}\n"
