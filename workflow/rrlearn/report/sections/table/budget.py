"""For one table: which methods and how many rows its budget allowed."""

from collections.abc import Iterator

from rrlearn.automl.findings import TableFindings
from rrlearn.automl.run import TableRun
from rrlearn.report.words import Words, counted, listed


def in_short(run: TableRun, words: Words) -> Iterator[str]:
    """Say which methods did not run."""
    if run.has_raced:
        yield "Further methods raced on the first fold, and only the most promising are shown."
    if run.too_costly:
        budget = (
            f"the budget of {run.budget:,g} CPU seconds" if run.budget else "the default budget"
        )
        names = listed(map(words.method, run.too_costly), len(run.too_costly))
        yield f"Not tried, for {budget} or for their memory: {names}. A larger budget tries more."


def training_rows(findings: TableFindings, words: Words) -> Iterator[str]:
    """How many rows the tested models had, and how many the saved one has."""
    run = findings.run
    saved = findings.advice.recommendation
    yield f"The tested models learnt from about {counted(saved.fold_rows, 'row')}."
    members = dict.fromkeys(member.as_trained for member in findings.advice.formula.members)
    if not members.keys() & run.final_rows:
        yield f"The one in model.rrl learnt from all {saved.all_rows:,}, so it may well do better."
        return
    rows = listed(
        f"{words.method(member)} from {run.final_rows.get(member, saved.all_rows):,}"
        for member in members
    )
    yield (
        f"The one in model.rrl learnt from as many of the {saved.all_rows:,} rows as the budget "
        f"and the memory allowed, so it may well do better: {rows}."
    )
