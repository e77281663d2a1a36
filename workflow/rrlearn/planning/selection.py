"""Which methods and decoders run on which data sets, once the config has narrowed the study."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from rrlearn.data.catalog import catalog
from rrlearn.experiment.names import DatasetId, MethodId
from rrlearn.experiment.recipe import Part
from rrlearn.parts import METRICS
from rrlearn.planning.cost import fold_cost
from rrlearn.planning.methods import PlannedMethod, plan_method
from rrlearn.planning.part_names import check_ensembles, plan_decoder
from rrlearn.planning.request import Request
from rrlearn.planning.schema import Block
from rrlearn.planning.sources import Source, builtin_source, dataset_id, user_source
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.references import resolve

# What a default method may take on a user's table.
AFFORDABLE_SECONDS_A_FOLD = 8  # or half the costliest baseline's, if that is more
AFFORDABLE_MB = 4000  # beyond the table itself


@dataclass(frozen=True)
class Combination:
    """A method on a data set, with the further decoders that it gets there."""

    source: Source
    method: PlannedMethod
    decoders: dict[str, Part]


@dataclass(frozen=True)
class Selection:
    """All that runs, and what was left out."""

    combinations: list[Combination]
    main: list[Source]  # those of the study's own list, across which methods are compared
    excluded: list[DatasetId]
    too_costly: list[MethodId]

    @property
    def sources(self) -> list[Source]:
        """Each data set on which anything runs."""
        return list(dict.fromkeys(each.source for each in self.combinations))

    @property
    def methods(self) -> dict[MethodId, PlannedMethod]:
        """Each method that runs."""
        return {each.method.id: each.method for each in self.combinations}


def select(request: Request) -> Selection:
    """Check the whole study, and keep what the config asks for."""
    config = request.config
    study = request.study
    listed = dict.fromkeys(dataset_id(entry) for block in study.blocks for entry in block.datasets)
    builtin = {dataset: builtin_source(dataset, request) for dataset in listed}
    _check_dataset_names(request, [dataset.name for dataset in builtin])
    names = list(dict.fromkeys(name for block in study.blocks for name in block.methods))
    _check_method_names(request, names)
    check_ensembles(request)
    methods = {name: plan_method(name, request) for name in names}

    def builtin_sources(block: Block) -> list[Source]:
        datasets = map(dataset_id, block.datasets)
        return [builtin[dataset] for dataset in datasets if request.wants(dataset.name)]

    tables = [user_source(table, request) for table in study.tables if request.wants(table.name)]
    main = builtin_sources(study) + tables
    too_costly = []
    if config.data and not config.methods and tables:
        too_costly = _too_costly(list(methods.values()), tables[0])

    combinations: dict[tuple[Source, MethodId], Combination] = {}
    for block in study.blocks:
        listed_methods = [methods[name] for name in block.methods]
        decoders = _decoders(block, listed_methods, request)
        sources = builtin_sources(block) if block is not study and block.datasets else main
        for method in listed_methods:
            if not _matches(method.id, config.methods) or method.id in too_costly:
                continue
            suited = {name: part for name, part in decoders.items() if method.takes(part)}
            for source in sources:
                method.check(source)
                combinations.setdefault((source, method.id), Combination(source, method, {}))
                combinations[source, method.id].decoders.update(suited)
    if not combinations:
        raise InputError(f"{request.source}: no data set is left for these methods to run on.")
    excluded = [dataset for dataset in builtin if not request.wants(dataset.name)]
    return Selection(list(combinations.values()), main, excluded, too_costly)


def _matches(method: MethodId, patterns: tuple[str, ...]) -> bool:
    return not patterns or any(fnmatchcase(str(method), pattern) for pattern in patterns)


def _decoders(block: Block, methods: list[PlannedMethod], request: Request) -> dict[str, Part]:
    if request.config.data and not resolve(METRICS[request.study.metric]).needs_probabilities:
        return {}  # a table's study lists coupling only for its probabilities
    decoders = {name: plan_decoder(name, request) for name in block.decoders}
    for name, decoder in decoders.items():
        if not any(method.takes(decoder) for method in methods):
            raise InputError(f"{request.source}: the decoder {name} suits none of its methods.")
    return decoders


def _check_dataset_names(request: Request, builtin: list[str]) -> None:
    """Refuse two data sets of one name, and one in the config that the study lacks."""
    own = [str(table.name) for table in request.study.tables]
    for name in own:
        if own.count(name) > 1 or name in builtin:
            raise InputError(
                f"{request.source}: two data sets are called '{name}'. Give one a name."
            )
    names = dict.fromkeys([*builtin, *own])
    for name in request.config.datasets:
        if name not in names:
            raise unknown("data set in this study", name, names)
    caps = request.study.sample_rows
    for name in caps if isinstance(caps, dict) else ():
        if name not in names:
            raise unknown(f"data set in the sample_rows of {request.source}:", name, names)
    for name in request.config.exclude:
        if name not in names and name not in catalog():
            raise unknown("data set", name, dict.fromkeys([*names, *catalog()]))


def _check_method_names(request: Request, names: list[str]) -> None:
    """Refuse a pattern in the config, or a side of a comparison, that names nothing."""
    for pattern in request.config.methods:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise unknown("method in this study", pattern, names)
    decoders = [name for block in request.study.blocks for name in block.decoders]
    place = f"in the comparisons of {request.source}:"
    for pair in (*request.study.comparisons, *request.study.secondary):
        for side in pair:
            method, slash, decoder = side.partition("/")
            if method not in names:
                raise unknown(f"method {place}", method, names)
            if slash and decoder not in decoders:
                raise unknown(f"decoder {place}", decoder, decoders)


def _too_costly(methods: list[PlannedMethod], source: Source) -> list[MethodId]:
    """The default methods that do not suit a table's size.

    A baseline is left out only for its memory. The fastest binarized method that fits always runs.
    """
    costs = {method.id: fold_cost(method, source.size) for method in methods}
    seconds = {
        method.id: costs[method.id].seconds
        for method in methods
        if costs[method.id].mem_mb - source.size.mem_mb <= AFFORDABLE_MB
    }
    baselines = [cost for method, cost in seconds.items() if method.is_native]
    binarized = [cost for method, cost in seconds.items() if not method.is_native]
    limit = max(AFFORDABLE_SECONDS_A_FOLD, max(baselines) / 2, min(binarized, default=0))
    affordable = [method for method, cost in seconds.items() if method.is_native or cost <= limit]
    return [method for method in costs if method not in affordable]
