"""The look that all figures share."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from math import ceil
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, Locator, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import offset_copy

from rrlearn.methods.names import MethodId

LINE = 0.165  # the height of a line of text, in inches
ROW = 0.235  # and that of a labelled row
LIFTED_ROW = 0.15  # and that of a row below its label
AXIS = 0.6  # and that of an axis with its label
GREY = "#777777"
GRID = "#e6e6e6"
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
MARKERS = "osD^vP*X<>phd"
DATE_FIELDS = {"svg": "Date", "pdf": "CreationDate"}


def use_style(for_a_paper: bool = True) -> None:
    """Set the look of all later figures."""
    settings = {
        "text.parse_math": False,  # a $ in a label is a $
        "svg.fonttype": "none",
        "path.simplify": False,  # which would drop the dots that are drawn as dashes
        "svg.hashsalt": "rrlearn",
        "pdf.fonttype": 42 if for_a_paper else 3,  # publishers want TrueType, which is slow
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "grid.color": GRID,
    }
    sns.set_theme("paper", "whitegrid", rc=settings)
    warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has more fonts


def colour(method: MethodId) -> str:
    """Give a method its binarization's colour, or black if that has none."""
    return COLOURS.get(method.binarization, "#000000")


@dataclass(frozen=True)
class Sheet:
    """The width that a figure is laid out for. Shrinking a wide one would leave it unreadable."""

    width: float  # inches
    label_chars: int  # in a line of a row's label
    is_narrow: bool

    def canvas(self, height: float, n_panels: int = 1, **shared: Any) -> tuple[Figure, list[Axes]]:
        """Make panels of this height in inches, side by side, or stacked on a narrow sheet."""
        rows, columns = (n_panels, 1) if self.is_narrow else (1, n_panels)
        figure = Figure((self.width, rows * height), layout="constrained")
        return figure, list(figure.subplots(rows, columns, squeeze=False, **shared).flat)

    def grid(self, n_panels: int, panel_height: float, most: int) -> tuple[Figure, list[Axes]]:
        """Make panels that share both axes, in rows of at `most` so many."""
        columns = min(n_panels, most)
        rows = ceil(n_panels / columns)
        figure = Figure((self.width, rows * panel_height), layout="constrained")
        grid = figure.subplots(rows, columns, squeeze=False, sharex=True, sharey=True)
        for unused in grid.flat[n_panels:]:
            unused.remove()
        for panel in grid.flat[n_panels - columns : n_panels]:  # the lowest of each column
            panel.tick_params(labelbottom=True)
        return figure, list(grid.flat[:n_panels])

    def labelled_rows(
        self, labels: Sequence[str], bold: Iterable[bool] = ()
    ) -> tuple[Figure, Axes]:
        """Make a panel with a row for each label, from the top down, tall enough for all."""
        wrapped = [wrap(label, self.label_chars) for label in labels]
        text_height = LINE * (1 + max(label.count("\n") for label in wrapped))
        needed = text_height + (LIFTED_ROW if self.is_narrow else ROW - LINE)
        figure, (panel,) = self.canvas(AXIS + (len(labels) + 0.5) * needed)
        panel.set_yticks(range(len(labels)), wrapped)
        for label in compress(panel.get_yticklabels(), bold):
            label.set_fontweight("bold")
        panel.set_ylim(len(labels) - 0.4, -0.9 if self.is_narrow else -0.6)
        if self.is_narrow:
            _lift_labels(figure, panel)
        return figure, panel

    def note(self, text: str) -> str:
        """Break an axis's label into lines that fit."""
        return wrap(text, self.label_chars) if self.is_narrow else text


WIDE = Sheet(width=8.0, label_chars=56, is_narrow=False)  # for a screen, and for a paper
NARROW = Sheet(width=3.3, label_chars=46, is_narrow=True)  # for a phone, and a paper's column


def _lift_labels(figure: Figure, panel: Axes) -> None:
    """Put each row's label above the row, which then has the whole width."""
    above_the_row = offset_copy(panel.get_yaxis_transform(), figure, x=3, y=4, units="points")
    for label in panel.get_yticklabels():
        label.set(transform=above_the_row, ha="left", va="bottom")
        label.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 0.5})
    panel.yaxis.set_zorder(2.5)  # over any band
    panel.yaxis.grid(False)  # which would now lie over the data
    for row in panel.get_yticks():
        panel.axhline(row, color=GRID, linewidth=0.8, zorder=0.5)


def wrap(label: str, chars: int) -> str:
    """Wrap a label into up to three lines. Each side of a long ratio may take three."""
    text = printable(label)
    if len(label) > chars:
        text = text.replace(" / ", " /\n", 1)
    return "\n".join(textwrap.fill(line, chars, max_lines=3) for line in text.split("\n"))


def printable(text: str, most: int = 200) -> str:
    """Drop a text's control characters, and cut it in the middle to at most this length."""
    text = "".join(char if char.isprintable() else " " for char in text)
    if len(text) <= most:
        return text
    start = text[: most // 2 - 1]
    end = text[-most // 2 :]
    return f"{start}…{end}"


def plain_log_ticks(axis: Axis) -> None:
    """Put a few round numbers on a logarithmic axis, whatever its span."""
    decades = np.ptp(np.log10(axis.get_view_interval()))
    axis.set_major_locator(_log_locator(decades))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def _log_locator(decades: float) -> Locator:
    if decades < 0.8:
        return MaxNLocator(4, steps=[1, 2, 2.5, 5, 10])
    if decades < 2:
        return LogLocator(subs=(1, 2, 5), numticks=8)
    if decades < 3:
        return LogLocator(subs=(1, 3), numticks=8)
    return LogLocator(subs=(1,), numticks=8)


def save(figure: Figure, kind: str) -> bytes:
    """Save as "svg" or "pdf", without a date, so that the same figure gives the same bytes."""
    content = io.BytesIO()
    figure.savefig(content, format=kind, metadata={DATE_FIELDS[kind]: None})
    figure.set_layout_engine("none")  # once is enough
    return content.getvalue()
