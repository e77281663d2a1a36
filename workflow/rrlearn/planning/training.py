"""The jobs that fit a study's methods: folds, compilation, training and decoding."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from rrlearn import __version__
from rrlearn.experiment.names import HOLD_OUT
from rrlearn.experiment.provenance import Provenance
from rrlearn.experiment.recipe import Part
from rrlearn.multiclass.out_of_fold import FOLDS
from rrlearn.planning.cost import fold_cost
from rrlearn.planning.jobs import BuildFolds, Compile, Decode, Train, folder_name
from rrlearn.planning.keys import code_key, covered_libraries, covered_modules, part_key, recipe_key
from rrlearn.planning.methods import PlannedMethod
from rrlearn.planning.part_names import part_name
from rrlearn.planning.request import Request
from rrlearn.planning.schema import Study
from rrlearn.planning.selection import Combination
from rrlearn.planning.sources import Source
from rrlearn.support.fingerprint import derive_seed, digest

SPLIT_SECONDS = 90  # a longer training job becomes one job a fold
START_SECONDS = 0.2  # what any job takes
COMPILE_SECONDS = 10
COMPILER = "rrlearn.support.jit"  # a learner that imports this has kernels to compile


class RepeatJob(NamedTuple):
    """A job that writes predictions, with the repeat that they belong to."""

    repeat: int
    job: Train | Decode


class PlannedCell(NamedTuple):
    """The training and decoding jobs of one method on one data set."""

    source: Source
    method: PlannedMethod
    jobs: list[RepeatJob]
    validation: list[RepeatJob]  # on the training rows alone, if a choice must not see a test file
    other_cases: tuple["PlannedCell", ...] = ()  # one for each of the source's

    @property
    def all_jobs(self) -> list[Train | Decode]:
        """The jobs of the tests, of any validation and of the other cases."""
        own = [each.job for each in (*self.jobs, *self.validation)]
        return own + [job for case in self.other_cases for job in case.all_jobs]


class _DecoderGroup(NamedTuple):
    """The decoders of one job."""

    decoders: dict[str, Part]
    fits: int = 1  # about how many times the training's work it takes


def learner_seed(source: Source, repeat: int, study: Study) -> int:
    """The seed of all methods on one repeat of a data set."""
    return derive_seed(study.seed, "learners", source.id.name, repeat)


def plan_folds(source: Source, repeat: int, study: Study, validates: bool = False) -> BuildFolds:
    """The folds that all methods share on one repeat. Those that validate leave a test file out."""
    n_folds = None
    seed = None
    if source.id.protocol != HOLD_OUT or validates:
        n_folds = study.folds
        seed = derive_seed(study.seed, "folds", source.id.name, repeat)
    code = code_key([BuildFolds.function])
    return BuildFolds(
        subject=f"{folder_name(source.id)}/r{repeat}",
        key=digest(source.id, source.content, n_folds, seed, source.sample, code),
        table=source.job.table,
        n_folds=n_folds,
        seed=seed,
        sample=source.sample,
        validates=validates,
        seconds=START_SECONDS,
        mem_mb=source.size.mem_mb,
    )


def plan_compilation(methods: list[PlannedMethod]) -> dict[str, Compile]:
    """A job for each built-in learner that has kernels, by its name."""
    recipes = defaultdict(list)
    for method in methods:
        learner = method.recipe.learner
        if not learner.is_plugin and COMPILER in covered_modules([learner.reference]):
            recipes[method.base.learner].append(method.recipe)
    jobs = {}
    for name, own in recipes.items():
        parts = list(dict.fromkeys(part for recipe in own for part in recipe.parts))
        key = digest(sorted(map(part_key, parts)), code_key([Compile.function], parts))
        jobs[name] = Compile(subject=name, key=key, recipes=own, seconds=COMPILE_SECONDS)
    return jobs


def plan_cell(
    combination: Combination,
    folds: list[BuildFolds],
    kernels: str | None,
    request: Request,
) -> PlannedCell:
    """The jobs of a method on a data set. `folds` has a job for each repeat, and any validation."""
    groups = _decoder_groups(combination.decoders)

    def on(repeats: list[BuildFolds]) -> list[RepeatJob]:
        jobs = []
        for repeat, own_folds in enumerate(repeats):
            for training in _plan_training(combination, repeat, own_folds, kernels, request):
                decodings = [_plan_decoding(training, group) for group in groups]
                jobs.append(RepeatJob(repeat, training))
                jobs += [RepeatJob(repeat, decoding) for decoding in decodings]
        return jobs

    tests = on([job for job in folds if not job.validates])
    validation = on([job for job in folds if job.validates])
    return PlannedCell(combination.source, combination.method, tests, validation)


def _plan_training(
    combination: Combination, repeat: int, folds: BuildFolds, kernels: str | None, request: Request
) -> list[Train]:
    """One job for a repeat, or one for each fold if that would be long."""
    source = combination.source
    method = combination.method
    seed = learner_seed(source, repeat, request.study)
    code = code_key([Train.function], method.recipe.parts)
    cost = fold_cost(method, source.size)
    n_folds = folds.n_folds or 1
    provenance = Provenance(
        dataset=source.id.listed,
        method=str(method.id),
        repeat=repeat,
        settings=method.settings | {"seed": request.study.seed},
        rrlearn=__version__,
        libraries=covered_libraries([Train.function], method.recipe.parts),
    )
    whole = Train(
        subject=f"{folder_name(source.id)}/{method.folder_name}/r{repeat}",
        key=digest(source.content, folds.key, recipe_key(method.recipe), seed, code),
        table=source.job.table,
        folds=folds.folds,
        kernels=kernels,
        recipe=method.recipe,
        seed=seed,
        provenance=provenance,
        seconds=START_SECONDS + n_folds * cost.seconds,
        mem_mb=cost.mem_mb,
        n_models=n_folds * cost.models,
    )
    one_fold = replace(whole, seconds=START_SECONDS + cost.seconds, n_models=cost.models)
    by_fold = [replace(one_fold, only_fold=fold) for fold in range(n_folds)]

    # Both ways give the same predictions. So whichever has results goes on, and the estimate
    # decides only for new work.
    if n_folds == 1 or (request.folder / whole.predictions).exists():
        return [whole]
    if any((request.folder / job.predictions).exists() for job in by_fold):
        return by_fold
    return by_fold if whole.seconds > SPLIT_SECONDS else [whole]


def _decoder_groups(decoders: dict[str, Part]) -> list[_DecoderGroup]:
    """Plain decoders share a job, so that their timings compare. The others go alone."""
    groups = []
    plain = {}
    for name, part in decoders.items():
        decoder = part.load()
        if decoder.train or decoder.calibrates == "all":
            groups.append(_DecoderGroup({name: part}, fits=FOLDS))
        elif decoder.learn or part.is_plugin:
            groups.append(_DecoderGroup({name: part}))
        else:
            plain[name] = part
    return [*groups, _DecoderGroup(plain)] if plain else groups


def _plan_decoding(training: Train, group: _DecoderGroup) -> Decode:
    decoders = group.decoders
    identities = [(name, part_key(part)) for name, part in decoders.items()]
    parts = [*training.recipe.parts, *decoders.values()]
    named = {name: part_name(part) for name, part in decoders.items()}
    provenance = replace(
        training.provenance,
        settings=training.provenance.settings | {"decoders": named},
        libraries=covered_libraries([Decode.function], parts),
    )
    return Decode(
        subject=training.subject,
        only_fold=training.only_fold,
        key=digest(training.key, identities, code_key([Decode.function], parts)),
        training=training,
        decoders=decoders,
        provenance=provenance,
        seconds=group.fits * training.seconds,
        mem_mb=training.mem_mb,
    )
