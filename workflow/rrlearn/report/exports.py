"""Tables as CSV and as LaTeX. In both, users' text stays text."""

import re

import pandas as pd

from rrlearn.report.blocks import Cell, numeric_columns

MAX_FLOAT_ROWS = 40  # a longer table may break across pages
PACKAGES = "\\usepackage[T1]{fontenc}\n\\usepackage{booktabs,graphicx,longtable}\n"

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
    "…": r"\dots{}",
}
_BEYOND_T1 = "ĦħĸĿŀŉŦŧ"


def to_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    table = frame.drop(columns="each", errors="ignore")
    for name in table:
        if not pd.api.types.is_numeric_dtype(table[name]):
            table[name] = table[name].map(_inert)
    return table.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def escape_latex(text: str) -> str:
    """pdflatex has no glyphs beyond the Latin alphabets, so others appear as their code points."""
    return "".join(map(_latex_char, text))


def _latex_char(char: str) -> str:
    if char in _LATEX:
        return _LATEX[char]
    if char.isspace():
        return " "
    is_latin = "À" <= char <= "ž" and char not in _BEYOND_T1
    return char if is_latin or (char.isascii() and char.isprintable()) else f"(U+{ord(char):04X})"


def to_latex(name: str, caption: str, headings: list[str], rows: list[list[Cell]]) -> str:
    def line(texts: list[str]) -> str:
        return " & ".join(map(escape_latex, texts)) + " \\\\\n"

    sides = "".join("r" if numeric else "l" for numeric in numeric_columns(rows))
    title = f"\\caption{{{escape_latex(caption)}}}\\label{{tab:{name}}}"
    head = f"\\toprule\n{line(headings)}\\midrule\n"
    body = "".join(line([cell.text for cell in row]) for row in rows) + "\\bottomrule\n"
    if len(rows) > MAX_FLOAT_ROWS:
        return (
            f"{{\\scriptsize\\begin{{longtable}}{{{sides}}}\n{title} \\\\\n{head}\\endfirsthead\n"
            f"{head}\\endhead\n{body}\\end{{longtable}}}}\n"
        )
    return (
        f"\\begin{{table}}\\centering\\small\n{title}\n"
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
        f"\\begin{{tabular}}{{{sides}}}\n{head}{body}\\end{{tabular}}}}\n\\end{{table}}\n"
    )


def latex_document(names: list[str]) -> str:
    """All the tables, with the packages that they need."""
    inputs = "".join(f"\\input{{{name}}}\\clearpage\n" for name in names)
    return f"\\documentclass{{article}}\n{PACKAGES}\\begin{{document}}\n{inputs}\\end{{document}}\n"
