"""The functions that the rules' directives use. Each looks its job up in the plan."""

import shlex
import sys
from collections.abc import Callable
from math import ceil
from typing import Any

from rrlearn.pipeline.commands import write_settings
from rrlearn.pipeline.session import Session
from rrlearn.support.files import PACKAGE

TINY_SECONDS = 20  # shorter jobs share a cluster job
SNAKEMAKE_MB = 600  # for the two that run within a cluster job, and for the fork server
START_MINUTES = 3  # that a cluster job gets for starting and compiling
SLOW_NODE = 15  # how many times the estimate a cluster job may take


class Directives:
    """A job's key is in its paths, and holds all that its result depends on.

    So the `params` take `output`, which tells Snakemake that they follow from it. A change to them
    alone, such as a plug-in that has moved, then refits nothing.
    """

    def __init__(self, session: Session) -> None:
        self._job = session.job

    def input(self, name: str) -> Callable[[Any], str | list[str]]:
        """The file or the files that the plan lists for a job under this name."""
        return lambda wildcards: self._job(wildcards).inputs[name]

    def command(self, wildcards: Any, output: Any) -> str:
        """The program that runs a step."""
        return shlex.join([sys.executable, "-PS", str(PACKAGE / "job.py")])

    def settings(self, wildcards: Any, output: Any) -> str:
        """The step's arguments that are no files."""
        return write_settings(self._job(wildcards).settings)

    def threads(self, wildcards: Any) -> int:
        """One, unless the job times threads."""
        return self._job(wildcards).threads

    def seconds(self, wildcards: Any) -> int:
        """An estimate."""
        return ceil(self._job(wildcards).seconds)

    def memory(self, wildcards: Any, attempt: int) -> int:
        """In megabytes, doubled for each retry."""
        return ceil(SNAKEMAKE_MB + self._job(wildcards).mem_mb) * 2 ** (attempt - 1)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """The time limit, doubled for each retry."""
        return ceil(START_MINUTES + SLOW_NODE * self._job(wildcards).seconds / 60) * 2 ** (
            attempt - 1
        )

    def group(self, wildcards: Any) -> str | None:
        """A failure costs a group all of its results, so a job with a plug-in stays alone."""
        job = self._job(wildcards)
        recipe = job.settings.get("recipe")
        parts = [*(recipe.parts if recipe else ()), *job.settings.get("decoders", {}).values()]
        is_shared = job.seconds < TINY_SECONDS and not any(part.is_plugin for part in parts)
        return f"tiny_{job.rule}" if is_shared else None
