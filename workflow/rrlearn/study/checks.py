"""Refuse the names in a config or a study file that stand for nothing."""

from fnmatch import fnmatchcase
from itertools import chain

from rrlearn.datasets.catalog import catalog
from rrlearn.study.request import Request
from rrlearn.support.errors import InputError, unknown


def check_dataset_names(request: Request, builtin: list[str]) -> None:
    """Refuse two data sets of one name, and one in the config that the study lacks."""
    own = [str(table.name) for table in request.study.tables]
    for name in own:
        if own.count(name) > 1 or name in builtin:
            raise InputError(
                f"{request.source}: two data sets are called '{name}'. Give one a name."
            )
    stored = [each.id.name for baseline in request.baselines for each in baseline.study.datasets]
    names = dict.fromkeys([*builtin, *own, *stored])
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


def check_method_names(request: Request, names: list[str]) -> None:
    """Refuse a pattern in the config, or a side of a comparison, that names nothing."""
    for pattern in request.config.methods:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise unknown("method in this study", pattern, names)
    decoders = [name for block in request.study.blocks for name in block.decoders]
    decoders += [name for baseline in request.baselines for name in baseline.study.decoders]
    stored = [str(method) for baseline in request.baselines for method in baseline.study.recipes]
    known = dict.fromkeys([*names, *stored])
    place = f"in the comparisons of {request.source}:"
    study = request.study
    pairs = [(each.first, each.second) for each in (*study.comparisons, *study.secondary)]
    pairs += study.strength.pairs.values() if study.strength else ()
    for side in chain(*pairs):
        method, _, decoder = side.partition("/")
        if side in known:
            continue
        if method not in known:
            raise unknown(f"method {place}", side, known)
        if decoder not in decoders:
            raise unknown(f"decoder {place}", decoder, decoders)
