"""One run of the workflow: it holds the folder, and tells the user what is going on.

It follows Snakemake's log, since `onstart` comes too late to change a setting, never runs within a
cluster job, and is skipped with --no-hooks.
"""

import logging
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from snakemake.api import Workflow
from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.dag import DAG
from snakemake.logging import ColorizingTextHandler, logger
from snakemake_interface_logger_plugins.common import LogEvent

from rrlearn.execution import internals, messages, rule_helpers
from rrlearn.execution.clean import RunFiles
from rrlearn.execution.launcher import JobFailed, start_ahead
from rrlearn.execution.lock import claim
from rrlearn.execution.progress import Progress, Work, say
from rrlearn.planning.jobs import Job
from rrlearn.planning.last_run import LastRun
from rrlearn.planning.plan import Plan, make_plan
from rrlearn.planning.remote_tables import with_fetched_tables
from rrlearn.planning.report_files import own_files
from rrlearn.planning.request import read_request
from rrlearn.planning.suite_files import fetch_suite, without_unfetched
from rrlearn.support.errors import InputError

OWN_RULE_SECONDS = 1.0  # the estimate for a job of a user's own rule
# A table's run is short. So its jobs' slowest imports are done on another core while it is planned.
TABLE_IMPORTS = (
    "rrlearn.experiment.train",
    "sklearn.ensemble",
    "xgboost",
    "rrlearn.analysis.recommend",
    "rrlearn.report.render",
)


def start(workflow: Workflow) -> "Session":
    """Plan the study that a workflow's config asks for, and follow the run from here on."""
    try:
        started_in = internals.starting_folder(workflow)
        request = read_request(workflow.config, Path.cwd(), started_in)
        request = with_fetched_tables(request)
        if not workflow.output_settings.dryrun:
            if workflow.is_main_process:
                if request.config.data:
                    start_ahead(TABLE_IMPORTS)
                _warn(fetch_suite(request))
            request = without_unfetched(request)
        plan = make_plan(request)
    except (InputError, OSError) as error:
        _stop(error)
    session = Session(workflow, plan)
    for handler in logger.handlers:
        if isinstance(handler, ColorizingTextHandler):  # the console's; the log file gets all
            handler.addFilter(session.is_for_the_console)
    logger.addHandler(session)
    return session


class Session(logging.Handler):
    """Acts on the events of Snakemake's log."""

    def __init__(self, workflow: Workflow, plan: Plan) -> None:
        super().__init__()
        self._workflow = workflow
        self.plan = plan
        self._planned: dict[int, Job] = {}  # the plan's jobs that have to run, by Snakemake's ids
        self._failed: dict[int, Job] = {}
        self._progress: Progress | None = None
        self._has_announced = False
        self._is_dry = workflow.output_settings.dryrun
        wants_detail = workflow.output_settings.verbose or workflow.output_settings.printshellcmds
        self._is_quiet = workflow.is_main_process and not self._is_dry and not wants_detail

    def emit(self, record: logging.LogRecord) -> None:
        event = getattr(record, "event", None)
        if event == LogEvent.WORKFLOW_STARTED:
            self._begin()
        elif not self._workflow.is_main_process:
            return
        elif event == LogEvent.RUN_INFO and not self._has_announced:
            self._announce(self._workflow.dag)
        elif self._is_dry:
            return
        elif record.msg == NOTHING_TO_BE_DONE_MSG:
            say("Nothing to be done.", *messages.conclusion(self.plan))
        elif self._progress:
            self._follow(event, vars(record), self._progress)

    def succeed(self) -> None:
        """End with the answer, and the paths of the report and the model."""
        self._end(messages.conclusion(self.plan))

    def fail(self, logs: list[str]) -> None:
        """End with the jobs that failed. `logs` are Snakemake's own."""
        # A group's error names all of its jobs, and a retry may have mended a job since.
        failed = [job for job in self._failed.values() if not self.plan.is_done(job)]
        details = [f"Snakemake's log is {log}" for log in logs]
        self._end([*messages.failures(self.plan, failed), *details])

    def is_for_the_console(self, record: logging.LogRecord) -> bool:
        """Whether Snakemake's own message adds to what the run says."""
        if not self._is_quiet:
            return True
        event = getattr(record, "event", None)
        if self._workflow.executor_plugin is None:  # not a run yet, or --lint, --list and the like
            return event != LogEvent.WORKFLOW_STARTED
        if event == LogEvent.JOB_ERROR:
            return vars(record)["jobid"] not in self._planned
        is_told_later = event == LogEvent.GROUP_ERROR or JobFailed.__name__ in record.getMessage()
        return record.levelno >= logging.WARNING and not is_told_later

    def _begin(self) -> None:
        internals.apply_default_profile(self._workflow)
        if self._workflow.remote_exec:
            groups = {rule_helpers.group(job) for job in self.plan.jobs}
            internals.keep_group_together(self._workflow, filter(None, groups))
            internals.spare_finished_jobs(self._workflow)
        elif self._workflow.is_main_process and not self._is_dry:
            plan = self.plan
            try:
                self._claim = claim(plan.folder)
                jobs = [(job.rule, job.name) for job in plan.jobs]
                LastRun(str(plan.source), jobs).save(plan.folder / plan.analysis.render.report)
            except (InputError, OSError) as error:
                _stop(error)

    def _announce(self, dag: DAG) -> None:
        self._has_announced = True
        internals.keep_outputs_of_failed_groups(self._workflow)
        internals.stop_polling(self._workflow)
        if not self._is_dry:
            self._take_stock(dag)
        work = {}
        for job in dag.needrun_jobs():
            if planned := self.plan.writer_of(job.output):
                self._planned[job.jobid] = planned
                work[job.jobid] = Work(f"{job.name} {planned.subject}", planned.seconds)
            elif not job.is_norun:
                work[job.jobid] = Work(job.name, OWN_RULE_SECONDS)
        if self._planned:
            say(*messages.outlook(self.plan, list(self._planned.values())))
        if not self._is_dry:
            self._progress = Progress(work)

    def _take_stock(self, dag: DAG) -> None:
        """Before any job runs, since Snakemake begins a job by deleting its outputs."""
        plan = self.plan
        render = plan.analysis.render
        files: dict[str, str] = {}
        try:
            for job in dag.jobs:
                planned = plan.writer_of(job.output)
                if planned is render and dag.needrun(job):
                    outputs = [Path(path) for path in job.output if path != render.record]
                    replaced = [str(path.relative_to(render.report)) for path in outputs]
                    own_files(plan.folder / render.report, replaced)
                if planned:
                    files |= dict.fromkeys(map(str, [*job.output, *job.log]), planned.key)
            RunFiles(Path(render.record).name, files).save(plan.folder)
        except (InputError, OSError) as error:
            _stop(error)

    def _follow(self, event: LogEvent | None, details: dict[str, Any], progress: Progress) -> None:
        if event == LogEvent.JOB_INFO:
            progress.started(details["jobid"])
        elif event == LogEvent.JOB_FINISHED:
            progress.ended(details["job_id"])
            if job := self._planned.get(details["job_id"]):
                say(*messages.warnings_in(self.plan.folder / job.log))
        elif event == LogEvent.JOB_ERROR:
            progress.ended(details["jobid"])
            if job := self._planned.get(details["jobid"]):
                self._failed[details["jobid"]] = job

    def _end(self, lines: list[str]) -> None:
        if self._progress:
            self._progress.close()
        say(*lines)


def _warn(warnings: list[str]) -> None:
    say(*(f"Warning: {warning}" for warning in warnings))


def _stop(reason: object) -> NoReturn:
    print(f"Error: {reason}", file=sys.stderr, flush=True)
    os._exit(1)  # Snakemake would wrap an exception in a traceback
