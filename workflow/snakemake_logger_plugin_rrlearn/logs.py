"""What a job's log has to say to the user."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# What follows these in an executor's message is a long command, or advice that we give ourselves.
MESSAGE_ENDS = ("sbatch call:", "For further error details")


class ClusterError(NamedTuple):
    """What the executor has to say about a job that failed. On one machine, that is nothing."""

    message: str | None = None
    logs: Sequence[str] = ()


def failure(rule: str, log: Path, cluster: ClusterError) -> str:
    """Say why a job failed, in its own words and the cluster's, and name the logs with text."""
    lines = [line for line in _lines(log) if not line.startswith("Running ")]
    errors = [index for index, line in enumerate(lines) if line.startswith("Error: ")]
    # Without a message of ours, the last line is the end of a traceback.
    reasons = lines[errors[0] if errors else -1 :]

    message = cluster.message or ""
    for end in MESSAGE_ENDS:
        message = message.partition(end)[0]
    if message.strip():
        reasons.append(" ".join(message.split()))

    name = log.as_posix().partition(f"logs/{rule}/")[2].removesuffix(".log")
    reasons = reasons or ["It was stopped, or never started."]
    logs = [f"Log: {path}" for path in (log, *map(Path, cluster.logs)) if _lines(path)]
    return "\n  ".join([f"Failed: {rule} {name}", *reasons, *logs])


def warnings_in(log: Path) -> list[str]:
    """List the warnings in a job's log, each of which may have several lines."""
    _, *warnings = "\n".join(["", *_lines(log)]).split("\nWarning: ")
    return [f"Warning: {warning}" for warning in warnings]


def _lines(log: Path) -> list[str]:
    if not log.exists():
        return []
    return log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
