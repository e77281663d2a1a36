"""What the Snakefile needs from a plan: each job's inputs and resources, and a start and an end."""

import json
import os
import sys
from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import Any, NoReturn

from rrlearn.planning.job import Job
from rrlearn.planning.lock import claim
from rrlearn.planning.plan import Plan
from rrlearn.planning.request import LAST_PLAN, read_request
from rrlearn.support.errors import InputError
from rrlearn.support.files import PACKAGE, write_text

TINY_SECONDS = 20  # shorter jobs share a cluster job


class Wiring:
    def __init__(self, config: dict[str, Any], started_in: str, in_conda: bool) -> None:
        try:
            self.plan = Plan(read_request(config, Path(started_in)))
        except (InputError, OSError) as error:
            _stop(error)
        os.environ["RRLEARN_PACKAGE"] = str(PACKAGE)  # for envs/conda.post-deploy.sh
        self.python = "python" if in_conda else sys.executable
        self.report = self.plan.request.report
        self._jobs = {(job.rule, job.name): job for job in self.plan.jobs.values()}
        self._pending = {output for output, job in self.plan.jobs.items() if not job.done}

    def targets(self) -> list[str]:
        return [job.output for job in self._jobs.values() if job.rule in ("train", "decode")]

    def inputs(self, job: Job) -> list[str]:
        """A finished job is not tied to a missing input, or Snakemake would run it again."""
        finished = job.output not in self._pending and job.rule != "render"
        return [path for path in job.inputs if not (finished and path in self._pending)]

    def ask(self, rule: str, question: Callable[[Job], Any]) -> Callable[[Any], Any]:
        """A function of the wildcards, as a rule's directives take it."""
        return lambda wildcards: question(self._jobs[rule, wildcards.job])

    def resources(self, rule: str) -> dict[str, Callable[..., int]]:
        """Estimated from the data's size, and doubled for each retry."""

        def job(wildcards: Any) -> Job:
            return self._jobs[rule, wildcards.get("job") or self.plan.render.name]

        return {
            "mem_mb": lambda wildcards, attempt: ceil(job(wildcards).mem_mb) << attempt - 1,
            "runtime": lambda wildcards, attempt: (
                ceil(3 + job(wildcards).seconds / 12) << attempt - 1
            ),
        }

    @staticmethod
    def group(job: Job) -> str | None:
        return f"tiny_{job.rule}" if job.seconds < TINY_SECONDS else None

    def announce(self) -> None:
        """Say what is left to do, and what the user should know about their tables."""
        jobs = [self.plan.jobs[output] for output in self._pending]
        if not jobs:
            return
        lines = [
            f"Warning: {source.name}: {warning}"
            for source in self.plan.selection.sources
            for warning in (source.notes or {}).get("warnings", [])
        ]
        if costly := self.plan.selection.too_costly:
            lines.append(f"Left out as too costly for this table: {', '.join(costly)}.")
        lines.append(
            f"{len(jobs):,} jobs to run, with up to {sum(job.models for job in jobs):,} models to "
            f"fit, in roughly {ceil(sum(job.seconds for job in jobs) / 60):,} CPU minutes."
        )
        print(*lines, sep="\n", file=sys.stderr)

    def start(self) -> None:
        """Claim the folder, and write down each job's order."""
        try:
            self._lock = claim(Path())
            for job in self._jobs.values():
                if job.output in self._pending or not Path(job.order).exists():
                    order = {"call": job.call, "output": job.output, "arguments": job.arguments}
                    write_text(Path(job.order), json.dumps(order))
            used = {"source": str(self.plan.request.source), "jobs": list(self._jobs)}
            write_text(self.report / LAST_PLAN, json.dumps(used))
        except (InputError, OSError) as error:
            _stop(error)

    def succeed(self) -> None:
        print(f"The report is {self.report.absolute() / 'index.html'}", file=sys.stderr)

    def fail(self) -> None:
        """Repeat the end of each failed job's log, which Snakemake has long scrolled past."""
        started = Path(self.report / LAST_PLAN).stat().st_mtime
        for job in self._jobs.values():
            log = Path(job.log)
            if not job.done and log.exists() and log.stat().st_mtime >= started:
                text = log.read_text(errors="replace").strip() or "It was stopped."
                reason = (
                    text[text.rfind("Error: ") :]
                    if "\nError: " in f"\n{text}"
                    else text.splitlines()[-1]
                )
                print(f"Failed: {job.rule} {job.name}\n  {reason}\n  Log: {log}", file=sys.stderr)
        print(
            "The same command resumes. With partial=True in the config, it reports on what has "
            "finished.",
            file=sys.stderr,
        )


def _stop(reason: object) -> NoReturn:
    print(f"Error: {reason}", file=sys.stderr, flush=True)
    os._exit(1)  # Snakemake would wrap an exception in a traceback
