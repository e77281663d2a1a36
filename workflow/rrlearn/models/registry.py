"""The stored types of all built-in parts. A file can name these, and nothing else."""

from functools import cache
from typing import Any

from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS
from rrlearn.support.references import module_of
from rrlearn.support.stored_types import BY_NAME, CONVERTERS

# Stored types that no line in the tables of parts leads to.
OTHER_TYPES = (
    "rrlearn.multiclass.decoders.given:GivenDecoder",
    "rrlearn.ensembles.given:GivenEnsemble",
    "rrlearn.ensembles.blend:Blend",
    "rrlearn.ensembles.two_blends:TwoBlends",
    "rrlearn.tuning.mixed_models:MixedModels",
)


class UnknownTypeError(LookupError):
    """A file holds a stable name that no part has."""


def definition_of(name: str) -> Any:
    """The class or function that has a stable name."""
    _import_parts()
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
    _import_parts()
    return {definition: name for name, definition in BY_NAME.items()}


def convert(estimator: Any, module: str, class_name: str) -> Any:
    """The stored form of a library's estimator, or None if it has none."""
    _import_parts()
    package = module.partition(".")[0]
    converter = CONVERTERS.get((package, class_name))
    return converter(estimator) if converter else None


@cache
def _import_parts() -> None:
    """Importing a part registers its types."""
    for table in (LEARNERS, BINARIZATIONS, ENSEMBLES, DECODERS):
        for reference in table.values():
            module_of(reference)
    for reference in OTHER_TYPES:
        module_of(reference)
