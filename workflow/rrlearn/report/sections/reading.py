"""How each of the user's tables was read."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import Block, Caution, Folded, Heading, Table
from rrlearn.report.words import Words, counted

MAX_COLUMNS = 2000  # listed


def section(found: Findings, words: Words) -> Iterator[Block]:
    tables = [source for source in found.study["sources"] if source["notes"]]
    for number, source in enumerate(tables, 1):
        notes = source["notes"]
        if len(tables) > 1:
            yield Heading(source["dataset"])
        yield (
            f"{notes['format']} It has {counted(notes['rows'], 'labelled row')}, "
            f"{counted(len(notes['classes']), 'class')} and "
            f"{counted(len(notes['columns']), 'column')} to learn from."
        )
        yield from map(Caution, notes["warnings"])
        rows = [(name, f"left out: {why}", None) for name, why in notes["left_out"].items()]
        rows += [(name, kind, notes["missing"][name]) for name, kind in notes["columns"].items()]
        frame = pd.DataFrame(rows[:MAX_COLUMNS], columns=["column", "read_as", "missing"])
        caption = (
            "How each column was read. The options categorical, numeric, keep and drop override it."
        )
        if len(rows) > MAX_COLUMNS:
            caption += f" These are the first {MAX_COLUMNS:,}; rrlearn inspect lists all."
        columns = {"Column": "{column}", "Read as": "{read_as}", "Missing": "{missing:,.0f}"}
        yield Folded("The columns", [Table(f"columns-{number}", caption, frame, columns)])
