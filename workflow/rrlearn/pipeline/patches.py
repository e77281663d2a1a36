"""The two places where the workflow changes what Snakemake does, since it offers no other way."""

from collections.abc import Callable
from functools import partial
from typing import Any

from snakemake.jobs import GroupJob

_log_group_error = GroupJob.log_error


def add_hooks(workflow: Any, **hooks: Callable[[], None]) -> None:
    """Run each of these beside a user's hook of that name, which may come before or after ours.

    Snakemake keeps only the last hook of each name, so a user's own would remove our lock.
    """
    if not workflow.modifier.is_main_snakefile():  # a module's hooks never run
        return
    for name, ours in hooks.items():
        earlier = workflow.globals.get(name, lambda: None)
        register = partial(_register_both, getattr(workflow, name), ours)
        setattr(workflow, name, register)
        register(lambda log, earlier=earlier: earlier())


def _register_both(register: Callable, ours: Callable[[], None], theirs: Callable) -> None:
    def both(log: Any) -> None:
        ours()
        theirs(log)

    register(both)


def keep_reasons_of_groups() -> None:
    """Let our logger see the cluster's reason for a failed group of jobs, which Snakemake drops."""

    def log_error(group: GroupJob, msg: str | None = None, **details: Any) -> None:
        _log_group_error(group, msg, reason=msg, **details)

    GroupJob.log_error = log_error
