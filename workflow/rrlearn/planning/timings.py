"""The timing jobs that a study's `probes` ask for."""

from rrlearn.experiment.names import MethodId
from rrlearn.experiment.recipe import Recipe
from rrlearn.planning.jobs import (
    DatasetTiming,
    TimeClassPenalty,
    TimeThreads,
    TimeTraining,
    Timing,
    folder_name,
)
from rrlearn.planning.keys import code_key, recipe_key
from rrlearn.planning.methods import plan_method
from rrlearn.planning.request import Request
from rrlearn.planning.selection import Selection
from rrlearn.planning.sources import Source
from rrlearn.planning.training import learner_seed, plan_folds
from rrlearn.support.fingerprint import digest


def _methods(learner: str, *binarizations: str) -> list[MethodId]:
    return [MethodId(learner, binarization) for binarization in binarizations]


TRAINING_METHODS = _methods("ripper", "one_vs_all", "ordered", "double_round_robin")
THREADS_METHODS = _methods("ripper", "one_vs_all", "double_round_robin")
PENALTY_METHODS = {
    learner: _methods(learner, "one_vs_all", "ordered_strict", "round_robin", "double_round_robin")
    for learner in ("ripper", "svm")
}


def plan_timings(request: Request, selection: Selection, kernels: dict[str, str]) -> list[Timing]:
    """A timing runs on each main data set on which the study runs the methods that it times."""
    probes = request.study.probes
    running = {(each.source, each.method.id) for each in selection.combinations}

    def sources_with(methods: list[MethodId]) -> list[Source]:
        return [
            source
            for source in selection.main
            if all((source, method) in running for method in methods)
            and source.id.name not in request.unfetched
        ]

    jobs: list[Timing] = []
    for probe, kind, methods in (
        ("training_cost", TimeTraining, TRAINING_METHODS),
        ("parallel_fits", TimeThreads, THREADS_METHODS),
    ):
        if probe in probes:
            for source in sources_with(methods):
                jobs.append(_on_dataset(kind, methods, source, kernels.get("ripper"), request))
    if "class_penalty" in probes and sources_with(TRAINING_METHODS):
        for learner, methods in PENALTY_METHODS.items():
            jobs.append(_class_penalty(learner, methods, kernels.get(learner), request))
    return jobs


def _on_dataset(
    kind: type[DatasetTiming],
    methods: list[MethodId],
    source: Source,
    kernels: str | None,
    request: Request,
) -> Timing:
    recipes = _recipes(methods, request)
    folds = plan_folds(source, 0, request.study)
    seed = learner_seed(source, 0, request.study)
    return kind(
        subject=folder_name(source.id),
        key=digest(source.content, folds.key, seed, _methods_key(kind, recipes)),
        dataset=source.id,
        table=source.job.table,
        folds=folds.folds,
        kernels=kernels,
        recipes=recipes,
        seed=seed,
        seconds=10,
        mem_mb=source.size.mem_mb,
    )


def _class_penalty(
    learner: str, methods: list[MethodId], kernels: str | None, request: Request
) -> Timing:
    recipes = _recipes(methods, request)
    return TimeClassPenalty(
        subject=learner,
        key=digest(request.study.seed, _methods_key(TimeClassPenalty, recipes)),
        kernels=kernels,
        recipes=recipes,
        seed=request.study.seed,
        seconds=60,
        mem_mb=900,
    )


def _recipes(methods: list[MethodId], request: Request) -> dict[MethodId, Recipe]:
    return {method: plan_method(str(method), request).recipe for method in methods}


def _methods_key(kind: type[Timing], recipes: dict[MethodId, Recipe]) -> str:
    settings = {str(method): recipe_key(recipe) for method, recipe in recipes.items()}
    parts = [part for recipe in recipes.values() for part in recipe.parts]
    return digest(kind.rule, settings, code_key([kind.function], parts))
