"""A user's table in the workflow: summarized for planning, then stored by a job."""

from pathlib import Path
from typing import cast

from rrlearn.data.notes import Dependence, ReadingNotes
from rrlearn.data.table_summary import TableSummary
from rrlearn.data.user.dataset import TableCases, read_cases
from rrlearn.data.user.options import TableOptions
from rrlearn.support.errors import InputError


def summarize(cases: TableCases) -> TableSummary:
    """The summary of what `read_cases` gave."""
    data = cases.datasets[-1]  # which lacks no column
    table = data.table
    texts = [table.texts(place) for place, column in enumerate(table.columns) if column.is_text]
    categories = [column.categories for column in table.columns if not column.is_text]
    return TableSummary(
        checksums=[each.checksum() for each in cases.datasets],
        are_repeatable=[each.outer_splitter.is_repeatable for each in cases.datasets],
        dependence=cases.dependence,
        n_train=data.n_train,
        notes=cast(ReadingNotes, data.notes),
        n_numeric=categories.count(None),
        n_categories=[len(own) for own in categories if own is not None],
        text_lengths=[sum(map(len, own)) / len(table) for own in texts],
    )


def read_table(
    *,
    table: Path,
    summary: Path,
    options: TableOptions,
    dependence: Dependence | None,
    case: int,
    checksum: str,
) -> None:
    """The job that stores a user's table for one case of new rows, with its summary.

    `dependence` and `checksum` are those of the data set which the plan was made for.
    """
    cases = read_cases(options, dependence)
    found = summarize(cases)
    if found.checksums[case] != checksum:
        raise InputError(f"{options.file} changed during the run. Run the same command again.")
    cases.datasets[case].save(table)
    found.save(summary)
