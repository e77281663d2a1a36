"""What a run says at its start and at its end."""

from math import ceil
from pathlib import Path

from rrlearn.planning.budget import FIXED_SECONDS
from rrlearn.planning.jobs import Job, Train
from rrlearn.planning.plan import Plan
from rrlearn.planning.report_record import ReportRecord

MAX_FAILURES = 10  # that are listed


def outlook(plan: Plan, jobs: list[Job]) -> list[str]:
    """What is left to do, and what the user should know about their tables."""
    lines = [
        f"Warning: {dataset.name}: {warning}"
        for dataset, table in plan.study.user_tables.items()
        for warning in table.notes["warnings"]
    ]
    if plan.study.too_costly:
        left_out = ", ".join(map(str, plan.study.too_costly))
        lines.append(f"Left out for the budget, or for their memory: {left_out}.")
    needed = FIXED_SECONDS + sum(job.seconds for job in plan.jobs if isinstance(job, Train))
    if plan.study.budget and needed > plan.study.budget:
        lines.append(
            f"Warning: the least that can run takes about {needed:,.0f} CPU seconds, which is more "
            "than the budget."
        )
    models = sum(job.n_models for job in jobs if isinstance(job, Train))
    minutes = ceil(sum(job.seconds for job in jobs) / 60)
    lines.append(
        f"{len(jobs):,} jobs to run, with up to {models:,} models to fit, in roughly "
        f"{minutes:,} CPU minutes."
    )
    return lines


def conclusion(plan: Plan) -> list[str]:
    """The answer and where to read on, or nothing if the run stopped short of the report."""
    record = ReportRecord.load(plan.folder / plan.analysis.render.record)
    if not record.files:
        return []
    report = plan.folder / plan.analysis.render.report
    lines = [record.answer, f"The report is {report / 'index.html'}"]
    if plan.study.recommends:
        lines.append(f"The model is {report / 'model.rrl'}")
    return lines


def failures(plan: Plan, jobs: list[Job]) -> list[str]:
    """Each failed job with the end of its log, and how to go on."""
    lines = []
    for job in jobs[:MAX_FAILURES]:
        reason = _reason(plan.folder / job.log)
        lines += [f"Failed: {job.rule} {job.name}", f"  {reason}", f"  Log: {job.log}"]
    if len(jobs) > MAX_FAILURES:
        lines.append(f"{len(jobs) - MAX_FAILURES:,} more jobs failed. Their logs are under logs/.")
    lines.append(
        "The same command resumes. With partial=True in the config, it reports on what has "
        "finished."
    )
    return lines


def warnings_in(log: Path) -> list[str]:
    """The lines of a job's log that are meant for the user."""
    return [line for line in _lines(log) if line.startswith("Warning: ")]


def _reason(log: Path) -> str:
    """A job's own message, which may have several lines, or else the end of its traceback."""
    _, *lines = _lines(log) or [""]  # the first line only names the job
    for index, line in enumerate(lines):
        if line.startswith("Error: "):
            return "\n".join(lines[index:])
    return lines[-1] if lines else "It was stopped, or never started. See Snakemake's log."


def _lines(log: Path) -> list[str]:
    if not log.exists():
        return []
    return log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
