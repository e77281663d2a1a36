"""The record that rendering leaves beside a report."""

import json
from pathlib import Path
from typing import NamedTuple

from rrlearn.planning.description import StoredPredictions
from rrlearn.support.files import write_text

FORMAT = 1
# In a report's folder. The name ends in the rendering job's key.
PATTERN = ".report-" + 16 * "[0-9a-f]"


class ReportRecord(NamedTuple):
    """What a report says in short, and which files belong to it."""

    answer: str = ""  # one sentence
    files: tuple[str, ...] = ()  # relative to the report's folder
    predictions: tuple[StoredPredictions, ...] = ()

    def save(self, path: Path) -> None:
        """Write the record as JSON."""
        write_text(path, json.dumps({"format": FORMAT} | self._asdict(), indent=1))

    @classmethod
    def load(cls, path: Path) -> "ReportRecord":
        """Read a record. One that is absent or damaged counts as empty."""
        try:
            stored = json.loads(path.read_text(encoding="utf-8"))
            predictions = tuple(StoredPredictions(*each) for each in stored.get("predictions", ()))
            return cls(stored["answer"], tuple(stored["files"]), predictions)
        except (OSError, ValueError, AttributeError, KeyError, TypeError):
            return cls()
