"""The few places where the workflow changes what Snakemake does, since it offers no other way."""

from collections.abc import Callable
from functools import partial
from typing import Any

from snakemake.jobs import GroupJob
from snakemake.scheduling.job_scheduler import JobScheduler

_log_group_error = GroupJob.log_error
_wake_later = JobScheduler._schedule_reevalutation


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


def let_the_scheduler_rest() -> None:
    """Set the scheduler's timer only if jobs wait for it.

    Snakemake sets one in each round, and each starts a further round. So every finished job adds a
    round a second for good, until the scheduler takes a whole core.
    """

    def wake_if_needed(scheduler: JobScheduler, delay: int) -> None:
        limiter = scheduler.job_rate_limiter
        is_limited = limiter is not None and limiter.get_free_jobs() == 0
        # A running job starts a round when it ends. Without one, only the timer can.
        if is_limited or not scheduler.running or scheduler.workflow.dag.queue_input_jobs:
            _wake_later(scheduler, delay)

    JobScheduler._schedule_reevalutation = wake_if_needed
