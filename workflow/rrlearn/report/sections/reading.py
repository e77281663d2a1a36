"""How each of the user's tables was read."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import Block, Caution, Folded, ReportTable
from rrlearn.report.words import counted, listed
from rrlearn.tables.notes import Omissions, ReadingNotes

MAX_COLUMNS = 2000  # listed
MAX_NAMED = 6
MAX_WARNINGS = 3


def in_short(findings: Findings, with_doubts: bool = True) -> Iterator[Caution]:
    """Say on the first screen what was left out of each table, and give its first warnings."""
    for table in findings.study.user_tables.values():
        notes = table.notes
        columns = [f"“{name}” ({why})" for name, why in notes["left_out"].items()]
        omissions = notes.get("omissions", Omissions(rows=[], columns=[]))
        said = [
            *omissions["rows"],
            *omissions["columns"],
            *([] if with_doubts else notes["doubts"]),
        ]
        others = [warning for warning in notes["warnings"] if warning not in said]
        sentences = list(omissions["rows"])
        if columns:
            sentences.insert(0, f"Columns that were left out: {listed(columns, MAX_NAMED)}.")
        sentences += others[:MAX_WARNINGS]
        if rest := others[MAX_WARNINGS:]:
            sentences.append(f"“How this was made” has {counted(len(rest), 'more warning')}.")
        if sentences:
            yield Caution(" ".join(sentences))


def blocks(findings: Findings) -> Iterator[Block]:
    """Each table's format, size, warnings and columns."""
    for number, (dataset, table) in enumerate(findings.study.user_tables.items(), 1):
        notes = table.notes
        size = (
            f"{notes['format']} It has {counted(notes['rows'], 'labelled row')}, "
            f"{counted(len(notes['classes']), 'class')} and "
            f"{counted(len(notes['columns']), 'column')} to learn from."
        )
        warnings = map(Caution, notes["warnings"])
        columns = _columns(f"columns-{number}", notes)
        yield Folded(f"How “{dataset.name}” was read", [size, *warnings, columns])


def _columns(name: str, notes: ReadingNotes) -> ReportTable:
    left_out = [(column, f"left out: {why}", None, "") for column, why in notes["left_out"].items()]
    used = [
        (column, kind, notes["missing"][column], notes["made"].get(column, ""))
        for column, kind in notes["columns"].items()
    ]
    rows = [*left_out, *used]
    table = pd.DataFrame(rows[:MAX_COLUMNS], columns=["column", "read_as", "missing", "made"])
    caption = (
        "How each column was read. The options categorical, numeric, text, keep and drop "
        "override it."
    )
    if len(rows) > MAX_COLUMNS:
        caption += f" These are the first {MAX_COLUMNS:,}; rrlearn inspect lists all."
    columns = {
        "Column": "{column}",
        "Read as": "{read_as}",
        "Learners get": "{made}",
        "Missing": "{missing:,.0f}",
    }
    return ReportTable(name, caption, table, columns)
