"""A user's table in the workflow: summarized for planning, then stored by a job."""

from pathlib import Path
from typing import Any

from rrlearn.data.user.dataset import read_dataset
from rrlearn.data.user.options import TableOptions
from rrlearn.support.errors import InputError


def summarize(options: dict[str, Any]) -> dict[str, Any]:
    data = read_dataset(TableOptions(**options))
    size = len(data.labels), data.n_train, len(data.table.columns), len(data.classes)
    return {"checksum": data.checksum(), "size": size, "notes": data.notes}


def prepare(output: Path, *, options: dict[str, Any], checksum: str) -> None:
    data = read_dataset(TableOptions(**options))
    if data.checksum() != checksum:
        raise InputError(f"{options['file']} changed during the run. Run the same command again.")
    data.save(output)
