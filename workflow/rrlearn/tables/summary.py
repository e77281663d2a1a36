"""What planning needs to know of a user's table."""

from typing import NamedTuple, cast

from rrlearn.data.dataset import Dataset
from rrlearn.tables.notes import Dependence, ReadingNotes


class TableSummary(NamedTuple):
    """A table as it was read, without its values."""

    checksums: list[str]  # for each case of new rows, of all that a learner can see
    are_repeatable: list[bool]  # for each case, whether another seed gives other folds
    dependence: Dependence
    n_train: int | None  # with a test file, the rows of the training file
    notes: ReadingNotes
    n_numeric: int  # features
    n_categories: list[int]  # of each categorical feature
    text_lengths: list[float]  # of each column of text, in characters on average

    @classmethod
    def of(cls, datasets: list[Dataset], dependence: Dependence) -> "TableSummary":
        """From what `read_cases` gave."""
        data = datasets[-1]  # which lacks no column
        table = data.table
        texts = [table.texts(place) for place, column in enumerate(table.columns) if column.is_text]
        categories = [column.categories for column in table.columns if not column.is_text]
        return cls(
            checksums=[each.checksum() for each in datasets],
            are_repeatable=[each.outer_splitter.is_repeatable for each in datasets],
            dependence=dependence,
            n_train=data.n_train,
            notes=cast(ReadingNotes, data.notes),
            n_numeric=categories.count(None),
            n_categories=[len(own) for own in categories if own is not None],
            text_lengths=[sum(map(len, own)) / len(table) for own in texts],
        )
