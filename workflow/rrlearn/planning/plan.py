"""All the jobs of a study, from the downloads to the report."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rrlearn.experiment.names import HOLD_OUT
from rrlearn.planning.analysis import Analysis, plan_analysis
from rrlearn.planning.description import StudyDescription
from rrlearn.planning.jobs import BuildFolds, Job, Prepare, Train
from rrlearn.planning.request import Request
from rrlearn.planning.schema import Study
from rrlearn.planning.selection import Combination, Selection, select
from rrlearn.planning.sources import Source, dataset_id, n_repeats
from rrlearn.planning.timings import plan_timings
from rrlearn.planning.training import (
    PlannedCell,
    plan_cell,
    plan_compilation,
    plan_folds,
)
from rrlearn.support.errors import unknown


@dataclass(frozen=True)
class Plan:
    """A study's jobs, which the rules look up.

    Attributes
    ----------
    folder, source
        The working folder, and the study file or the user's table.
    cells
        The training and decoding jobs of each method on each data set.
    analysis
        The jobs that lead from their predictions to the report.
    jobs
        All jobs, each after those whose outputs it reads.
    """

    folder: Path
    source: Path
    cells: list[PlannedCell]
    analysis: Analysis
    jobs: list[Job]

    @property
    def study(self) -> StudyDescription:
        """What the analysis and the report know of the study."""
        return self.analysis.study

    def job(self, key: str, fold_suffix: str = "") -> Job:
        """The job with these wildcards."""
        return self._by_wildcards[key, fold_suffix]

    def writer_of(self, outputs: list[str]) -> Job | None:
        """The job that writes these files, if it is one of the plan's."""
        return next((self._by_output[path] for path in outputs if path in self._by_output), None)

    def is_done(self, job: Job) -> bool:
        """Whether a job's outputs exist now."""
        return job.is_done(self.folder)

    @property
    def all_predictions(self) -> list[str]:
        """The files of predictions that the report stands on."""
        return [path for job in self.analysis.scores for path in job.predictions]

    def predictions_of(self, dataset: str, method: str) -> list[str]:
        """The files of a method on a data set, both spelled as in the study file.

        There is one for each repeat, or for each fold of a job that is long.
        """
        cells = {(cell.source.id, str(cell.method.id)): cell for cell in self.cells}
        cell = cells.get((dataset_id(dataset), method))
        if cell is None:
            on_dataset = [name for own, name in cells if own == dataset_id(dataset)]
            if not on_dataset:
                raise unknown("data set", dataset, dict.fromkeys(own.name for own, _ in cells))
            raise unknown(f"method on {dataset}", method, on_dataset)
        return [each.job.predictions for each in cell.jobs if isinstance(each.job, Train)]

    @cached_property
    def _by_wildcards(self) -> dict[tuple[str, str], Job]:
        return {(job.key, job.fold_suffix): job for job in self.jobs}

    @cached_property
    def _by_output(self) -> dict[str, Job]:
        return {path: job for job in self.jobs for path in job.outputs}


def make_plan(request: Request) -> Plan:
    """Check a study, and work out its jobs.

    Raises
    ------
    InputError
        If the study, a plug-in or a user's table has a fault.
    """
    selection = select(request)
    jobs: list[Job] = []
    folds: dict[tuple[Source, str], list[BuildFolds]] = {}  # by the content of each case
    for source in selection.sources:
        if isinstance(source.job, Prepare):
            jobs.append(source.job.download)
        for case in selection.cases_of(source):
            folds[case, case.content] = _plan_all_folds(case, selection, request.study)
            jobs += [case.job, *folds[case, case.content]]

    compilation = plan_compilation(list(selection.methods.values()))
    kernels = {learner: job.stamp for learner, job in compilation.items()}

    def plan_cases(combination: Combination) -> PlannedCell:
        own_kernels = kernels.get(combination.method.base.learner)
        headline, *others = (
            plan_cell(
                replace(combination, source=case),
                folds[case, case.content],
                own_kernels,
                request,
            )
            for case in selection.cases_of(combination.source)
        )
        return headline._replace(other_cases=tuple(others))

    cells = list(map(plan_cases, selection.combinations))
    timings = plan_timings(request, selection, kernels)
    analysis = plan_analysis(request, selection, cells, timings)

    jobs += compilation.values()
    jobs += [job for cell in cells for job in cell.all_jobs]
    jobs += [*timings, *analysis.jobs]
    distinct = {job.outputs[0]: job for job in jobs}  # two names in a study may mean one method
    return Plan(request.folder, request.source, cells, analysis, list(distinct.values()))


def _plan_all_folds(source: Source, selection: Selection, study: Study) -> list[BuildFolds]:
    folds = [plan_folds(source, repeat, study) for repeat in range(n_repeats(source, study))]
    if selection.recommends and source.id.protocol == HOLD_OUT:
        folds.append(plan_folds(source, 0, study, validates=True))
    return folds
