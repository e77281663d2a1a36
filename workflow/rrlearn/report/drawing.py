"""The look that all figures share."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, Locator, LogLocator, MaxNLocator, NullLocator

from rrlearn.experiment.names import MethodId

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
    "dichotomy": "#AA4499",
    "dichotomies": "#882255",
}
MARKERS = "osD^vP*X"


def use_style() -> None:
    """Set the look of all later figures."""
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


def colour(method: MethodId) -> str:
    """Black for a binarization that has no colour of its own."""
    return COLOURS.get(method.binarization, "#000000")


def canvas(height: float, columns: int = 1, **shared: Any) -> tuple[Figure, list[Axes]]:
    """A figure of the page's width and of this height in inches, with panels side by side."""
    figure = Figure((WIDTH, height), layout="constrained")
    panels = figure.subplots(1, columns, squeeze=False, **shared)
    return figure, list(panels[0])


def grid_of_panels(n_panels: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """Panels that share both axes, in as many rows as they need."""
    figure = Figure((WIDTH, height), layout="constrained")
    grid = figure.subplots(
        ceil(n_panels / columns), columns, squeeze=False, sharex=True, sharey=True
    )
    for unused in grid.flat[n_panels:]:
        unused.remove()
    for panel in grid.flat[n_panels - columns : n_panels]:  # the lowest of each column
        panel.tick_params(labelbottom=True)
    return figure, list(grid.flat[:n_panels])


def labelled_rows(labels: Sequence[str], columns: int = 1) -> tuple[Figure, list[Axes]]:
    """Panels with a line for each label, from the top down. They grow, so labels never collide."""
    wrapped = [_wrap(label) for label in labels]
    most_lines = 1 + max(label.count("\n") for label in wrapped)
    row_height = LINE * most_lines + 0.07
    figure, panels = canvas(0.8 + len(labels) * row_height, columns, sharey=True)
    panels[0].set_yticks(range(len(labels)), wrapped)
    panels[0].set_ylim(len(labels) - 0.4, -0.6)
    return figure, panels


def _wrap(label: str) -> str:
    text = printable(label)
    if len(label) > LABEL_CHARS:
        text = text.replace(" / ", " /\n")  # a long ratio breaks at its slash
    return "\n".join(textwrap.fill(line, LABEL_CHARS, max_lines=3) for line in text.split("\n"))


def printable(text: str, most: int = 200) -> str:
    """Without control characters, and cut in the middle to at most this length."""
    text = "".join(char if char.isprintable() else " " for char in text)
    if len(text) <= most:
        return text
    start = text[: most // 2 - 1]
    end = text[-most // 2 :]
    return f"{start}…{end}"


def plain_log_ticks(axis: Axis) -> None:
    """A few round numbers on a logarithmic axis, whatever its span."""
    decades = np.ptp(np.log10(axis.get_view_interval()))
    axis.set_major_locator(_log_locator(decades))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def _log_locator(decades: float) -> Locator:
    if decades < 0.8:
        return MaxNLocator(5, steps=[1, 2, 2.5, 5, 10])
    if decades < 2:
        return LogLocator(subs=(1, 2, 5), numticks=8)
    if decades < 3:
        return LogLocator(subs=(1, 3), numticks=8)
    return LogLocator(subs=(1,), numticks=8)


def save(figure: Figure) -> dict[str, bytes]:
    """As SVG and PDF, without dates, so that the same figure gives the same bytes."""
    files = {}
    for kind, date_field in (("svg", "Date"), ("pdf", "CreationDate")):
        content = io.BytesIO()
        figure.savefig(content, format=kind, metadata={date_field: None})
        figure.set_layout_engine("none")  # once is enough
        files[kind] = content.getvalue()
    return files
