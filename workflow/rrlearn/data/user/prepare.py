"""A user's table in the workflow: summarized for planning, then stored by a job."""

from pathlib import Path
from typing import cast

from rrlearn.data.dataset import Dataset
from rrlearn.data.notes import ReadingNotes
from rrlearn.data.table_summary import TableSummary
from rrlearn.data.user.dataset import read_dataset
from rrlearn.data.user.options import TableOptions
from rrlearn.support.errors import InputError


def summarize(data: Dataset) -> TableSummary:
    """The summary of a data set that `read_dataset` gave."""
    table = data.table
    texts = [table.texts(place) for place, column in enumerate(table.columns) if column.is_text]
    categories = [column.categories for column in table.columns if not column.is_text]
    return TableSummary(
        checksum=data.checksum(),
        n_train=data.n_train,
        notes=cast(ReadingNotes, data.notes),
        n_numeric=categories.count(None),
        n_categories=[len(own) for own in categories if own is not None],
        text_lengths=[sum(map(len, own)) / len(table) for own in texts],
    )


def read_table(*, table: Path, summary: Path, options: TableOptions, checksum: str) -> None:
    """The job that stores a user's table, with its summary.

    `checksum` is that of the data set which the plan was made for.
    """
    data = read_dataset(options)
    found = summarize(data)
    if found.checksum != checksum:
        raise InputError(f"{options.file} changed during the run. Run the same command again.")
    data.save(table)
    found.save(summary)
