"""The stored types of all built-in parts. A file can name these, and nothing else."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from rrlearn.parts import LEARNERS
from rrlearn.support.references import module_of
from rrlearn.support.stored_types import BY_NAME, CONVERTERS, NAMES

PACKAGE = Path(__file__).parents[1]
REGISTRATION = re.compile(r'@stored\("(\w+)"\)')


class UnknownTypeError(LookupError):
    """A file holds a stable name that no part has."""


def definition_of(name: str) -> Any:
    """The class or function that has a stable name. Only its own module is imported."""
    if name in _homes():
        import_module(_homes()[name])
    if name not in BY_NAME:
        raise UnknownTypeError(name)
    return BY_NAME[name]


def instance_of(name: str, fields: dict[str, Any]) -> Any:
    """Build an instance of the class that has a stable name."""
    definition = definition_of(name)
    if not isinstance(definition, type):  # a file must not get a function called
        raise TypeError(f"'{name}' is not a class")
    return definition(**fields)


def stable_names() -> dict[Any, str]:
    """The stable name of each stored class and function."""
    _import_all()
    return NAMES


def convert(estimator: Any, module: str, class_name: str) -> Any:
    """The stored form of a library's estimator, or None if it has none."""
    _import_all()
    package = module.partition(".")[0]
    converter = CONVERTERS.get((package, class_name))
    return converter(estimator) if converter else None


@cache
def _homes() -> dict[str, str]:
    """The module of each stable name. Reading all source is far quicker than importing it."""
    homes: dict[str, str] = {}
    for file in PACKAGE.rglob("*.py"):
        module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        homes |= dict.fromkeys(REGISTRATION.findall(file.read_text("utf-8")), module)
    return homes


@cache
def _import_all() -> None:
    """Importing a module registers its stored types and its converters."""
    for module in _homes().values():
        import_module(module)
    for reference in LEARNERS.values():
        module_of(reference)
