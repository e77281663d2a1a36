"""What planning needs to know of a user's table, and the file that keeps it."""

import json
from pathlib import Path
from typing import NamedTuple

from rrlearn.data.notes import Dependence, ReadingNotes
from rrlearn.support.files import write_text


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

    def save(self, path: Path) -> None:
        """Write the summary as JSON."""
        write_text(path, json.dumps(self._asdict(), indent=1))

    @classmethod
    def load(cls, path: Path) -> "TableSummary | None":
        """Read a summary, or give None if it is absent or damaged."""
        try:
            summary = cls(**json.loads(path.read_text(encoding="utf-8")))
            return summary._replace(dependence=Dependence(*summary.dependence))
        except (OSError, ValueError, TypeError):
            return None
