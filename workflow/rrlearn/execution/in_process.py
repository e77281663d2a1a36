"""Run a table's jobs without Snakemake. Each gets what its rule would give it."""

from collections.abc import Callable
from inspect import signature
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from rrlearn.planning.analysis_jobs import FitModel, TablesJob
from rrlearn.planning.jobs import Compile, Decode, Job
from rrlearn.planning.plan import Plan
from rrlearn.support.references import resolve

Work = tuple[Callable[..., None], dict[str, Any]]  # a job's function, and its arguments


def run_to_the_model(plan: Plan, n_jobs: int | None) -> None:
    """Run all jobs but those that only the report needs. Methods train in `n_jobs` processes."""
    assert plan.analysis.for_table is not None
    recommend, fit_model, _ = plan.analysis.for_table
    first_training = plan.jobs.index(plan.cells[0].all_jobs[0])
    run_jobs(plan, [job for job in plan.jobs[:first_training] if not isinstance(job, Compile)])
    slowest_first = sorted(plan.cells, key=lambda cell: -cell.all_jobs[0].seconds)
    chains = [[_work(job, plan) for job in cell.all_jobs] for cell in slowest_first]
    Parallel(n_jobs)(map(delayed(_do), chains))
    run_jobs(plan, [*plan.analysis.scores, *plan.analysis.study_wide, recommend, fit_model])


def run_jobs(plan: Plan, jobs: list[Job]) -> None:
    """Run those of the jobs that have not run yet, one after the other."""
    _do([_work(job, plan) for job in jobs if not plan.is_done(job)])


def _do(chain: list[Work]) -> None:
    # On one thread, as in the workflow, so that both round alike.
    with threadpool_limits(1):
        for function, arguments in chain:
            function(**arguments)


def _work(job: Job, plan: Plan) -> Work:
    """A function's parameters have the names of its job's fields, or of the job's tables."""
    function = resolve(job.function)
    others = _from_elsewhere(job, plan)
    arguments = {}
    for name, parameter in signature(function).parameters.items():
        if hasattr(job, name):
            value = getattr(job, name)
        elif name in others:
            value = others[name]
        else:
            assert isinstance(job, TablesJob)
            value = job.file(name)
        if parameter.annotation == Path:
            value = plan.folder / value
        elif parameter.annotation == list[Path]:
            value = [plan.folder / path for path in value]
        arguments[name] = value
    return function, arguments


def _from_elsewhere(job: Job, plan: Plan) -> dict[str, Any]:
    """The arguments that a rule takes from another job, or from the study."""
    if isinstance(job, Decode):
        return vars(job.training) | {
            "trained": job.training.predictions,
            "models": job.training.models,
        }
    study = plan.study
    arguments = vars(study) | {"study": study, "comparisons": study.named_pairs}
    if isinstance(job, FitModel):
        arguments["model"] = job.outputs[0]
    if job in plan.analysis.study_wide:
        arguments["scores"] = plan.analysis.scored("scores")
    return arguments
