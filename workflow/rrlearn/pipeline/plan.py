"""All the jobs of a study. Planning reads the working folder, but writes and downloads nothing."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rrlearn.automl.budget import OVERRUN
from rrlearn.automl.request import select_run
from rrlearn.automl.run import TableRun
from rrlearn.methods.names import MethodId
from rrlearn.pipeline.data_jobs import UserTables, plan_download, plan_folds, plan_preparation
from rrlearn.pipeline.jobs import Job
from rrlearn.pipeline.report_folder import (
    LastRun,
    ReportRecord,
    StoredPredictions,
    check_model_is_tested,
    check_purpose,
)
from rrlearn.pipeline.report_jobs import Predicting, plan_recommendation, plan_report, plan_score
from rrlearn.pipeline.training_jobs import plan_timings, plan_training
from rrlearn.study.cost import START_SECONDS
from rrlearn.study.description import Status, StudyDescription
from rrlearn.study.names import DatasetId
from rrlearn.study.request import Request, bundled_studies
from rrlearn.study.sources import Repeat, Source, dataset_id
from rrlearn.support.errors import InputError, unknown


@dataclass(frozen=True)
class Plan:
    """A study's jobs, which the rules look up."""

    study: StudyDescription
    jobs: list[Job]  # each after those whose outputs it reads
    trained: dict[tuple[DatasetId, MethodId], Predicting]  # the jobs of each cell
    run: TableRun | None  # if the study ends in a model
    tables: UserTables

    @property
    def report(self) -> Job:
        """The job that renders the report."""
        return self.jobs[-1]

    @property
    def all_predictions(self) -> list[str]:
        """The files of predictions that the report stands on."""
        return [stored.file for stored in self.report.settings["record"].predictions]

    @cached_property
    def by_wildcards(self) -> dict[tuple[str, str], Job]:
        """Each job by its key and its fold."""
        return {(job.key, job.fold): job for job in self.jobs}

    def warnings(self) -> list[str]:
        """List what the user should know about their tables and their budget."""
        lines = [
            f"Warning: {dataset.name}: {warning}"
            for dataset, table in self.study.user_tables.items()
            for warning in table.notes["warnings"]
        ]
        if n_costly := sum(cell.status == Status.TOO_COSTLY for cell in self.study.cells):
            lines.append(f"Left out for max_minutes: {n_costly} of {len(self.study.cells)} cells.")
        run = self.run
        if run and run.too_costly:
            left_out = ", ".join(map(str, run.too_costly))
            lines.append(f"Left out for the budget, or for their memory: {left_out}.")
        needed = START_SECONDS + sum(job.seconds for job in self.jobs)
        if run and run.budget and needed > (1 + OVERRUN) * run.budget:
            lines.append(
                f"Warning: the first method may take the run to about {needed:,.0f} CPU seconds, "
                "which is more than the budget."
            )
        return lines

    def predictions_of(self, dataset: str, method: str) -> list[str]:
        """List the files of a method on a data set, both spelled as in the study file."""
        cells = {
            str(name): jobs
            for (trained_on, name), jobs in self.trained.items()
            if trained_on == dataset_id(dataset) and jobs
        }
        if not cells:
            names = dict.fromkeys(trained_on.listed for trained_on, _ in self.trained)
            raise unknown("data set", dataset, names)
        if method not in cells:
            raise unknown(f"method on {dataset}", method, cells)
        return [
            job.output
            for origin, job in cells[method]
            if origin.is_headline and job.rule == "train"
        ]


def make_plan(request: Request) -> Plan:
    """Check a study, and work out its jobs."""
    _check_owner(request)
    tables = UserTables(request.folder)
    selection, run = select_run(request, tables.summarize)
    check_model_is_tested(request.folder / request.report)
    check_purpose(request.folder / request.report, selection.study)
    jobs = []
    folds: dict[Source, list[tuple[Repeat, Job]]] = defaultdict(list)
    for source in selection.sources:
        if not source.summary:
            jobs += plan_download(source.id.name, request.config.mirror)
        for repeat in selection.repeats(source):
            prepared = plan_preparation(source, repeat.case, request.config.mirror)
            shared = plan_folds(source, repeat, prepared)
            folds[source].append((repeat, shared))
            jobs += [prepared, shared]

    trained = {}
    for combination in selection.combinations:
        trained[combination.source.id, combination.method] = [
            (repeat.origin(combination.method), job)
            for repeat, shared in folds[combination.source]
            for job in plan_training(combination, repeat, shared, request)
        ]
    jobs += [job for cell_jobs in trained.values() for _, job in cell_jobs]
    first_folds = {
        source: folds[source][0]
        for source, dataset in zip(selection.sources, selection.study.datasets, strict=False)
        if dataset.is_main and not source.id.variant and source.id.name not in request.unfetched
    }
    jobs += plan_timings(request, selection, first_folds)

    statuses = {
        names: _status(names[0], cell_jobs, request)
        for names, cell_jobs in trained.items()
        if cell_jobs
    }
    cells = [
        cell._replace(status=statuses.get((cell.dataset, cell.method), cell.status))
        for cell in selection.study.cells  # a baseline's have no jobs, nor have those too costly
    ]
    study = replace(selection.study, cells=tuple(cells), unfetched=request.unfetched)
    run = run and replace(run, study=study)
    predicting: dict[DatasetId, Predicting] = defaultdict(list)
    for (dataset, method), status in statuses.items():
        if status is Status.DONE:
            predicting[dataset] += trained[dataset, method]
    if not predicting and not study.stored:
        raise InputError("No training job has finished, so there is nothing to report on.")
    jobs += _plan_analysis(request, selection.sources, study, run, predicting, jobs)
    distinct = {job.output: job for job in jobs}  # two names in a study may mean one method
    return Plan(study, list(distinct.values()), trained, run, tables)


def _plan_analysis(
    request: Request,
    sources: list[Source],
    study: StudyDescription,
    run: TableRun | None,
    predicting: dict[DatasetId, Predicting],
    earlier: list[Job],
) -> list[Job]:
    """Plan the scores and the report. With `partial`, they take only what has finished."""
    scores = [
        plan_score(source, dataset, predicting[dataset.id], study)
        for source, dataset in zip(sources, study.datasets, strict=False)
        if dataset.id in predicting
    ]
    advice = []
    if run:
        advice.append(plan_recommendation(sources[0], predicting[sources[0].id], run))
    timings = [job for job in earlier if job.rule == "time_methods"]
    if request.config.partial:
        timings = [job for job in timings if (request.folder / job.output).exists()]
    record = ReportRecord(
        predictions=[
            StoredPredictions(job.output, dataset.listed, str(origin.method), origin.repeat)
            for dataset, cell_jobs in predicting.items()
            for origin, job in cell_jobs
            if origin.is_headline
        ],
        keys=sorted({job.key for job in (*earlier, *scores, *advice)}),
    )
    inputs = {"scores": scores, "timings": timings, "advice": advice}
    baselines = [baseline.path for baseline in request.baselines]
    return [*scores, *advice, plan_report(study, run, inputs, baselines, record)]


def _status(dataset: DatasetId, jobs: Predicting, request: Request) -> Status:
    """Tell how a cell will stand when the analysis starts. It counts only with all its repeats."""
    if dataset.name in request.unfetched:
        return Status.NOT_RUN
    if not request.config.partial:
        return Status.DONE
    missing = [job for _, job in jobs if not (request.folder / job.output).exists()]
    if not missing:
        return Status.DONE
    has_started = any((request.folder / job.log).exists() for job in missing)
    return Status.FAILED if has_started else Status.NOT_RUN


def _check_owner(request: Request) -> None:
    """Refuse to take the report of another table or study file that has the same name."""
    last_run = LastRun.load(request.folder / request.report)
    if last_run and request.report.name not in bundled_studies():
        owner = Path(last_run.source)
        if owner != request.source and owner.exists():
            raise InputError(
                f"{request.report} holds the report on {owner}. Set the option 'name' to give "
                f"{request.source} a folder of its own, or delete that one."
            )
