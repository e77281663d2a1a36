"""The record in a report's folder of its latest run: where it came from, and its jobs."""

import json
from pathlib import Path
from typing import NamedTuple

from rrlearn.support.files import write_text

FILE_NAME = ".plan.json"


class LastRun(NamedTuple):
    """It tells whose a report's folder is, and which cached results `rrlearn clean` keeps."""

    source: str  # the study file, or the user's table
    jobs: list[tuple[str, str]]  # each one's rule and name

    def save(self, report: Path) -> None:
        """Write the record into a report's folder. The file's time is that of its last change."""
        if LastRun.load(report) != self:
            write_text(report / FILE_NAME, json.dumps({"format": 1} | self._asdict()))

    @classmethod
    def load(cls, report: Path) -> "LastRun | None":
        """The record in a report's folder, or None if it is absent or damaged."""
        try:
            stored = json.loads((report / FILE_NAME).read_text(encoding="utf-8"))
            return cls(stored["source"], [(rule, name) for rule, name in stored["jobs"]])
        except (OSError, ValueError, KeyError, TypeError):
            return None
