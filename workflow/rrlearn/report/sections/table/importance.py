"""For one table: which columns matter to the saved model."""

from collections.abc import Iterator
from functools import partial

from rrlearn.automl.findings import TableFindings
from rrlearn.recommend.importance import Importance
from rrlearn.report import charts
from rrlearn.report.blocks import Block, Chart, Folded, ReportTable, estimate
from rrlearn.report.words import Words, counted, listed
from rrlearn.scoring.frames import table_of

MAX_DRAWN = 15
MAX_NAMED = 3


def section(findings: TableFindings, words: Words) -> Iterator[Block]:
    """The rise in log loss when each column is shuffled."""
    table = table_of(findings.advice.importance, Importance)
    clear = table.loc[table["low"] > 0, "column"]
    if len(clear):
        names = listed(f"“{name}”" for name in clear[:MAX_NAMED])
        yield f"The model relies most on {names}."
    else:
        yield "No single column clearly matters to the model."
    text = (
        f"The model was fitted on one fold's training rows, and each column in turn was shuffled "
        f"among {counted(table['rows'].iloc[0], 'held-out row')}. Columns that say the same can "
        "stand in for each other, and then each looks unimportant."
    )
    notes = findings.run.table.notes
    hidden = notes["telling"] and notes["telling"]["entity"]
    if hidden:
        text += f" “{hidden}” is not among them, since the model ignores it where it is new."
    if len(notes["columns"]) - bool(hidden) > len(table):
        text += (
            f" Only {len(table)} columns were tried: those of categories or text, and the numbers "
            "that differ most between the classes of the training rows."
        )
    yield text
    caption = "The rise in log loss when a column is shuffled, with its 95 % interval."
    drawn = table[:MAX_DRAWN].rename(columns={"column": "label", "log_loss": "score"})
    yield Chart("importance", caption, partial(charts.scores, drawn, "rise in log loss"))
    columns = {
        "Column": "{column}",
        **estimate("Rise in log loss", "log_loss", "low", "high", 3),
        "Rise in error, points": "{error_pct:.1f}",
    }
    yield Folded("All columns", [ReportTable("importance", caption, table, columns)])
