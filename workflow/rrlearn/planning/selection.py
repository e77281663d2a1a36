"""Which methods and decoders run on which data sets, once the config has narrowed the study."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from rrlearn.data.catalog import catalog
from rrlearn.experiment.names import BLEND, DEFAULT_DECODER, HOLD_OUT, DatasetId, MethodId
from rrlearn.experiment.recipe import Part
from rrlearn.planning.budget import Allotment, Estimator, allot
from rrlearn.planning.methods import PlannedMethod, plan_method
from rrlearn.planning.part_names import check_ensembles, plan_decoder
from rrlearn.planning.request import Request
from rrlearn.planning.schema import Block
from rrlearn.planning.sources import Source, builtin_source, dataset_id, n_repeats, user_source
from rrlearn.support.errors import InputError, unknown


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
    asked_for: MethodId | None  # the candidate that the config wants as the model

    @property
    def recommends(self) -> bool:
        """Whether this is a study of one user's table."""
        return len(self.sources) == 1 and self.sources[0].user_table is not None

    @property
    def sources(self) -> list[Source]:
        """Each data set on which anything runs."""
        return list(dict.fromkeys(each.source for each in self.combinations))

    @property
    def methods(self) -> dict[MethodId, PlannedMethod]:
        """Each method that runs."""
        return {each.method.id: each.method for each in self.combinations}

    def cases_of(self, source: Source) -> list[Source]:
        """A study of several data sets compares methods on each one's headline case alone."""
        return [source, *source.other_cases] if self.recommends else [source]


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
    asked_for = _asked_for(request, methods)
    wanted = [method.id for method in methods.values() if _matches(method.id, config.methods)]
    too_costly = []
    if config.data and tables:
        allotment = _allot(list(methods.values()), wanted, tables[0], request)
        methods |= {str(method.id): method for method in allotment.methods}
        too_costly = allotment.left_out if config.budget or not config.methods else []
    if asked_for:
        trained = asked_for.decoded_by(DEFAULT_DECODER)
        wanted.append(trained)
        too_costly = [method for method in too_costly if method != trained]

    combinations: dict[tuple[Source, MethodId], Combination] = {}
    for block in study.blocks:
        listed_methods = [methods[name] for name in block.methods]
        decoders = _decoders(block, listed_methods, request)
        sources = builtin_sources(block) if block is not study and block.datasets else main
        for method in listed_methods:
            if method.id not in wanted or method.id in too_costly:
                continue
            suited = {name: part for name, part in decoders.items() if method.takes(part)}
            for source in sources:
                method.check(source)
                combinations.setdefault((source, method.id), Combination(source, method, {}))
                combinations[source, method.id].decoders.update(suited)
    if not combinations:
        raise InputError(f"{request.source}: no data set is left for these methods to run on.")
    excluded = [dataset for dataset in builtin if not request.wants(dataset.name)]
    selection = Selection(list(combinations.values()), main, excluded, too_costly, asked_for)
    if asked_for and not selection.recommends:
        raise InputError("The option 'model' is for a study of one table of your own.")
    return selection


def _asked_for(request: Request, methods: dict[str, PlannedMethod]) -> MethodId | None:
    name = request.config.model
    if name is None:
        return None
    candidates = [str(BLEND)]
    for block in request.study.blocks:
        listed = [methods[each] for each in block.methods]
        decoders = _decoders(block, listed, request)
        for method in listed:
            suited = [decoder for decoder, part in decoders.items() if method.takes(part)]
            candidates += [str(method.id), *(f"{method.id}/{decoder}" for decoder in suited)]
    if name not in candidates:
        raise unknown("model", name, dict.fromkeys(candidates))
    return MethodId.parse(name)


def _allot(
    methods: list[PlannedMethod], wanted: list[MethodId], source: Source, request: Request
) -> Allotment:
    """Without a budget, a method tunes alike whichever others are wanted, and so stays cached."""
    study = request.study
    budget = request.config.budget
    folds = study.folds * n_repeats(source, study)
    if source.id.protocol == HOLD_OUT:
        folds += 1  # beside the cross-validation of the training rows
    if budget:  # the default one is for each case, so that neither gets the poorer model
        folds += study.folds * sum(n_repeats(case, study) for case in source.other_cases)
    estimator = Estimator(source.size, folds, list(_decoders(study, methods, request).values()))
    if budget:
        methods = [method for method in methods if method.id in wanted]
    return allot(methods, estimator, budget)


def _matches(method: MethodId, patterns: tuple[str, ...]) -> bool:
    return not patterns or any(fnmatchcase(str(method), pattern) for pattern in patterns)


def _decoders(block: Block, methods: list[PlannedMethod], request: Request) -> dict[str, Part]:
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
