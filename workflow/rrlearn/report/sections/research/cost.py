"""What each method costs, beside what it scores."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import METHOD_NAME, Block, Chart, ReportTable
from rrlearn.report.drawing import GREY, Sheet, colour, plain_log_ticks
from rrlearn.report.sections import software
from rrlearn.report.sections.research import constant
from rrlearn.report.sections.research.leaderboard import SECONDS
from rrlearn.report.words import Words


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Rank against time, and the models that learn nothing."""
    yield from software.foreign_times(findings, words)
    if (
        findings.leaderboard.ranking
        and len(timed := findings.leaderboard.places.dropna(subset="cpu_s")) > 1
    ):
        by_time = timed.sort_values(["cpu_s", "place"])
        frontier = by_time[by_time["place"] == by_time["place"].cummin()]
        caption = (
            "Each method's mean rank against its time. A number is its place in the ranking. The "
            "line joins the methods that no faster one outranks."
        )
        yield Chart("rank-by-time", caption, partial(_figure, timed, frontier))
        columns = {"Method": METHOD_NAME, "Place": "{place}", "Seconds": "{cpu_s:number}"}
        caption = f"The methods on that line. {SECONDS} Start-up and compilation do not count."
        yield ReportTable("cost", caption, frontier, columns)
    yield from constant.blocks(findings, words)


def _figure(places: pd.DataFrame, frontier: pd.DataFrame, sheet: Sheet) -> Figure:
    figure, (panel,) = sheet.canvas(3.4)
    panel.step(frontier["cpu_s"], frontier["mean_rank"], where="post", color=GREY, linewidth=0.8)
    for row in places.itertuples():
        point = (row.cpu_s, row.mean_rank)
        panel.plot(*point, "o", color=colour(row.method), markersize=12)
        panel.annotate(row.place, point, color="white", size=7, ha="center", va="center")
    panel.set(xscale="log", xlabel="CPU seconds for a data set", ylabel="mean rank")
    panel.invert_yaxis()
    plain_log_ticks(panel.xaxis)
    return figure
