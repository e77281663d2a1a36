"""What a job's log has to say to the user."""

from pathlib import Path


def failure(rule: str, log: Path) -> str:
    """A job's own message, which may have several lines, or else the end of its traceback."""
    lines = [line for line in _lines(log) if not line.startswith("Running ")]
    errors = [place for place, line in enumerate(lines) if line.startswith("Error: ")]
    reason = "\n".join(lines[errors[0] if errors else -1 :]) or "It was stopped, or never started."
    name = log.as_posix().partition(f"logs/{rule}/")[2].removesuffix(".log")
    return f"Failed: {rule} {name}\n  {reason}\n  Log: {log}"


def warnings_in(log: Path) -> list[str]:
    """The parts of a job's log that are meant for the user. A warning may have several lines."""
    _, *warnings = "\n".join(["", *_lines(log)]).split("\nWarning: ")
    return [f"Warning: {warning}" for warning in warnings]


def _lines(log: Path) -> list[str]:
    if not log.exists():
        return []
    return log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
