"""The stable names under which a saved model holds its classes and functions."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

Stored = TypeVar("Stored")
Converter = TypeVar("Converter", bound=Callable[[Any], Any])

BY_NAME: dict[str, Any] = {}
NAMES: dict[Any, str] = {}  # the reverse
CONVERTERS: dict[tuple[str, str], Callable[[Any], Any]] = {}  # by package and class


def stored(name: str) -> Callable[[Stored], Stored]:
    """Let a saved model hold a dataclass, a named tuple or a function.

    The fields may hold None, numbers, text, NumPy arrays, SciPy's `csr_array`, other stored types,
    and lists, tuples and dictionaries of these. Users' files hold the name and the names of the
    fields, so neither may change once released.
    """

    def register(definition: Stored) -> Stored:
        if BY_NAME.setdefault(name, definition) is not definition:
            raise ValueError(f"Two stored types are called '{name}'.")
        NAMES[definition] = name
        return definition

    return register


def converts(package: str, class_name: str) -> Callable[[Converter], Converter]:
    """Let a function turn a library's fitted estimator into a stored type, when it is saved.

    The result needs the estimator's `predict_proba`, or else its `decision_function`. If the
    function returns None, the estimator is saved like a plug-in's. So is a subclass, since it may
    predict otherwise.
    """

    def register(converter: Converter) -> Converter:
        CONVERTERS[package, class_name] = converter
        return converter

    return register


def stable_name(value: Any) -> str | None:
    """Give the name of a value's type, or None if that is no stored type."""
    return NAMES.get(type(value))


def find(name: str, value: Any) -> Iterator[Any]:
    """Yield the outermost instances of the stored type with this name within a value."""
    if stable_name(value) == name:
        yield value
    else:
        for _, child in children(value):
            yield from find(name, child)


def children(value: Any) -> list[tuple[str, Any]]:
    """List the fields of a stored type, or the items of a list. A plug-in's objects have none."""
    kind: Any = type(value)
    if kind in (list, tuple):
        return [("", item) for item in value]
    return [(name, getattr(value, name)) for name in _field_names(kind)] if kind in NAMES else []


@cache
def _field_names(kind: Any) -> list[str]:
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return kind._fields
