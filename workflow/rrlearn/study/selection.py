"""Which methods and decoders run on which data sets, once the config has narrowed the study."""

from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import reduce
from typing import NamedTuple

from rrlearn.metrics.display import load_metric
from rrlearn.study.baselines import with_baseline
from rrlearn.study.budget import Budget, Race, Spending
from rrlearn.study.checks import check_dataset_names, check_method_names
from rrlearn.study.cost import RunCost
from rrlearn.study.description import (
    Cell,
    DatasetDescription,
    NamedPair,
    Standings,
    StudyDescription,
)
from rrlearn.study.methods import check_on, recipe_of
from rrlearn.study.names import BLEND, PROBABILITY_DECODERS, DatasetId, MethodId
from rrlearn.study.part_names import check_ensembles, decoder_part, ensemble_label, learner_label
from rrlearn.study.recipe import Part, Recipe, Recipes
from rrlearn.study.request import Request
from rrlearn.study.schema import Block, StudyTable
from rrlearn.study.sources import Repeat, Source, builtin_source, dataset_id, user_source
from rrlearn.study.sweep import Variants
from rrlearn.support.errors import InputError, unknown
from rrlearn.tables.summary import TableSummary


class Combination(NamedTuple):
    """A method on a data set, with the further decoders that it gets there."""

    source: Source
    method: MethodId
    recipe: Recipe
    decoders: dict[str, Part]


class Selection(NamedTuple):
    """All that runs, and the study's description if all of it finishes."""

    sources: list[Source]  # the description's data sets, or none if nothing is trained
    combinations: list[Combination]
    study: StudyDescription
    race: Race | None = None  # of a table's methods, if there is no time for all on all folds

    def repeats(self, source: Source) -> list[Repeat]:
        """Those that run on one of the data sets."""
        study = self.study
        return source.repeats(study.seed, study.folds, study.repeats, study.recommends)

    def racing_repeats(self) -> list[Repeat]:
        """Those whose first folds decide the race. A test file has no say in it."""
        repeats = self.repeats(self.sources[0]) if self.race else []
        return [
            each
            for each in repeats
            if each.case in self.study.table.choosing_cases
            and each.number == 0
            and each.folding.n_folds
        ]

    def after_race(self, standings: Standings) -> "Selection":
        """The study's cells are then the finalists of the headline case."""
        study = replace(self.study, standings=standings)
        cells = tuple(cell for cell in study.cells if study.finishes(cell.method))
        return self._replace(study=replace(study, cells=cells))


def select(request: Request, summarize: Callable[[StudyTable], TableSummary]) -> Selection:
    """Check the whole study, and keep what the config asks for."""
    config = request.config
    study = request.study
    listed = dict.fromkeys(dataset_id(entry) for block in study.blocks for entry in block.datasets)
    builtin = {dataset: builtin_source(dataset, request) for dataset in listed}
    check_dataset_names(request, [dataset.name for dataset in builtin])
    names = list(dict.fromkeys(name for block in study.blocks for name in block.methods))
    check_method_names(request, names)
    check_ensembles(request)
    checked_recipes = [recipe_of(name, request) for name in names]
    recipes = dict(zip(map(MethodId.parse, names), checked_recipes, strict=True))

    def builtin_sources(block: Block) -> list[Source]:
        datasets = map(dataset_id, block.datasets)
        return [builtin[dataset] for dataset in datasets if request.wants(dataset.name)]

    tables = _table_sources(request, summarize)
    asked_for = _asked_for(request, recipes)
    wanted = [method for method in recipes if _matches(method, config.methods)]
    too_costly = []
    final_rows = {}
    race = None
    if config.data and tables:
        spending = _spend(recipes, wanted, tables[0], request)
        recipes = spending.recipes
        if config.budget or not config.methods:
            tables = [tables[0].sampled(spending.rows, study.seed)]
            too_costly = [method for method in wanted if method not in spending.entered]
            final_rows = spending.final_rows
            race = spending.race
    if asked_for:
        trained = asked_for if asked_for in recipes else asked_for.as_trained
        wanted.append(trained)
        too_costly = [method for method in too_costly if method != trained]

    whole = builtin_sources(study) + tables
    variants = Variants(study.seed)
    swept = variants.of(whole, study.sweep)
    # A sweep replaces the whole data sets, but for those on which there are stored methods.
    stored = {each.id for baseline in request.baselines for each in baseline.study.datasets}
    main = [each for each in whole if each.id in stored and study.sweep] or swept

    def sources_of(block: Block) -> list[Source]:
        if block is study or not (block.datasets or block.sweep):
            return list(dict.fromkeys([*main, *swept]))
        return variants.of(builtin_sources(block) if block.datasets else whole, block.sweep)

    combinations: dict[tuple[Source, MethodId], Combination] = {}
    for block in study.blocks:
        sources = sources_of(block)
        for method, decoders in _decoders(block, recipes, request).items():
            for source in sources if method in wanted and method not in too_costly else ():
                check_on(source, method, recipes[method])
                new = Combination(source, method, recipes[method], {})
                combinations.setdefault((source, method), new).decoders.update(decoders)
    if names and not combinations:
        hint = " Each is too small for the sweep's levels." if variants.unreached else ""
        raise InputError(
            f"{request.source}: no data set is left for these methods to run on.{hint}"
        )

    selection = _described(request, list(combinations.values()), main)
    if asked_for and not selection.study.recommends:
        raise InputError("The option 'model' is for a study of one table of your own.")
    excluded = tuple(dataset for dataset in builtin if not request.wants(dataset.name))
    narrowed = replace(
        selection.study,
        asked_for=asked_for,
        too_costly=tuple(too_costly),
        final_rows=final_rows,
        excluded=excluded,
        unreached=variants.unreached,
    )
    narrowed = reduce(with_baseline, request.baselines, narrowed)
    return selection._replace(study=narrowed, race=race)


def _table_sources(
    request: Request, summarize: Callable[[StudyTable], TableSummary]
) -> list[Source]:
    tables = [table for table in request.study.tables if request.wants(table.name)]
    return [user_source(table, summarize(table), request) for table in tables]


def _stored_datasets(request: Request) -> tuple[DatasetDescription, ...]:
    """Those of a study that trains nothing, and only merges its baselines."""
    datasets: dict[DatasetId, DatasetDescription] = {}
    for dataset in (each for baseline in request.baselines for each in baseline.study.datasets):
        is_listed = dataset.user_table or dataset.id.whole.listed in request.study.datasets
        if is_listed and request.wants(dataset.id.name):
            datasets.setdefault(dataset.id, dataset)
    return tuple(datasets.values())


def _described(request: Request, combinations: list[Combination], main: list[Source]) -> Selection:
    study = request.study
    by_strength = study.strength.pairs if study.strength else {}
    sources = list(dict.fromkeys(each.source for each in combinations))
    learners = [each.method.learner for each in combinations]
    datasets = tuple(
        DatasetDescription(each.id, each in main, each.user_table, each.sample) for each in sources
    )
    is_one_table = len(sources) == 1 and sources[0].user_table and not sources[0].id.variant
    description = StudyDescription(
        name=request.report.name,
        title=study.title,
        notes=study.notes,
        metric=study.metric,
        seed=study.seed,
        repeats=study.repeats,
        folds=study.folds,
        datasets=datasets or _stored_datasets(request),
        cells=tuple(Cell(each.source.id, each.method) for each in combinations),
        recipes={each.method: each.recipe for each in combinations},
        decoders={name: part for each in combinations for name, part in each.decoders.items()},
        learner_labels={name: learner_label(name, study) for name in [*learners, *study.learners]},
        ensemble_labels={name: ensemble_label(name, study) for name in study.ensembles},
        comparisons=tuple(_pair(*each) for each in study.comparisons),
        secondary=tuple(_pair(*each) for each in study.secondary),
        strength={level: _pair(*each) for level, each in by_strength.items()},
        strength_unit=study.strength.unit if study.strength else "",
        primary_factors=study.primary_factors,
        claim_families=study.claims,
        recommends=bool(is_one_table) and not request.baselines,
        budget=request.config.budget,
    )
    return Selection(sources, combinations, description)


def _pair(first: str, second: str, metric: str | None = None) -> NamedPair:
    return NamedPair(MethodId.parse(first), MethodId.parse(second), metric)


def _asked_for(request: Request, recipes: Recipes) -> MethodId | None:
    name = request.config.model
    if name is None:
        return None
    candidates = [str(BLEND)]
    for block in request.study.blocks:
        for method, decoders in _decoders(block, recipes, request).items():
            candidates += [str(method), *(f"{method}/{decoder}" for decoder in decoders)]
    if name not in candidates:
        raise unknown("model", name, dict.fromkeys(candidates))
    return MethodId.parse(name)


def _spend(recipes: Recipes, wanted: list[MethodId], source: Source, request: Request) -> Spending:
    """Without a budget, a method tunes alike whichever others are wanted, and so stays cached."""
    study = request.study
    config = request.config
    assert source.user_table
    parts = len(source.user_table.choosing_cases)
    repeats = source.repeats(study.seed, study.folds, study.repeats, recommends=True)
    rows = sum((each.folding.n_folds or 1) * source.size_on(each).train_rows for each in repeats)
    folds = rows / source.size.train_rows
    decoders = [decoder_part(name, request) for name in study.decoders]
    cost = RunCost(source.size, folds / parts, decoders, source.seconds_to_prepare)
    budget = Budget.of(
        recipes, wanted if config.budget else list(recipes), cost, config.budget, parts
    )
    if config.sample_rows is None:
        budget = budget.on_a_sample()
    return budget.tuning_on_more_rows().spend()


def _matches(method: MethodId, patterns: tuple[str, ...]) -> bool:
    return not patterns or any(fnmatchcase(str(method), pattern) for pattern in patterns)


def _decoders(block: Block, recipes: Recipes, request: Request) -> dict[MethodId, dict[str, Part]]:
    """For each of a block's methods, those of its decoders that suit it."""
    suited: dict[MethodId, dict[str, Part]] = {MethodId.parse(name): {} for name in block.methods}
    for name in block.decoders:
        decoder = decoder_part(name, request)
        methods = [method for method in suited if recipes[method].takes(decoder)]
        if not methods:
            raise InputError(f"{request.source}: the decoder {name} suits none of its methods.")
        for method in methods:
            # A method with a decoder in its name is trained and tuned by itself.
            if method.has_default_decoder and method.decoded_by(name) not in recipes:
                suited[method][name] = decoder
    if load_metric(request.study.metric).needs_probabilities and not request.config.data:
        for method, own in suited.items():
            part = recipes[method].probability_decoder()
            is_scored = own.keys() & PROBABILITY_DECODERS
            if part and not is_scored and method.decoded_by(part.name) not in recipes:
                own[part.name] = part
    return suited
