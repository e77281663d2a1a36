"""One run of the workflow: its plan, and what its hooks do."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from rrlearn.automl.request import read_request
from rrlearn.automl.run import MODEL
from rrlearn.pipeline.data_jobs import plan_fetch, with_files
from rrlearn.pipeline.jobs import Job
from rrlearn.pipeline.plan import Plan, make_plan
from rrlearn.pipeline.report_folder import LAST_RUN, LastRun, ReportRecord
from rrlearn.pipeline.server import launcher
from rrlearn.pipeline.workdir import claim
from rrlearn.study.cost import START_SECONDS
from rrlearn.study.description import RESULTS
from rrlearn.support.errors import InputError
from rrlearn.support.files import write_bytes
from snakemake_logger_plugin_rrlearn import STARTED_IN

STARTED_IN_VARIABLE = "RRLEARN_STARTED_IN"  # how a cluster job learns of that folder


class Session:
    """The study that a config asks for."""

    start_seconds = START_SECONDS  # for our logger, which imports nothing of the package

    def __init__(self, config: dict[str, Any]) -> None:
        started_in = os.environ.setdefault(STARTED_IN_VARIABLE, str(STARTED_IN))
        with stopping_on_error():
            self.request = read_request(config, Path.cwd(), Path(started_in))
        self.report = str(self.request.report)
        self.plan: Plan | None = None
        self.replan()
        launcher()

    def replan(self) -> None:
        """Make the plan. Before `fetch`, it counts on all data sets, or is None for a table."""
        request = self.request
        is_first = self.plan is None
        with stopping_on_error():
            self.fetch = plan_fetch(request)
            lacking = self.fetch.settings
            has_fetched = Path(self.fetch.output).exists()
            self.must_fetch = bool(lacking["tables"] or lacking["datasets"]) and not has_fetched
            if has_fetched:
                request = replace(request, unfetched=tuple(lacking["datasets"]))
            if has_fetched or not lacking["tables"]:
                self.plan = make_plan(with_files(request))
        for warning in self.plan.warnings() if self.plan and is_first else ():
            logger.warning(warning)
        logger.info(f"The study is {request.source}", extra={"session": self})  # for our logger

    @property
    def is_final(self) -> bool:
        """Whether the plan is whole, and does not wait for `fetch`."""
        return bool(self.plan and not self.must_fetch)

    def job(self, wildcards: Any) -> Job:
        """Return the job that has these wildcards."""
        if wildcards.key == self.fetch.key:
            return self.fetch
        assert self.plan is not None
        return self.plan.by_wildcards[wildcards.key, wildcards.get("fold", "")]

    def jobs_to_run(self, counts: dict[str, int] | None) -> list[Job]:
        """List the jobs that are not done, or as many of each rule as Snakemake has counted."""
        assert self.plan is not None
        if counts is None or not self.is_final:
            return [job for job in self.plan.jobs if not Path(job.output).exists()]
        undone_first = sorted(self.plan.jobs, key=lambda job: Path(job.output).exists())
        by_rule = (
            [job for job in undone_first if job.rule == rule][:count]
            for rule, count in counts.items()
        )
        return list(chain.from_iterable(by_rule))

    def report_files(self) -> list[str]:
        """List the outputs other than index.html. Deleted ones are listed, to be built again."""
        names = [RESULTS, "tables/results.csv"]
        if self.plan:
            run = self.plan.run
            if run:
                names.append(MODEL)
            if not run or run.is_research:
                names.append("tables/claims.csv")
        if self.plan and self.is_final:
            listed = ReportRecord.load(self._record(self.plan)).sha256 or {}
            gone = [name for name in listed if not Path(self.report, name).exists()]
            names += [self._record(self.plan).name, *(name for name in gone if ".." not in name)]
        return [f"{self.report}/{name}" for name in dict.fromkeys(names) if name != "index.html"]

    def begin(self) -> None:
        """Take the working folder, and note which cached results this run needs."""
        with stopping_on_error():
            self._claim = claim(self.request.folder)
            self._keep_records()
        ask_snakemake_to_stop = signal.getsignal(signal.SIGTERM)

        def stop(*arguments: Any) -> None:  # Snakemake alone would wait for the running jobs
            ask_snakemake_to_stop(*arguments)  # type: ignore[misc, operator]
            launcher().stop()

        signal.signal(signal.SIGTERM, stop)

    def succeed(self) -> None:
        """End with the answer."""
        self.end()
        for line in self.conclusion():
            logger.info(line, extra={"is_answer": True})

    def end(self) -> None:
        """Let the next run try again for what could not be fetched."""
        Path(self.fetch.output).unlink(missing_ok=True)
        with suppress(OSError):  # again, since the plan may be new; a full disk is known by now
            self._keep_records()

    def conclusion(self) -> list[str]:
        """Give the answer and where to read on, or nothing if there is no report yet."""
        if not self.plan or not self._record(self.plan).exists():
            return []
        folder = self.request.folder / self.report
        lines = [
            ReportRecord.load(self._record(self.plan)).answer,
            f"The report is {folder / 'index.html'}",
        ]
        if self.plan.run:
            lines.append(f"The model is {folder / MODEL}")
        return lines

    def _record(self, plan: Plan) -> Path:
        return Path(self.report, f".report-{plan.report.key}")

    def _keep_records(self) -> None:
        if self.plan is None:
            return
        self.plan.tables.keep(self.plan.jobs)
        jobs = [(job.rule, job.name) for job in self.plan.jobs]
        jobs += [("summary", Path(path).stem) for path in self.plan.tables.summaries]
        last_run = LastRun(source=str(self.request.source), jobs=jobs)
        write_bytes(Path(self.report, LAST_RUN), last_run.model_dump_json().encode())


@contextmanager
def stopping_on_error() -> Iterator[None]:
    """End the run with one line on an error, which Snakemake would show with a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        logger.error(f"Error: {error}")
        sys.exit(1)
