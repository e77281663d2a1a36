"""What the rules' directives call: running a job's function, and sizing the job."""

from math import ceil
from pathlib import Path
from typing import Any

from snakemake.api import Workflow
from snakemake.io import ancient

from rrlearn.execution import internals
from rrlearn.execution.fork_server import Call
from rrlearn.execution.launcher import launch
from rrlearn.planning.jobs import Job
from rrlearn.planning.last_run import FILE_NAME as LAST_RUN
from rrlearn.planning.plan import Plan

TINY_SECONDS = 20  # shorter jobs share a cluster job
START_MINUTES = 3  # that a cluster job gets for starting and compiling
SLOW_NODE = 5  # how many times the estimate a cluster job may take


def call(
    function: str, input: Any, output: Any, params: Any, log: Any, threads: int, conda_env: Any
) -> None:
    """Run a function of the package in a process of its own.

    The function gets each of the rule's named inputs, outputs and params as a keyword argument,
    with files as paths. All but the first argument are the `run` block's variables.
    """
    files = {name: _as_paths(value) for name, value in [*input.items(), *output.items()]}
    launch(Call(function, files | dict(params.items()), Path(log[0])), threads, conda_env)


def _as_paths(files: str | list[str]) -> Path | list[Path]:
    return Path(str(files)) if isinstance(files, str) else [Path(str(file)) for file in files]


def fixed_input(path: str, job: Job, plan: Plan, workflow: Workflow) -> str | list[str]:
    """An input whose content a job's key already holds, so that it never makes the job run again.

    Its time does not count. And a finished job lets go of it while it is missing, since Snakemake
    would repeat the job when it makes the input for another.
    """
    will_run = not plan.is_done(job) or internals.is_forced(workflow, job.rule, job.outputs)
    return ancient(path) if will_run or (plan.folder / path).exists() else []


def report_files(plan: Plan) -> list[str]:
    """The files that a report is known to have, beside its page."""
    render = plan.analysis.render
    names = ["tables/results.csv", "tables/claims.csv", *render.files]
    if plan.study.recommends:
        names.append("model.rrl")
    return [f"{render.report}/{name}" for name in dict.fromkeys(names) if name != "index.html"]


def last_run(plan: Plan) -> list[str]:
    """The list of the study's jobs, which is newer than a report that stands on other jobs."""
    path = f"{plan.analysis.render.report}/{LAST_RUN}"
    return [path] if (plan.folder / path).exists() else []  # a dry run does not write it


def memory(job: Job, attempt: int) -> int:
    """The megabytes to ask for, doubled for each retry."""
    return ceil(job.mem_mb) * 2 ** (attempt - 1)


def minutes(job: Job, attempt: int) -> int:
    """The run time to ask for, doubled for each retry."""
    return ceil(START_MINUTES + SLOW_NODE * job.seconds / 60) * 2 ** (attempt - 1)


def group(job: Job) -> str | None:
    """The group that a job shares a cluster job with, if it is tiny."""
    return f"tiny_{job.rule}" if job.seconds < TINY_SECONDS else None
