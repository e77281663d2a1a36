"""How much of the estimated work is done: one bar on a terminal, and a few lines otherwise."""

import sys
import threading
from typing import TYPE_CHECKING

from tqdm import tqdm

if TYPE_CHECKING:
    from rrlearn.pipeline.jobs import Job

STEPS = 5  # the lines of progress, where there is no terminal
BAR_FORMAT = "{percentage:3.0f}%|{bar:12}| {elapsed}, {remaining} left | {desc}"


def say(*lines: str) -> None:
    """Print lines to standard error, above the bar if there is one."""
    for line in lines:
        tqdm.write(line, sys.stderr)


class Progress:
    """Follows the `planned` jobs by Snakemake's ids. About as much work as `expected` will run."""

    def __init__(self, planned: list["Job"], expected: list["Job"]) -> None:
        self._waiting = {job.output: job for job in planned}
        self._running: dict[int, Job] = {}
        self._n_ended = 0
        self._n_jobs = len(expected)
        self._seconds_ended = 0.0
        self._seconds = sum(job.seconds for job in expected)
        # `disable=None` draws the bar only on a terminal.
        self._bar = tqdm(
            total=1,
            bar_format=BAR_FORMAT,
            disable=None,
            dynamic_ncols=True,
            leave=False,
            smoothing=0,
        )
        self._closed = threading.Event()
        threading.Thread(target=self._keep_the_clock_going, daemon=True).start()

    def started(self, job_id: int, outputs: list[str]) -> None:
        """Show a job as running. A retry is not counted again."""
        for output in self._waiting.keys() & outputs:
            self._running[job_id] = self._waiting.pop(output)
            self._describe()

    def ended(self, job_id: int) -> None:
        """Count a job as over, whether it went well or not."""
        if job := self._running.pop(job_id, None):
            step_before = int(STEPS * self._seconds_ended / self._seconds)
            self._n_ended += 1
            self._seconds_ended += job.seconds
            share = self._bar.n = min(self._seconds_ended / self._seconds, 1)
            self._describe()
            if self._bar.disable and step_before < int(STEPS * share) < STEPS:
                say(f"{self._count()} done, about {share:.0%} of the work.")

    def close(self) -> None:
        """Take the bar off the screen."""
        self._closed.set()
        self._bar.close()

    def _count(self) -> str:
        return f"{self._n_ended:,} of {self._n_jobs:,} jobs"

    def _describe(self) -> None:
        running = ", ".join(f"{job.rule} {job.subject}" for job in self._running.values())
        self._bar.set_description_str(f"{self._count()} | {running}", refresh=False)

    def _keep_the_clock_going(self) -> None:
        while not self._closed.wait(0.25):
            self._bar.refresh()
