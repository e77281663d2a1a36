"""The look that all figures share."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

WIDTH = 7.0  # inches
LINE = 0.165  # the height of a line of text
LABEL_CHARS = 46
GREY = "#777777"
# A method has its binarization's colour, from Okabe and Ito's and Tol's colour-blind-safe sets.
COLOURS = {
    "native": "#555555",
    "one_vs_all": "#D55E00",
    "ordered": "#E69F00",
    "ordered_strict": "#CC79A7",
    "round_robin": "#0072B2",
    "double_round_robin": "#332288",
    "complete_code": "#44AA99",
    "dense_code": "#117733",
    "sparse_code": "#999933",
}
MARKERS = "osD^vP*X"


def use_style() -> None:
    settings = {
        "text.parse_math": False,  # a $ in a label is a $
        "svg.fonttype": "none",
        "svg.hashsalt": "rrlearn",
        "pdf.fonttype": 42,
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "grid.color": "#e6e6e6",
    }
    sns.set_theme("paper", "whitegrid", rc=settings)
    warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has more fonts


def colour(arm: str) -> str:
    return COLOURS.get(arm.split(".")[1], "#000000")


def canvas(height: float, columns: int = 1, **shared: Any) -> tuple[Figure, list[Axes]]:
    figure = Figure((WIDTH, height), layout="constrained")
    return figure, list(figure.subplots(1, columns, squeeze=False, **shared)[0])


def rows(labels: Sequence[str], columns: int = 1) -> tuple[Figure, list[Axes]]:
    """Panels with a line for each label, from the top down. They grow, so labels never collide."""
    wrapped = list(map(_wrap, labels))
    lines = 1 + max(label.count("\n") for label in wrapped)
    figure, panels = canvas(0.8 + len(labels) * (LINE * lines + 0.07), columns, sharey=True)
    panels[0].set_yticks(range(len(labels)), wrapped)
    panels[0].set_ylim(len(labels) - 0.4, -0.6)
    return figure, panels


def _wrap(label: str) -> str:
    """A long ratio breaks at its slash."""
    parts = printable(label).replace(" / ", " /\n").split("\n") if len(label) > LABEL_CHARS else []
    return "\n".join(
        textwrap.fill(x, LABEL_CHARS, max_lines=3) for x in parts or [printable(label)]
    )


def printable(text: str, most: int = 200) -> str:
    text = "".join(char if char.isprintable() else " " for char in text)
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"


def plain_log_ticks(axis: Axis) -> None:
    """A few round numbers on a logarithmic axis, whatever its span."""
    decades = np.ptp(np.log10(axis.get_view_interval()))
    steps = (1, 2, 5) if decades < 2 else (1, 3) if decades < 3 else (1,)
    near = MaxNLocator(5, steps=[1, 2, 2.5, 5, 10])
    axis.set_major_locator(near if decades < 0.8 else LogLocator(subs=steps, numticks=8))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def save(figure: Figure) -> dict[str, bytes]:
    """As SVG and PDF, without dates, so that the same figure gives the same bytes."""
    files = {}
    for kind, date in (("svg", "Date"), ("pdf", "CreationDate")):
        figure.savefig(content := io.BytesIO(), format=kind, metadata={date: None})
        figure.set_layout_engine("none")  # once is enough
        files[kind] = content.getvalue()
    return files
