"""Which methods and decoders run on which data sets, once the config has narrowed the study."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from rrlearn.experiment.recipe import Part
from rrlearn.planning.cost import estimate
from rrlearn.planning.methods import Planned, plan_decoder, plan_method
from rrlearn.planning.request import Request
from rrlearn.planning.sources import Source, builtin_source, check_names, own_source
from rrlearn.support.errors import InputError, unknown

AFFORDABLE_SECONDS = 40  # for a default method on a user's table, or half the costliest baseline


@dataclass
class Selection:
    methods: dict[str, Planned]
    main: list[Source]  # those of the study's own list, on which methods are compared
    cells: dict[tuple[Source, str], dict[str, Part]] = field(default_factory=dict)  # with decoders
    excluded: list[str] = field(default_factory=list)  # data sets, as the study spells them
    too_costly: list[str] = field(default_factory=list)

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(source for source, _ in self.cells))


def select(request: Request) -> Selection:
    config, study = request.config, request.study
    blocks = (study, *study.extra)
    listed = dict.fromkeys(entry for block in blocks for entry in block.datasets)
    builtin = {entry: builtin_source(entry, request) for entry in listed}
    check_names(request, [x.name for x in builtin.values()] + [str(x.name) for x in study.tables])
    names = dict.fromkeys(name for block in blocks for name in block.methods)
    _check_references(request, list(names))

    def wanted(name: str | None) -> bool:
        return name not in config.exclude and name in (config.datasets or [name])

    def among(entries: tuple[str, ...]) -> list[Source]:
        return [builtin[entry] for entry in entries if wanted(builtin[entry].name)]

    methods = {name: plan_method(name, request) for name in names}
    own = [own_source(table, request) for table in study.tables if wanted(table.name)]
    selection = Selection(methods, among(study.datasets) + own)
    selection.excluded = [entry for entry in listed if not wanted(builtin[entry].name)]
    if config.data and not config.methods and own:
        selection.too_costly = _too_costly(methods, own[0])
    for block in blocks:
        decoders = {name: plan_decoder(name, request) for name in block.decoders}
        if config.data and study.metric != "log_loss":
            decoders = {}  # the default study lists coupling, for its probabilities
        for name, decoder in decoders.items():
            if not any(methods[method].takes(decoder) for method in block.methods):
                raise InputError(f"{request.source}: the decoder {name} suits none of its methods.")
        sources = selection.main if block is study or not block.datasets else among(block.datasets)
        for name in block.methods:
            matches = any(fnmatchcase(name, glob) for glob in config.methods or ["*"])
            for source in sources if matches and name not in selection.too_costly else ():
                methods[name].check(source)
                suited = {key: part for key, part in decoders.items() if methods[name].takes(part)}
                selection.cells.setdefault((source, name), {}).update(suited)
    if not selection.cells:
        raise InputError(f"{request.source}: no data set is left for these methods to run on.")
    return selection


def _check_references(request: Request, names: list[str]) -> None:
    for glob in request.config.methods:
        if not any(fnmatchcase(name, glob) for name in names):
            raise unknown("method in this study", glob, names)
    decoders = [name for block in (request.study, *request.study.extra) for name in block.decoders]
    for pair in request.study.comparisons:
        for method, slash, decoder in (side.partition("/") for side in pair):
            if method not in names:
                raise unknown(f"method in the comparisons of {request.source}:", method, names)
            if slash and decoder not in decoders:
                raise unknown(f"decoder in the comparisons of {request.source}:", decoder, decoders)


def _too_costly(methods: dict[str, Planned], source: Source) -> list[str]:
    """The binarized methods that do not suit this table's size. The baselines always run."""
    seconds = {}
    for name, planned in methods.items():
        try:
            seconds[name] = 5 * estimate(planned, source).seconds
        except InputError:  # its Gram matrix would not fit
            seconds[name] = float("inf")
    binarized = [name for name in methods if ".native." not in name]
    baselines = [cost for name, cost in seconds.items() if name not in binarized]
    limit = max(AFFORDABLE_SECONDS, max(baselines) / 2, min(seconds[name] for name in binarized))
    return [name for name in binarized if seconds[name] > limit]
