"""Snakemake's logger for rrlearn: a progress bar, and then the answer or the jobs that failed.

Snakemake imports this whenever it starts, so it imports nothing of rrlearn's.
"""

import logging
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_logger_plugin_rrlearn.logs import ClusterError, failure, warnings_in
from snakemake_logger_plugin_rrlearn.progress import Progress, say

if TYPE_CHECKING:
    from rrlearn.pipeline.session import Session

# Where the user gave the command. With --directory, Snakemake leaves it before it reads the rules.
STARTED_IN = Path.cwd()

COMMAND = "rrlearn/pipeline/client.py"  # in the shell line of each of our jobs
MAX_FAILURES = 10  # that are listed
STOPPING = ("Terminating processes", "Will exit after")  # Snakemake's words for Ctrl-C and SIGTERM


class LogHandler(LogHandlerBase):
    """With --verbose, -p or -n, it also shows Snakemake's own account of each job."""

    writes_to_stream = True
    writes_to_file = False
    has_filter = False
    has_formatter = False
    needs_rulegraph = False

    def __post_init__(self) -> None:
        settings = self.common_settings
        self._is_detailed = settings.verbose or settings.printshellcmds or settings.dryrun
        self._quiet = {quietness.name for quietness in settings.quiet or ()}
        self._session: Session | None = None
        self._progress: Progress | None = None
        self._is_running = False
        self._is_stopped = False
        self._logs: dict[int, list[str]] = {}  # of our jobs, by their ids
        self._failures: dict[int, str] = {}
        self._group_error = ClusterError()  # of the group whose jobs' errors follow
        logging.raiseExceptions = settings.verbose  # on a full disk, Snakemake's log fails too

    def filter(self, record: logging.LogRecord) -> bool:
        """Follow the run even where --quiet hides Snakemake's own account of it."""
        return "ALL" not in self._quiet or self.common_settings.dryrun

    def emit(self, record: logging.LogRecord) -> None:
        """Show one of Snakemake's messages, or what follows from it."""
        details = vars(record)
        event = details.get("event")
        is_empty = event == LogEvent.SHELLCMD and not details.get("shellcmd")
        is_shown = not is_empty if self._is_detailed else self._matters(record)
        if details.get("exception") == "OSError" and not self._is_detailed:
            say(f"Error: {record.getMessage().rpartition('OSError: ')[2].strip()}")
        elif is_shown and super().filter(record):
            say(self.format(record))
        if "session" in details:
            self._session = details["session"]
            if self._is_running:  # the plan is new, after `fetch`
                self._announce(None)
        elif event == LogEvent.RUN_INFO and not self._is_running:
            self._is_running = True
            self._announce(details["stats"])
        elif record.getMessage().startswith("Nothing to be done") and self._session:
            say(*self._session.conclusion())
        elif record.getMessage().startswith(STOPPING):
            self._is_stopped = True
        else:
            self._follow(event, details)

    def close(self) -> None:
        """End with the jobs that failed, and how to go on."""
        if self._progress:
            self._progress.close()
        failures = list(self._failures.values())
        if self._is_stopped:
            say("The run was stopped. The same command resumes it.")
        elif failures:
            say(*failures[:MAX_FAILURES])
            if len(failures) > MAX_FAILURES:
                say(f"{len(failures) - MAX_FAILURES:,} more jobs failed. See logs/.")
            say("The same command resumes. With partial=True, it reports on what has finished.")
        self.__post_init__()  # Python closes a handler again as it exits
        super().close()

    def _matters(self, record: logging.LogRecord) -> bool:
        details = vars(record)
        event = details.get("event")
        if "session" in details or COMMAND in f"{record.getMessage()} {details.get('shellcmd')}":
            return False
        if event in (LogEvent.WORKFLOW_STARTED, LogEvent.RESOURCES_INFO, LogEvent.RUN_INFO):
            return False
        if "is_answer" in details or record.getMessage().startswith(STOPPING):
            return True
        if record.levelno < logging.WARNING:
            return not (self._is_running or "PROGRESS" in self._quiet)
        return event != LogEvent.GROUP_ERROR

    def _announce(self, counts: dict[str, int] | None) -> None:
        if not self._session or not self._session.plan or "PROGRESS" in self._quiet:
            return
        jobs = self._session.jobs_to_run(counts)
        if not jobs:
            return
        models = sum(job.n_models for job in jobs)
        seconds = sum(job.seconds for job in jobs)
        if self._progress:
            self._progress.close()
        else:
            seconds += self._session.start_seconds
        wait = (
            f"{ceil(seconds)} CPU seconds" if seconds < 100 else f"{seconds / 60:,.0f} CPU minutes"
        )
        say(f"{len(jobs):,} jobs to run, with up to {models:,} models to fit, in roughly {wait}.")
        if not self.common_settings.dryrun:
            self._progress = Progress(self._session.plan.jobs, jobs)

    def _follow(self, event: LogEvent | None, details: dict[str, Any]) -> None:
        is_ours = COMMAND in str(details.get("shellcmd"))
        job_id = details.get("jobid", details.get("job_id", -1))
        if event == LogEvent.JOB_INFO and is_ours:
            self._logs[job_id] = details["log"]
            self._failures.pop(job_id, None)  # it is tried again
            if self._progress:
                self._progress.started(job_id, details["output"])
        elif event == LogEvent.GROUP_ERROR:
            self._group_error = ClusterError(details.get("reason"), details["aux_logs"])
        elif event == LogEvent.JOB_ERROR and is_ours:
            log, *cluster_logs = details["log"]
            is_in_group = details["indent"]
            error = (
                self._group_error
                if is_in_group
                else ClusterError(details["rule_msg"], cluster_logs)
            )
            self._failures[job_id] = failure(details["rule_name"], Path(log), error)
        elif event == LogEvent.JOB_FINISHED:
            for log in self._logs.pop(job_id, ()):
                say(*warnings_in(Path(log)))
        if event in (LogEvent.JOB_ERROR, LogEvent.JOB_FINISHED) and self._progress:
            self._progress.ended(job_id)
