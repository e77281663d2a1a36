"""Which methods and decoders run on which data sets, once the config has narrowed the study."""

from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import reduce
from itertools import chain
from typing import NamedTuple

from rrlearn.data.reader.notes import TableSummary
from rrlearn.methods.metrics.display import load_metric
from rrlearn.methods.names import PROBABILITY_DECODERS, MethodId
from rrlearn.methods.recipe import Part, Recipe, Recipes
from rrlearn.study.baselines import with_baseline
from rrlearn.study.cost import decoding_seconds, fold_cost
from rrlearn.study.description import Cell, DatasetDescription, NamedPair, Status, StudyDescription
from rrlearn.study.methods import (
    check_ensembles,
    check_on,
    decoder_part,
    ensemble_label,
    learner_label,
    recipe_of,
    try_learners,
)
from rrlearn.study.names import DatasetId
from rrlearn.study.plugins import read_sources
from rrlearn.study.request import Request, check_dataset_names, check_method_names
from rrlearn.study.schema import Block, StudyTable
from rrlearn.study.sources import Repeat, Source, Variants, builtin_source, dataset_id, user_source
from rrlearn.support.errors import InputError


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
    every_case: bool = False  # whether a table runs on all of its cases of new rows

    def repeats(self, source: Source) -> list[Repeat]:
        """List those that run on one of the data sets."""
        return source.repeats(self.study, self.every_case)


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
    try_learners(recipes, request)

    def builtin_sources(block: Block) -> list[Source]:
        datasets = map(dataset_id, block.datasets)
        return [builtin[dataset] for dataset in datasets if request.wants(dataset.name)]

    own_tables = [table for table in study.tables if request.wants(table.name)]
    tables = [user_source(table, summarize(table), request) for table in own_tables]
    wanted = [method for method in recipes if matches(method, config.methods)]
    whole = builtin_sources(study) + tables
    variants = Variants(study.seed)
    swept = variants.of(whole, study.sweep)
    # A sweep replaces the whole data sets, but for those on which there are stored methods.
    stored = {dataset.id for baseline in request.baselines for dataset in baseline.study.datasets}
    main = [source for source in whole if source.id in stored and study.sweep] or swept

    def sources_of(block: Block) -> list[Source]:
        if block is study or not (block.datasets or block.sweep):
            return list(dict.fromkeys([*main, *swept]))
        return variants.of(builtin_sources(block) if block.datasets else whole, block.sweep)

    combinations: dict[tuple[Source, MethodId], Combination] = {}
    for block in study.blocks:
        sources = sources_of(block)
        for method, decoders in _decoders(block, recipes, request).items():
            for source in sources if method in wanted else ():
                check_on(source, method, recipes[method])
                new = Combination(source, method, recipes[method], {})
                combinations.setdefault((source, method), new).decoders.update(decoders)
    if names and not combinations:
        hint = " Each is too small for the sweep's levels." if variants.unreached else ""
        raise InputError(
            f"{request.source}: no data set is left for these methods to run on.{hint}"
        )

    selection = _described(request, list(combinations.values()), main)
    excluded = tuple(dataset for dataset in builtin if not request.wants(dataset.name))
    narrowed = replace(selection.study, excluded=excluded, unreached=variants.unreached)
    selection = selection._replace(study=reduce(with_baseline, request.baselines, narrowed))
    return _affordable(selection, 60 * study.max_minutes) if study.max_minutes else selection


def _affordable(selection: Selection, limit: float) -> Selection:
    """Leave out each cell whose estimate is over so many CPU seconds, and each such decoder."""
    kept = []
    too_costly = set()
    for combination in selection.combinations:
        source, method, recipe, decoders = combination
        folds = [
            (repeat.folding.n_fits, source.size_on(repeat)) for repeat in selection.repeats(source)
        ]
        seconds = sum(n_fits * fold_cost(recipe, size).seconds for n_fits, size in folds)
        if seconds > limit:
            too_costly.add(Cell(source.id, method))
            continue
        cheap = {
            name: part
            for name, part in decoders.items()
            if seconds
            + sum(n_fits * decoding_seconds(recipe, part, size) for n_fits, size in folds)
            <= limit
        }
        kept.append(combination._replace(decoders=cheap))
    if too_costly and not kept:
        raise InputError("Each method's estimate is over the study's 'max_minutes'. Raise that.")
    cells = tuple(
        cell._replace(status=Status.TOO_COSTLY) if cell in too_costly else cell
        for cell in selection.study.cells
    )
    return selection._replace(combinations=kept, study=replace(selection.study, cells=cells))


def _stored_datasets(request: Request) -> tuple[DatasetDescription, ...]:
    """List the data sets of a study that trains nothing, and only merges its baselines."""
    datasets: dict[DatasetId, DatasetDescription] = {}
    for dataset in chain(*(baseline.study.datasets for baseline in request.baselines)):
        is_listed = dataset.user_table or dataset.id.whole.listed in request.study.datasets
        if is_listed and request.wants(dataset.id.name):
            datasets.setdefault(dataset.id, dataset)
    return tuple(datasets.values())


def _described(request: Request, combinations: list[Combination], main: list[Source]) -> Selection:
    study = request.study
    by_strength = study.strength.pairs if study.strength else {}
    sources = list(dict.fromkeys(combination.source for combination in combinations))
    learners = [combination.method.learner for combination in combinations]
    datasets = tuple(
        DatasetDescription(source.id, source in main, source.user_table, source.sample)
        for source in sources
    )
    description = StudyDescription(
        name=request.report.name,
        title=study.title,
        notes=study.notes,
        see_also=study.see_also,
        metric=study.metric,
        seed=study.seed,
        repeats=study.repeats,
        folds=study.folds,
        tested_rows=study.tested_rows,
        max_minutes=study.max_minutes,
        datasets=datasets or _stored_datasets(request),
        cells=tuple(Cell(source.id, method) for source, method, _, _ in combinations),
        recipes={method: recipe for _, method, recipe, _ in combinations},
        decoders={name: part for *_, decoders in combinations for name, part in decoders.items()},
        learner_labels={name: learner_label(name, study) for name in [*learners, *study.learners]},
        ensemble_labels={name: ensemble_label(name, study) for name in study.ensembles},
        comparisons=tuple(_pair(*pair) for pair in study.comparisons),
        secondary=tuple(_pair(*pair) for pair in study.secondary),
        strength={level: _pair(*pair) for level, pair in by_strength.items()},
        strength_unit=study.strength.unit if study.strength else "",
        primary_factors=study.primary_factors,
        claim_families=study.claims,
    )
    if not request.is_generated:
        parts = [part for recipe in description.recipes.values() for part in recipe.parts]
        texts = read_sources(request.source, [*parts, *description.decoders.values()])
        description = replace(description, sources=texts)
    return Selection(sources, combinations, description)


def _pair(first: str, second: str, metric: str | None = None) -> NamedPair:
    return NamedPair(MethodId.parse(first), MethodId.parse(second), metric)


def matches(method: MethodId, patterns: tuple[str, ...]) -> bool:
    """Tell whether the config's patterns let a method run. Without any, all methods do."""
    return not patterns or any(fnmatchcase(str(method), pattern) for pattern in patterns)


def _decoders(block: Block, recipes: Recipes, request: Request) -> dict[MethodId, dict[str, Part]]:
    """Find for each of a block's methods those of its decoders that suit it."""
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
    if load_metric(request.study.metric).needs_probabilities and not request.is_generated:
        for method, its_decoders in suited.items():
            part = recipes[method].probability_decoder()
            is_scored = its_decoders.keys() & PROBABILITY_DECODERS
            if part and not is_scored and method.decoded_by(part.name) not in recipes:
                its_decoders[part.name] = part
    return suited
