"""Check someone's stored results, by training a few of their cells again from their sources."""

import random
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from rrlearn.methods.names import MethodId
from rrlearn.study.description import RESULTS, STUDY, Status
from rrlearn.study.names import DatasetId
from rrlearn.study.results.record import DatasetRecord
from rrlearn.study.results.stored import StoredResults
from rrlearn.support.errors import InputError
from rrlearn.support.files import write_bytes

N_DATASETS = 3
N_METHODS = 2
# Another processor rounds otherwise, which a long training can carry into a few predictions.
MAX_CHANGED_SHARE = 0.02
MAX_LOSS_CHANGE = 0.05


class CheckedCell(NamedTuple):
    """One method on one data set, as it is stored and as it came out again."""

    dataset: DatasetId
    method: MethodId
    changed_share: float  # of its predictions
    losses_agree: bool

    @property
    def holds(self) -> bool:
        """Whether rounding may explain any difference."""
        return self.changed_share <= MAX_CHANGED_SHARE and self.losses_agree

    def __str__(self) -> str:
        losses = "agree" if self.losses_agree else "differ"
        return (
            f"{'Holds' if self.holds else 'Fails'}: {self.method} on {self.dataset.listed}. "
            f"{100 * self.changed_share:.1f} % of the predictions differ, and the losses {losses}."
        )


def check_contribution(
    results: Path, is_trusted: bool, names: Sequence[str], mirror: str | None
) -> list[CheckedCell]:
    """Check some of a study's own methods. The draw has no seed, so nobody can prepare for it."""
    stored = StoredResults.load(results)
    study = stored.study
    if STUDY not in study.sources:
        raise InputError(f"{results} holds no study file. Run its study with this rrlearn.")
    if not is_trusted:
        raise InputError(
            f"The check runs the code of {results}. Unzip it, read the files under sources/, and "
            "then add --trust."
        )
    cells = [
        cell
        for cell in stored.only((), names).study.cells
        if cell.status == Status.DONE
        and cell.method not in study.stored
        and cell.dataset not in study.user_tables
    ]
    if not cells:
        raise InputError(f"{results} has no method of its own on a built-in data set.")
    available = {cell.dataset.name for cell in cells}
    names = _draw(available, len(available) if names else N_DATASETS)
    methods = _draw({str(cell.method) for cell in cells if cell.dataset.name in names}, N_METHODS)
    options = ["--datasets", ",".join(names), "--methods", ",".join(methods)]
    again = _run(study.sources, options + (["--mirror", mirror] if mirror else []))
    retrained = {record.id: record for record in again.records}
    return [
        _compare(record, retrained.get(record.id), method)
        for record in stored.only(methods, names).records
        for method in record.by_method
    ]


def _draw(names: set[str], most: int) -> list[str]:
    return random.sample(sorted(names), min(most, len(names)))


def _run(sources: dict[str, str], options: list[str]) -> StoredResults:
    with TemporaryDirectory(prefix="rrlearn-") as name:
        folder = Path(name).resolve()
        for file, text in sources.items():
            if not (folder / file).resolve().is_relative_to(folder):
                raise InputError(f"The source {file} lies outside of its study's folder.")
            write_bytes(folder / file, text.encode())
        command = [sys.executable, "-P", "-c", "from rrlearn.cli import main; main()", "run"]
        command += ["--study", str(folder / STUDY), "--out", name, "--name", "again", *options]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise InputError(f"Its study does not run.\n{done.stderr.strip()}")
        return StoredResults.load(folder / "reports" / "again" / RESULTS)


def _compare(stored: DatasetRecord, again: DatasetRecord | None, method: MethodId) -> CheckedCell:
    if not (again and method in again.by_method and stored.has_rows_of(again)):
        return CheckedCell(stored.id, method, changed_share=1.0, losses_agree=False)
    pairs = list(zip(stored.by_method[method], again.by_method[method], strict=True))
    changed_share = np.mean([np.mean(old.predicted != new.predicted) for old, new in pairs])
    losses_agree = all(
        np.isclose(old.summary.losses.get(name, np.nan), loss, rtol=MAX_LOSS_CHANGE)
        for old, new in pairs
        for name, loss in new.summary.losses.items()
    )
    return CheckedCell(stored.id, method, float(changed_share), losses_agree)
