"""The jobs that lead from the predictions on a user's table to its model."""

from typing import NamedTuple

from rrlearn.ensembles.blend import MAX_MEMBERS
from rrlearn.experiment.names import BLEND, DEFAULT_DECODER
from rrlearn.experiment.recipe import Part
from rrlearn.parts import METRICS
from rrlearn.planning.analysis_jobs import FitModel, MeasureImportance, Recommend, Score
from rrlearn.planning.cost import fold_cost
from rrlearn.planning.description import Origin, StudyDescription
from rrlearn.planning.keys import code_key
from rrlearn.planning.selection import Selection
from rrlearn.planning.training import PlannedCell
from rrlearn.support.errors import InputError
from rrlearn.support.fingerprint import digest

BYTES_A_PROBABILITY = 16  # as stored, and as calibrated


class TableJobs(NamedTuple):
    """Each comes after those whose outputs it reads."""

    recommend: Recommend
    fit_model: FitModel
    importance: MeasureImportance


def plan_table_jobs(
    score: Score, selection: Selection, cells: list[PlannedCell], study: StudyDescription
) -> TableJobs:
    """`cells` are those that the report stands on."""
    recommend = _plan_recommend(score, selection, cells, study)
    source = cells[0].source
    assert source.user_table is not None
    reading = source.user_table.notes["reading"]
    decoders: dict[str, Part] = {}
    for combination in selection.combinations:
        decoders |= combination.decoders
    # Any of the methods may be chosen.
    costs = [fold_cost(cell.method, source.size) for cell in cells]
    seconds = sum(sorted(cost.seconds for cost in costs)[-MAX_MEMBERS:])
    mem_mb = 2 * max(cost.mem_mb for cost in costs)
    fit_model = FitModel(
        subject=recommend.subject,
        key=digest(recommend.key, reading, code_key([FitModel.function])),
        table=recommend.table,
        members=recommend.file("members"),
        known_table=[recommend.table, *recommend.case_tables][-1],
        known_members=recommend.file("known_members"),
        decoders=decoders,
        reading=reading,
        seconds=seconds * (2 if study.table.notes["telling"] else 1),
        mem_mb=mem_mb,
    )
    importance = MeasureImportance(
        subject=recommend.subject,
        key=digest(recommend.key, code_key([MeasureImportance.function])),
        table=recommend.table,
        folds=cells[0].jobs[0].job.folds,
        members=recommend.file("members"),
        decoders=decoders,
        seconds=seconds,
        mem_mb=mem_mb,
    )
    return TableJobs(recommend, fit_model, importance)


def _plan_recommend(
    score: Score, selection: Selection, cells: list[PlannedCell], study: StudyDescription
) -> Recommend:
    asked_for = selection.asked_for
    finished = {cell.method.id for cell in cells}
    if asked_for and asked_for != BLEND and asked_for.decoded_by(DEFAULT_DECODER) not in finished:
        raise InputError(f"The model {asked_for} has not finished. Leave out the option 'partial'.")
    validation = [(cell.method.id, job) for cell in cells for _, job in cell.validation]
    cases = list(zip(*(cell.other_cases for cell in cells), strict=True))
    keys = list(dict.fromkeys(job.key for cell in cells for job in cell.all_jobs))
    code = code_key([Recommend.function, METRICS[study.metric]])
    size = cells[0].source.size
    candidates = sum(1 + len(each.decoders) for each in selection.combinations)
    probabilities = (1 + len(cases)) * candidates * study.repeats * size.rows * size.classes
    settings = [study.metric, study.seed, str(asked_for), study.table.notes["telling"]]
    return Recommend(
        subject=score.subject,
        key=digest(score.predictions_key, keys, settings, code),
        table=score.table,
        predictions=score.predictions,
        origins=score.origins,
        validation=[job.predictions for _, job in validation],
        validation_origins=[Origin(method, repeat=0) for method, _ in validation],
        case_tables=[case[0].source.job.table for case in cases],
        case_predictions=[
            job.predictions for case in cases for cell in case for _, job in cell.jobs
        ],
        case_origins=[
            [Origin(cell.method.id, repeat) for cell in case for repeat, _ in cell.jobs]
            for case in cases
        ],
        dataset=score.dataset,
        asked_for=asked_for,
        seconds=10 * (1 + len(cases)) * score.seconds,
        mem_mb=score.mem_mb + BYTES_A_PROBABILITY * probabilities / 2**20,
    )
