"""Check what a user wrote against a schema, and say what is wrong in one sentence."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError, model_validator

from rrlearn.support.callers import option_name
from rrlearn.support.errors import InputError, unknown

# The tags of a value that may have either shape. An error's place leaves them out.
LIST = "<list>"
MAPPING = "<mapping>"

Schema = TypeVar("Schema", bound=BaseModel)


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
