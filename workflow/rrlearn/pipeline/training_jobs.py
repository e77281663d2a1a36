"""The jobs that fit, decode and time a study's methods."""

from dataclasses import replace
from pathlib import Path

from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Part
from rrlearn.pipeline.jobs import Job, folder_name, path_safe
from rrlearn.pipeline.keys import code_key, covered_libraries, part_key, recipe_key
from rrlearn.study.cost import JOB_SECONDS, decoding_seconds, fold_cost
from rrlearn.study.evaluation.decode import decoder_groups
from rrlearn.study.evaluation.provenance import Provenance, commit
from rrlearn.study.evaluation.timings import THREADS
from rrlearn.study.methods import recipe_of
from rrlearn.study.request import Request
from rrlearn.study.selection import Combination, Selection
from rrlearn.study.sources import Repeat, Source
from rrlearn.support.fingerprint import digest

SPLIT_SECONDS = 90  # a longer training job becomes one job a fold
EVALUATE = ["rrlearn.study.evaluation.evaluate"]
DECODE = ["rrlearn.study.evaluation.decode"]

# The learner and the binarizations that each of a study's `probes` times.
TRAINING_COST = ("ripper", ["one_vs_all", "ordered", "double_round_robin"])
PARALLEL_FITS = ("ripper", ["one_vs_all", "double_round_robin"])
CLASS_PENALTY = ["one_vs_all", "ordered_strict", "round_robin", "double_round_robin"]


def plan_training(
    combination: Combination, repeat: Repeat, folds: Job, request: Request
) -> list[Job]:
    """List the jobs of one method on one repeat: each training, and then its further decoders."""
    source, method, recipe, decoders = combination
    size = source.size_on(repeat)
    cost = fold_cost(recipe, size)
    n_folds = repeat.folding.n_fits
    # Without the study's own names, so that studies share their results.
    names = ".".join(part.name for part in (recipe.learner, recipe.binarization, recipe.ensemble))
    libraries = covered_libraries(EVALUATE, recipe.parts)
    provenance = Provenance(
        source.id.listed, str(method), repeat.number, request.study.seed, libraries, commit()
    )
    whole = Job(
        rule="train",
        subject=f"{folder_name(source.id)}/{path_safe(names)}/r{repeat.number}",
        key=digest(folds.key, recipe_key(recipe), repeat.seed, code_key(EVALUATE, recipe.parts)),
        inputs=folds.inputs | {"folds": [folds.output]},
        settings={"recipe": recipe, "seed": repeat.seed, "provenance": provenance},
        mem_mb=fold_cost(recipe, source.size).mem_mb,  # the last fold in time has most rows
    )
    start_seconds = JOB_SECONDS + size.seconds_to_load
    jobs = []
    for numbers in _division(whole, n_folds, cost.seconds, request.folder):
        training = replace(
            _on_folds(whole, numbers, n_folds),
            seconds=start_seconds + len(numbers) * cost.seconds,
            n_models=len(numbers) * cost.models,
        )
        following = []
        for group in decoder_groups(decoders):
            a_fold = sum(decoding_seconds(recipe, part, size) for part in group.values())
            following.append(_plan_decoding(training, group, start_seconds + len(numbers) * a_fold))
        decodings = {job.key: job.settings["decoders"] for job in following}
        jobs.append(replace(training, settings=training.settings | {"decodings": decodings}))
        jobs.extend(following)
    return jobs


def _division(whole: Job, n_folds: int, seconds_a_fold: float, folder: Path) -> list[range]:
    """Split the folds into jobs. Reuse an earlier split whose results are cached."""

    def is_done(numbers: range) -> bool:
        return (folder / _on_folds(whole, numbers, n_folds).output).exists()

    together = range(n_folds)
    apart = [range(fold, fold + 1) for fold in together]
    is_long = n_folds * seconds_a_fold > SPLIT_SECONDS
    return apart if not is_done(together) and (is_long or any(map(is_done, apart))) else [together]


def _on_folds(whole: Job, numbers: range, n_folds: int) -> Job:
    if len(numbers) == n_folds:
        return whole
    (number,) = numbers
    return replace(whole, fold=f"-f{number}", settings=whole.settings | {"only_fold": number})


def _plan_decoding(training: Job, decoders: dict[str, Part], seconds: float) -> Job:
    identities = [(name, part_key(part)) for name, part in decoders.items()]
    parts = [*training.settings["recipe"].parts, *decoders.values()]
    provenance = training.settings["provenance"]._replace(
        libraries=covered_libraries(DECODE, parts)
    )
    models = training.output.removesuffix(".parquet") + ".models"
    key = digest(training.key, identities, code_key(DECODE, parts))
    return replace(
        training,
        rule="decode",
        key=key,
        inputs=training.inputs | {"trained": [training.output], "models": [models]},
        settings=training.settings | {"decoders": decoders, "provenance": provenance, "key": key},
        seconds=seconds,
        n_models=0,
    )


def plan_timings(
    request: Request, selection: Selection, first_folds: dict[Source, tuple[Repeat, Job]]
) -> list[Job]:
    """Plan each probe on those data sets on which the study runs the methods that it times."""
    running = {(combination.source, combination.method) for combination in selection.combinations}

    def sources_with(learner: str, binarizations: list[str]) -> list[Source]:
        methods = [MethodId(learner, binarization) for binarization in binarizations]
        return [
            source for source in first_folds if all((source, one) in running for one in methods)
        ]

    jobs = []
    for probe, methods in (("training_cost", TRAINING_COST), ("parallel_fits", PARALLEL_FITS)):
        for source in sources_with(*methods) if probe in request.study.probes else ():
            repeat, folds = first_folds[source]
            job = _plan_timing(probe, *methods, repeat.seed, request)
            on_dataset = replace(
                job,
                subject=f"{probe}/{folder_name(source.id)}",
                key=digest(job.key, folds.key),
                inputs=folds.inputs | {"folds": [folds.output]},
                settings=job.settings | {"name": source.id},
                threads=THREADS if probe == "parallel_fits" else 1,
                seconds=10,
                mem_mb=source.size.mem_mb,
            )
            jobs.append(on_dataset)
    if "class_penalty" in request.study.probes and sources_with(*TRAINING_COST):
        for learner in ("ripper", "svm"):
            jobs.append(
                _plan_timing("class_penalty", learner, CLASS_PENALTY, request.study.seed, request)
            )
    return jobs


def _plan_timing(
    probe: str, learner: str, binarizations: list[str], seed: int, request: Request
) -> Job:
    """Plan a probe on synthetic data."""
    methods = [MethodId(learner, binarization) for binarization in binarizations]
    recipes = {method: recipe_of(str(method), request) for method in methods}
    parts = [part for recipe in recipes.values() for part in recipe.parts]
    code = code_key(["rrlearn.study.evaluation.timings"], parts)
    return Job(
        rule="time_methods",
        subject=f"{probe}/{learner}",
        key=digest(probe, seed, list(map(recipe_key, recipes.values())), code),
        inputs={"dataset": [], "folds": []},
        settings={"probe": probe, "recipes": recipes, "seed": seed},
        seconds=60,
        mem_mb=900,
    )
