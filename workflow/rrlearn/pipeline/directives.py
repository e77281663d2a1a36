"""The functions that the rules' directives use. Each looks its job up in the plan."""

import shlex
import sys
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from math import ceil
from pathlib import Path
from typing import Any

from rrlearn.pipeline.jobs import Job, write_settings
from rrlearn.pipeline.session import Session, stopping_on_error
from rrlearn.support.files import PACKAGE, write_bytes

TINY_SECONDS = 20  # shorter jobs share a cluster job
SNAKEMAKE_MB = 600  # for the two that run within a cluster job, and for the fork server
START_MINUTES = 3  # that a cluster job gets for starting and compiling
GROUP_CORES = 2  # as in the SLURM profile
MAX_INLINE_SETTINGS = 4000  # characters; longer ones go into a file beside the job's log
SLOW_NODE = 15  # how many times the estimate a cluster job may take


class Directives:
    """A job's key is in its paths, and holds all that its result depends on.

    So the `params` take `output`, which tells Snakemake that they follow from it. A change to them
    alone, such as a plug-in that has moved, then refits nothing.
    """

    def __init__(self, session: Session, workflow: Any) -> None:
        self._session = session
        self._workflow = workflow
        self._job = session.job

    def input(self, name: str) -> Callable[[Any], list[str]]:
        """Give the files that the plan lists for a job under this name."""
        return lambda wildcards: self._job(wildcards).inputs[name]

    def command(self, wildcards: Any, output: Any) -> str:
        """Return the program that runs a step."""
        return shlex.join([sys.executable, "-PS", str(PACKAGE / "pipeline" / "client.py")])

    def settings(self, wildcards: Any, output: Any) -> str:
        """Give the shell's words that feed the step those of its arguments that are no files."""
        job = self._job(wildcards)
        text = write_settings(job.settings)
        if len(text) <= MAX_INLINE_SETTINGS:
            return f"<<< {shlex.quote(text)}"
        file = Path(job.log).with_suffix(".json")
        if not self._workflow.dryrun:
            with stopping_on_error():
                write_bytes(file, text.encode())
        return f"< {shlex.quote(str(file))}"

    def threads(self, wildcards: Any) -> int:
        """Give the number of threads, which is one unless the job times threads."""
        return self._job(wildcards).threads

    def seconds(self, wildcards: Any) -> int:
        """Give the estimated CPU seconds."""
        return ceil(self._job(wildcards).seconds)

    def memory(self, wildcards: Any, attempt: int) -> int:
        """Give the memory in megabytes, doubled for each retry."""
        return ceil(SNAKEMAKE_MB + self._job(wildcards).mem_mb) * 2 ** (attempt - 1)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """Give the time limit, doubled for each retry.

        Snakemake adds up the limits of a group's jobs, so those share the time to start.
        """
        job = self._job(wildcards)
        n_in_turn = ceil(self._n_waiting[job.rule] / GROUP_CORES) if _is_grouped(job) else 1
        minutes = START_MINUTES / max(n_in_turn, 1) + SLOW_NODE * job.seconds / 60
        return ceil(minutes) * 2 ** (attempt - 1)

    def group(self, wildcards: Any) -> str | None:
        """Name the group that shares a cluster job with this one, if there is any."""
        job = self._job(wildcards)
        return f"tiny_{job.rule}" if _is_grouped(job) else None

    @cached_property
    def _n_waiting(self) -> Counter[str]:
        """The tiny jobs of each rule that have not run yet."""
        return Counter(job.rule for job in self._session.jobs_to_run(None) if _is_grouped(job))


def _is_grouped(job: Job) -> bool:
    """A failure costs a group all of its results, so a job with a plug-in stays alone."""
    recipe = job.settings.get("recipe")
    parts = [*(recipe.parts if recipe else ()), *job.settings.get("decoders", {}).values()]
    return job.seconds < TINY_SECONDS and not any(part.is_plugin for part in parts)
