"""Messages for users, which say what is wrong and name the options of the command that they gave.

The reader serves every command and function, and deep within it nothing else knows which. Without
a caller, messages are for a run, which has all options as flags and as config keys.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError, model_validator

from rrlearn.support.errors import InputError, unknown

_OPTION = re.compile(r"'(\w+)'")

# The tags of a value that may have either shape. An error's place leaves them out.
LIST = "<list>"
MAPPING = "<mapping>"

Schema = TypeVar("Schema", bound=BaseModel)


class Caller(NamedTuple):
    """A command, or a function of the Python interface."""

    is_command: bool
    options: Mapping[str, str]  # its own name for each option that it has

    @classmethod
    def command(cls, options: Iterable[str]) -> "Caller":
        """Describe a command with these options."""
        return cls(True, {name: name for name in options})

    @classmethod
    def function(cls, options: Iterable[str] = (), **renamed: str) -> "Caller":
        """Describe a function with these options, and with its own names for some others."""
        return cls(False, {name: name for name in options} | renamed)


_CALLER: ContextVar[Caller | None] = ContextVar("caller", default=None)


@contextmanager
def called_by(caller: Caller) -> Iterator[None]:
    """Address the block's messages to this caller. Within a command, they still speak of flags."""
    if outer := _CALLER.get():
        caller = caller._replace(is_command=outer.is_command)
    token = _CALLER.set(caller)
    try:
        yield
    finally:
        _CALLER.reset(token)


def is_command() -> bool:
    """Tell whether the user is at the command line, and not in Python."""
    caller = _CALLER.get()
    return caller is None or caller.is_command


def settings_name() -> str:
    """Give the words with which a message about the caller's settings starts."""
    return "The config" if is_command() else "The arguments"


def has_option(option: str) -> bool:
    """Tell whether the caller takes an option."""
    caller = _CALLER.get()
    return caller is None or option in caller.options


def option_name(option: str) -> str:
    """Give the caller's own name for an option."""
    caller = _CALLER.get()
    return caller.options.get(option, option) if caller else option


def switch(option: str) -> str:
    """Write how the caller turns an option on, as in --allow-shift or allow_shift=True."""
    return f"--{option.replace('_', '-')}" if is_command() else f"{option}=True"


def fix(*ways: str, otherwise: str = "") -> str:
    """Join those ways to mend something that are open to the caller, or else give the other way.

    Each way quotes the options that it needs, as in "set the option 'missing'", and nothing else.
    """
    open_ways = [way for way in ways if all(map(has_option, _OPTION.findall(way)))]
    text = ", or ".join(open_ways) or otherwise
    return _OPTION.sub(lambda quoted: f"'{option_name(quoted[1])}'", text)


class Strict(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """A mapping that refuses unknown keys, and suggests the nearest known one."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in cls.model_fields:
                    raise unknown("key", key, cls.model_fields)
        return given


def checked(model: type[Schema], given: Any, where: object) -> Schema:
    """Validate some values, and report the first error as one sentence that starts with `where`."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        if place := [option_name(str(key)) for key in first["loc"] if key not in (LIST, MAPPING)]:
            where = f"{where}, at {'.'.join(place)}"
        message = first["msg"].removeprefix("Value error, ").rstrip(".")
        if isinstance(first["input"], str | int | float) and first["type"] != "value_error":
            message += f", not '{first['input']}'"
        raise InputError(f"{where}: {message}.") from None
