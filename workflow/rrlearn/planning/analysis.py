"""The jobs that lead from the stored predictions to the report."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from rrlearn.data.catalog import CATALOG
from rrlearn.experiment.names import MethodId
from rrlearn.parts import METRICS
from rrlearn.planning.analysis_jobs import (
    STUDY_WIDE,
    GatherResults,
    Render,
    Score,
    StudyWide,
    TablesJob,
)
from rrlearn.planning.description import (
    Cell,
    DatasetDescription,
    Origin,
    Status,
    StoredPredictions,
    StudyDescription,
)
from rrlearn.planning.jobs import Job, Timing, folder_name, path_safe
from rrlearn.planning.keys import code_key, files_key
from rrlearn.planning.part_names import describe_learner, ensemble_label
from rrlearn.planning.recommendation import TableJobs, plan_table_jobs
from rrlearn.planning.report_record import ReportRecord
from rrlearn.planning.request import Request
from rrlearn.planning.selection import Selection
from rrlearn.planning.sources import Source
from rrlearn.planning.training import PlannedCell
from rrlearn.support.errors import InputError
from rrlearn.support.files import CONFIG, PACKAGE
from rrlearn.support.fingerprint import digest

Kind = TypeVar("Kind", bound=Timing)

PUBLISHED = CONFIG / "published"


@dataclass(frozen=True)
class Analysis:
    """A study's analysis jobs. Only a study of one user's table recommends and fits a model."""

    study: StudyDescription
    scores: list[Score]
    timings: list[Timing]  # those that the report shows
    study_wide: list[StudyWide]
    for_table: TableJobs | None
    render: Render

    @property
    def jobs(self) -> list[Job]:
        """The jobs, each after those whose outputs it reads."""
        return [*self.scores, *self.study_wide, *(self.for_table or ()), self.render]

    def scored(self, table: str) -> list[str]:
        """The files of one of the scoring job's tables, for all data sets."""
        return [job.file(table) for job in self.scores]

    @property
    def shown(self) -> dict[str, list[str]]:
        """The files of each table that the report reads, as far as the study has it."""
        files = {table: self.scored(table) for table in Score.shown}
        for job in (*self.study_wide, *(self.for_table or ())):
            if isinstance(job, TablesJob):
                files |= {table: [job.file(table)] for table in job.shown}
        return files

    @property
    def model(self) -> list[str]:
        """The file of the model, if the study has one."""
        return self.for_table.fit_model.outputs if self.for_table else []

    @property
    def stored_predictions(self) -> list[StoredPredictions]:
        """All that the report stands on."""
        return [
            StoredPredictions(file, job.dataset.id.listed, str(origin.method), origin.repeat)
            for job in self.scores
            for file, origin in zip(job.predictions, job.origins, strict=True)
        ]

    def timings_of(self, kind: type[Kind]) -> list[Kind]:
        """The timing jobs of one kind."""
        return [job for job in self.timings if isinstance(job, kind)]


def plan_analysis(
    request: Request, selection: Selection, cells: list[PlannedCell], timings: list[Timing]
) -> Analysis:
    """With `partial`, the analysis takes only what has finished, and so nothing is trained."""
    statuses = [_status(cell, request) for cell in cells]
    finished = [cell for cell, status in zip(cells, statuses, strict=True) if status is Status.DONE]
    if not finished:
        raise InputError("No training job has finished, so there is nothing to report on.")
    if request.config.partial:
        timings = [job for job in timings if job.is_done(request.folder)]
    study = _describe(request, selection, cells, statuses)

    scores = []
    for source, dataset in zip(selection.sources, study.datasets, strict=True):
        if own := [cell for cell in finished if cell.source == source]:
            scores.append(_plan_score(source, dataset, own, study))
    study_wide = _plan_study_wide(study, scores, timings)
    for_table = plan_table_jobs(scores[0], selection, finished, study) if study.recommends else None
    render = _plan_render(request, [job.key for job in (study_wide[0], *(for_table or ()))])
    return Analysis(study, scores, timings, study_wide, for_table, render)


def _status(cell: PlannedCell, request: Request) -> Status:
    """How a cell will stand when the analysis starts. It counts only with all of its repeats."""
    if cell.source.id.name in request.unfetched:
        return Status.NOT_RUN
    if not request.config.partial:
        return Status.DONE
    missing = [job for job in cell.all_jobs if not (request.folder / job.predictions).exists()]
    if not missing:
        return Status.DONE
    has_started = any((request.folder / job.log).exists() for job in missing)
    return Status.FAILED if has_started else Status.NOT_RUN


def _describe(
    request: Request, selection: Selection, cells: list[PlannedCell], statuses: list[Status]
) -> StudyDescription:
    study = request.study
    sources = selection.sources
    learners = [*(method.learner for method in selection.methods), *study.learners]
    return StudyDescription(
        name=request.report.name,
        title=study.title,
        metric=study.metric,
        seed=study.seed,
        repeats=study.repeats,
        folds=study.folds,
        datasets=tuple(
            DatasetDescription(
                source.id, source in selection.main, source.user_table, source.sample
            )
            for source in sources
        ),
        cells=tuple(
            Cell(cell.source.id, cell.method.id, status)
            for cell, status in zip(cells, statuses, strict=True)
        ),
        recipes={name: method.recipe for name, method in selection.methods.items()},
        learners={name: describe_learner(name, study) for name in learners},
        ensembles={name: ensemble_label(name, study) for name in study.ensembles},
        comparisons=_pairs(study.comparisons),
        secondary=_pairs(study.secondary),
        claim_families=study.claims,
        recommends=selection.recommends,
        excluded=tuple(selection.excluded),
        unfetched=request.unfetched,
        too_costly=tuple(selection.too_costly),
        budget=request.config.budget,
    )


def _pairs(listed: tuple[tuple[str, str], ...]) -> tuple[tuple[MethodId, MethodId], ...]:
    return tuple((MethodId.parse(first), MethodId.parse(second)) for first, second in listed)


def _plan_score(
    source: Source, dataset: DatasetDescription, cells: list[PlannedCell], study: StudyDescription
) -> Score:
    predictions = [job.predictions for cell in cells for _, job in cell.jobs]
    origins = [Origin(cell.method.id, repeat) for cell in cells for repeat, _ in cell.jobs]
    # The keys stand for the predictions however their jobs are split.
    keys = {(str(cell.method.id), job.key): None for cell in cells for _, job in cell.jobs}
    predictions_key = digest(list(keys))
    settings = [repr(dataset), study.metric, study.folds, study.named_pairs, list(METRICS.items())]
    code = code_key([Score.function, *METRICS.values()])
    return Score(
        subject=folder_name(source.id),
        key=digest(predictions_key, settings, code, files_key(PUBLISHED)),
        table=source.job.table,
        predictions=predictions,
        predictions_key=predictions_key,
        origins=origins,
        dataset=dataset,
        recipes={cell.method.id: cell.method.recipe for cell in cells},
        seconds=0.5 + len(predictions) * (0.02 + 1e-7 * source.size.rows * source.size.classes),
        mem_mb=500 + source.size.mem_mb + 50 * source.size.rows * len(predictions) / 2**20,
    )


def _plan_study_wide(
    study: StudyDescription, scores: list[Score], timings: list[Timing]
) -> list[StudyWide]:
    """They take a moment each, and so share a key and a folder."""
    inputs = [job.key for job in (*scores, *timings)]
    kinds = STUDY_WIDE if study.is_research or timings else (GatherResults,)
    code = code_key(kind.function for kind in kinds)
    key = digest(inputs, repr(study), code, files_key(PUBLISHED, CATALOG))
    return [kind(subject=path_safe(study.name), key=key, mem_mb=700) for kind in kinds]


def _plan_render(request: Request, input_keys: list[str]) -> Render:
    # Of the whole package and byte for byte, since the page also shows labels and the version.
    code = [code_key([Render.function]), files_key(PACKAGE, PUBLISHED, CATALOG)]
    job = Render(
        subject=path_safe(request.report.name),
        key=digest(input_keys, code),
        report=str(request.report),
        seconds=10,
        mem_mb=1000,
    )
    listed = ReportRecord.load(request.folder / job.record).files
    # Snakemake deletes a job's outputs before it runs, so none may lie outside the folder.
    inside = [name for name in listed if not Path(name).is_absolute() and ".." not in name]
    return replace(job, files=tuple(inside))
