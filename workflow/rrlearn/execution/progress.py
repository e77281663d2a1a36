"""How far a run has come: one bar on a terminal, and a few lines otherwise."""

import sys
import threading
from typing import NamedTuple

from tqdm import tqdm

STEPS = 5  # the lines of progress, where there is no terminal
BAR_FORMAT = "{percentage:3.0f}%|{bar:12}| {elapsed}, {remaining} left | {desc}"


class Work(NamedTuple):
    """One job, as the progress shows it."""

    name: str
    seconds: float  # an estimate, which is its weight in the time left


def say(*lines: str) -> None:
    """Print lines to standard error, above the bar if there is one."""
    for line in lines:
        tqdm.write(line, sys.stderr)


class Progress:
    """Follows jobs by their ids."""

    def __init__(self, jobs: dict[int, Work]) -> None:
        self._jobs = jobs
        self._running: dict[int, str] = {}
        self._n_ended = 0
        self._share_ended = 0.0
        self._total_seconds = sum(job.seconds for job in jobs.values())
        self._closed = threading.Event()
        # `disable=None` draws the bar only on a terminal.
        self._bar = tqdm(
            total=1,
            bar_format=BAR_FORMAT,
            disable=None,
            dynamic_ncols=True,
            leave=False,
            smoothing=0,
        )
        threading.Thread(target=self._keep_the_clock_going, daemon=True).start()

    def started(self, job_id: int) -> None:
        """Show a job as running."""
        if job_id in self._jobs:
            self._running[job_id] = self._jobs[job_id].name
            self._describe()

    def ended(self, job_id: int) -> None:
        """Count a job as over, whether it went well or not. A retry is not counted again."""
        self._running.pop(job_id, None)
        if job_id not in self._jobs:
            return
        step_before = int(self._share_ended * STEPS)
        share = self._jobs.pop(job_id).seconds / self._total_seconds
        self._share_ended = min(self._share_ended + share, 1)
        self._n_ended += 1
        self._bar.n = self._share_ended
        self._describe()
        if self._bar.disable and self._jobs and int(self._share_ended * STEPS) > step_before:
            say(f"{self._count()} done, about {self._share_ended:.0%} of the work.")

    def close(self) -> None:
        """Take the bar off the screen."""
        self._closed.set()
        self._bar.close()

    def _count(self) -> str:
        return f"{self._n_ended:,} of {self._n_ended + len(self._jobs):,} jobs"

    def _describe(self) -> None:
        running = ", ".join(self._running.values())
        self._bar.set_description_str(f"{self._count()} | {running}", refresh=False)

    def _keep_the_clock_going(self) -> None:
        while not self._closed.wait(0.25):
            self._bar.refresh()
