"""The look that all figures share."""

import io
import re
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

LINE = 0.165  # the height of a line of text, in inches
ROW = 0.235  # and that of a labelled row
LIFTED_ROW = 0.15  # and that of a row below its label
AXIS = 0.75  # and that of an axis with a label of two lines
INK = "#20262e"
GREY = "#626c78"
GRID = "#e2e6ea"
# Blue says better or yes, and orange worse or no. No colour means anything else.
PALETTE = {"ink": INK, "grey": GREY, "line": GRID, "good": "#0068b0", "bad": "#bd4b00"}
TONES = {
    "good": "(slightly )?better(, but .*)?|reproduced|gains ground|Yes",
    "bad": "(slightly )?worse(, but .*)?|not reproduced|loses ground|No",
}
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
        **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
        **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
    }
    sns.set_theme("paper", "whitegrid", rc=settings)
    warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has more fonts


def tone(verdict: str) -> str:
    """Name the colour of a verdict that takes a side. Any other text has none."""
    verdict = verdict.removesuffix(" §")
    return next((name for name, words in TONES.items() if re.fullmatch(words, verdict)), "")


def colour(verdict: str) -> str:
    """Give the colour in which a verdict is drawn."""
    return PALETTE[tone(verdict) or "grey"]


@dataclass(frozen=True)
class Sheet:
    """The width that a figure is laid out for. Shrinking a wide one would leave it unreadable."""

    width: float  # inches
    label_chars: int  # in a line of a row's label
    is_narrow: bool

    def canvas(self, height: float, n_panels: int = 1) -> tuple[Figure, list[Axes]]:
        """Make panels of this height in inches, side by side, or stacked on a narrow sheet."""
        rows, columns = (n_panels, 1) if self.is_narrow else (1, n_panels)
        figure = Figure((self.width, rows * height), layout="constrained")
        return figure, list(figure.subplots(rows, columns, squeeze=False).flat)

    def grid(
        self, n_panels: int, panel_height: float, most: int, is_shared: bool = True
    ) -> tuple[Figure, list[Axes]]:
        """Make panels in rows of at `most` so many, which may share both axes."""
        columns = min(n_panels, most)
        rows = ceil(n_panels / columns)
        figure = Figure((self.width, rows * panel_height), layout="constrained")
        grid = figure.subplots(rows, columns, squeeze=False, sharex=is_shared, sharey=is_shared)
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
        lines = text.split("\n")
        return "\n".join(wrap(line, self.label_chars) for line in lines) if self.is_narrow else text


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


def name_points(panel: Axes, points: Iterable[tuple[str, float, float]], sheet: Sheet) -> None:
    """Write each name right of a finished panel, as level with its point as the others allow."""
    panel.autoscale_view()
    in_panel = panel.transData - panel.transAxes
    line = 1.1 * LINE * panel.figure.dpi / panel.bbox.height
    top = 1.0
    for name, x, y in sorted(points, key=lambda named: -in_panel.transform(named[1:])[1]):
        text = wrap(name, sheet.label_chars // (3 if sheet.is_narrow else 2) + 3)
        half = line * (1 + text.count("\n")) / 2
        height = min(in_panel.transform((x, y))[1], top - half)
        leader = {"arrowstyle": "-", "color": GREY, "lw": 0.4, "ls": ":", "relpos": (0, 0.5)}
        place: Any = {"xytext": (1.03, height), "textcoords": "axes fraction", "va": "center"}
        panel.annotate(text, (x, y), size="small", arrowprops=leader, **place)
        top = height - half


def wrap(label: str, chars: int) -> str:
    """Wrap a label into up to three lines. Each side of a long ratio may take three."""
    text = printable(label)
    if len(label) > chars:
        text = re.sub(" ([/–]) ", r" \1\n", text, count=1)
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
