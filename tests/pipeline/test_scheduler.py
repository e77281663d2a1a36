"""Snakemake's scheduler sets its timer only if jobs wait for it."""

from types import SimpleNamespace
from unittest.mock import patch

import pytest
from snakemake.scheduling.job_scheduler import JobRateLimiter, JobScheduler
from snakemake.settings.types import MaxJobsPerTimespan

from rrlearn.pipeline.patches import let_the_scheduler_rest


@pytest.mark.parametrize(
    ("n_started", "running", "is_set"), [(2, {"job"}, False), (3, {"job"}, True), (2, set(), True)]
)
def test_the_timer_is_set_only_if_no_job_could_start_a_round(n_started, running, is_set):
    limiter = JobRateLimiter(MaxJobsPerTimespan(3, "1h"))
    limiter.register_jobs(n_started)
    workflow = SimpleNamespace(dag=SimpleNamespace(queue_input_jobs=[]))
    scheduler = SimpleNamespace(job_rate_limiter=limiter, running=running, workflow=workflow)
    let_the_scheduler_rest()
    with patch("threading.Timer") as timer:
        JobScheduler._schedule_reevalutation(scheduler, 1)
    assert timer.called == is_set
