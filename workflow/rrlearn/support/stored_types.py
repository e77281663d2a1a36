"""The stable names under which a saved model holds its classes and functions."""

from collections.abc import Callable
from typing import Any, TypeVar

Stored = TypeVar("Stored")

BY_NAME: dict[str, Any] = {}


def stored(name: str) -> Callable[[Stored], Stored]:
    """Let a saved model hold a dataclass, a named tuple or a function.

    Users' files hold `name` and the names of the fields, so neither may change once released.
    The class or function itself may be renamed or moved.
    """

    def register(definition: Stored) -> Stored:
        if BY_NAME.setdefault(name, definition) is not definition:
            raise ValueError(f"Two stored types are called '{name}'.")
        return definition

    return register
