"""Cache keys. A key changes when a job's result can, and only then.

So a file that exists is up to date, whichever study asked for it. A key holds no path, no estimate
and no way of splitting a job.
"""

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path
from types import ModuleType

from rrlearn.methods.recipe import Part, Recipe
from rrlearn.parts import DECODERS
from rrlearn.support.files import sha256
from rrlearn.support.fingerprint import ModuleCode, digest, own_sources, read_source
from rrlearn.support.references import module_of

# Libraries, and parts of them, that only store, fetch or check. No result is computed with them.
PLUMBING = {
    "filelock",
    "platformdirs",
    "pyarrow",
    "pydantic",
    "pydantic_core",
    "requests",
    "urllib3",
    "scipy.io",
    "typing_extensions",
    "unlzw3",
    "yaml",
}
ESTIMATORS = ("ensembles", "learners", "tuned", "wrappers")  # the modules of the public ones
# Libraries that compute through another one.
COMPUTES_WITH = {"sklearn": "scipy"}

_distributions = cache(packages_distributions)


def code_key(modules: Iterable[str], parts: Sequence[Part] = ()) -> str:
    """Digest the code of these modules and parts, and the versions of its libraries."""
    return _code_key(_entry_modules(modules, parts), _plugin_imports(parts))


def recipe_key(recipe: Recipe) -> str:
    """Digest a method's settings. Its code is for `code_key`."""
    search = None
    if tuning := recipe.tuning:
        # The axes as a list, since their order decides ties and the line search's way.
        search = [list(tuning.grid.items()), tuning.model_dump()]
    parts = [part_key(part) for part in recipe.parts]
    params = [sorted(given.items()) for given in (recipe.params, recipe.ensemble_params)]
    return digest(parts, params, recipe.size, search, recipe.balanced, recipe.scale)


def part_key(part: Part) -> str:
    """Name a part. A plug-in goes by its code, so that its file can move."""
    if not part.is_plugin:
        return part.reference
    return f"{_plugin_source(part).digest}:{part.name}"


def files_key(*places: Path) -> str:
    """Digest these files, and all files in these folders, byte for byte."""
    paths = sorted(path for place in places for path in (place, *place.rglob("*")))
    files = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    return digest([sha256(file) for file in files])


def covered_libraries(modules: Iterable[str], parts: Sequence[Part]) -> tuple[str, ...]:
    """List the libraries whose versions `code_key` digests."""
    return _libraries(_entry_modules(modules, parts), _plugin_imports(parts))


@cache
def _code_key(entry_modules: tuple[str, ...], plugin_imports: frozenset[str]) -> str:
    code = {name: source.digest for name, source in own_sources(*entry_modules).items()}
    versions = {name: _versions(name) for name in _libraries(entry_modules, plugin_imports)}
    return digest(code, versions)


def _entry_modules(modules: Iterable[str], parts: Sequence[Part]) -> tuple[str, ...]:
    """List the package's modules that a job imports by name."""
    references = [*modules, *(part.adapter or part.reference for part in parts)]
    plugin_imports = _plugin_imports(parts)
    references += plugin_imports
    if "rrlearn" in _top_level(plugin_imports):
        # The plug-in may wrap any of our estimators, and those can use any decoder.
        references += [f"rrlearn.methods.estimators.{name}" for name in ESTIMATORS]
        references += DECODERS.values()
    return tuple(sorted({reference.partition(":")[0] for reference in references}))


def _plugin_imports(parts: Sequence[Part]) -> frozenset[str]:
    sources = [_plugin_source(part) for part in parts if part.is_plugin]
    return frozenset(name for source in sources for name in source.imports)


def _top_level(modules: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for module in modules}


def _is_plumbing(module: str) -> bool:
    return any(f"{module}.".startswith(f"{name}.") for name in PLUMBING)


@cache
def _libraries(entry_modules: tuple[str, ...], plugin_imports: frozenset[str]) -> tuple[str, ...]:
    sources = own_sources(*entry_modules).values()
    imported = plugin_imports.union(*(source.imports for source in sources))
    computing = (module for module in imported if not _is_plumbing(module))
    libraries = _top_level(computing) - sys.stdlib_module_names - {"rrlearn"}
    libraries |= {COMPUTES_WITH[name] for name in libraries & COMPUTES_WITH.keys()}
    return tuple(sorted(libraries & _distributions().keys()))


@cache
def _versions(library: str) -> list[str]:
    return sorted({version(distribution) for distribution in _distributions()[library]})


def _plugin_source(part: Part) -> ModuleCode:
    return _module_source(module_of(part.reference))


@cache
def _module_source(module: ModuleType) -> ModuleCode:
    """Read a plug-in's module. It counts among its own imports, since it may be a library's."""
    path = Path(str(module.__file__))
    if path.suffix != ".py":  # a compiled extension
        return ModuleCode(sha256(path), frozenset([module.__name__]))
    source = read_source(path, module.__package__ or "")
    return source._replace(imports=source.imports | {module.__name__})
