"""Which methods and decoders run on which data sets, once the config has narrowed the study."""

from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from rrlearn.study.budget import Budget, Race, Spending
from rrlearn.study.checks import check_dataset_names, check_method_names
from rrlearn.study.cost import RunCost
from rrlearn.study.description import Cell, DatasetDescription, Standings, StudyDescription
from rrlearn.study.methods import check_on, recipe_of
from rrlearn.study.names import BLEND, MethodId
from rrlearn.study.part_names import check_ensembles, decoder_part, ensemble_label, learner_label
from rrlearn.study.recipe import Part, Recipe, Recipes
from rrlearn.study.request import Request
from rrlearn.study.schema import Block, StudyTable
from rrlearn.study.sources import Repeat, Source, builtin_source, dataset_id, user_source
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

    sources: list[Source]  # in the order of the description's data sets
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

    wanted_tables = [table for table in study.tables if request.wants(table.name)]
    tables = [user_source(table, summarize(table), request) for table in wanted_tables]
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
    main = builtin_sources(study) + tables
    if asked_for:
        wanted.append(asked_for.as_trained)
        too_costly = [method for method in too_costly if method != asked_for.as_trained]

    combinations: dict[tuple[Source, MethodId], Combination] = {}
    for block in study.blocks:
        sources = builtin_sources(block) if block is not study and block.datasets else main
        for method, decoders in _decoders(block, recipes, request).items():
            for source in sources if method in wanted and method not in too_costly else ():
                check_on(source, method, recipes[method])
                new = Combination(source, method, recipes[method], {})
                combinations.setdefault((source, method), new).decoders.update(decoders)
    if not combinations:
        raise InputError(f"{request.source}: no data set is left for these methods to run on.")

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
    )
    return selection._replace(study=narrowed, race=race)


def _described(request: Request, combinations: list[Combination], main: list[Source]) -> Selection:
    study = request.study
    sources = list(dict.fromkeys(each.source for each in combinations))
    learners = [each.method.learner for each in combinations]
    description = StudyDescription(
        name=request.report.name,
        title=study.title,
        metric=study.metric,
        seed=study.seed,
        repeats=study.repeats,
        folds=study.folds,
        datasets=tuple(
            DatasetDescription(each.id, each in main, each.user_table, each.sample)
            for each in sources
        ),
        cells=tuple(Cell(each.source.id, each.method) for each in combinations),
        recipes={each.method: each.recipe for each in combinations},
        decoders={name: part for each in combinations for name, part in each.decoders.items()},
        learner_labels={name: learner_label(name, study) for name in [*learners, *study.learners]},
        ensemble_labels={name: ensemble_label(name, study) for name in study.ensembles},
        comparisons=_pairs(study.comparisons),
        secondary=_pairs(study.secondary),
        claim_families=study.claims,
        recommends=len(sources) == 1 and sources[0].user_table is not None,
        budget=request.config.budget,
    )
    return Selection(sources, combinations, description)


def _pairs(listed: tuple[tuple[str, str], ...]) -> tuple[tuple[MethodId, MethodId], ...]:
    return tuple((MethodId.parse(first), MethodId.parse(second)) for first, second in listed)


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
            suited[method][name] = decoder
    return suited
