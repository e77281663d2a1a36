"""A job of the workflow, as the plan describes it to the rules."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rrlearn.study.names import DatasetId
from rrlearn.study.sources import PROCESS_MB
from rrlearn.support.files import MAX_NAME_LENGTH

# Where each rule writes, relative to the working folder.
OUTPUTS = {
    "fetch": "data/raw/{}.fetched",
    "download": "data/raw/{}.downloaded",
    "prepare": "data/prepared/{}.parquet",
    "build_folds": "data/folds/{}.parquet",
    "train": "data/predictions/{}.parquet",
    "decode": "data/decoded/{}.parquet",
    "time_methods": "data/timings/{}.parquet",
    "score": "data/scores/{}.parquet",
    "recommend": "data/findings/{}",
    "render": "data/reports/{}.zip",
}


@dataclass(frozen=True, kw_only=True)
class Job:
    """One run of a rule."""

    rule: str
    subject: str  # what it works on, as the start of its files' names
    fold: str = ""  # as in "-f3", if its work is split by fold
    key: str  # the digest of all that its result depends on
    inputs: dict[str, list[str]] = field(default_factory=dict)  # the paths, by the step's options
    settings: dict[str, Any] = field(default_factory=dict)  # the other arguments of its step
    threads: int = 1
    # Estimates.
    seconds: float = 1.0
    mem_mb: float = PROCESS_MB
    n_models: int = 0

    @property
    def name(self) -> str:
        """The stem of its files."""
        return f"{self.subject}{self.fold}-{self.key}"

    @property
    def output(self) -> str:
        """Its main file or folder."""
        return OUTPUTS[self.rule].format(self.name)

    @property
    def log(self) -> str:
        """Where its output and errors go."""
        return f"logs/{self.rule}/{self.name}.log"


def path_safe(name: str) -> str:
    """A user's name for something, as one harmless part of a path."""
    return re.sub(r"[^A-Za-z0-9_.-]|^\.", "_", name)[:MAX_NAME_LENGTH]


def folder_name(dataset: DatasetId) -> str:
    """The value of the wildcard `dataset`."""
    return f"{path_safe(dataset.name)}-{dataset.protocol}"


def handed_over(prepared: Path) -> Path:
    """Give the path at which planning leaves a table that it has read, for its job to take."""
    return prepared.with_name(f"read-{prepared.name}")
